"""Shows the library's messages, with the Python in them turned into commands and forms' labels."""

from __future__ import annotations

import ast

from markupsafe import Markup, escape

from metabolink.wording import PYTHON, command_line, flag_words

# The labels of the panel's form, by the API's keywords.
LABELS = {
    "sample": "Sample",
    "values": "Kind of values",
    "groups": "Groups",
    "control": "Controls",
    "case": "Cases",
    "where": "Altered where",
    "effect": "Effect column",
    "biospecimen": "Fluid",
    "disease": "Compare with a disease",
    "column": "Column of names",
    "sheet": "Sheet",
    "background": "All that was measured",
}
_DATABASE_COMMANDS = ("start", "stop")


def for_page(message: str, db: str) -> Markup:
    """The message as HTML. Commands name the database `db`."""
    parts, end = [], 0
    for python in PYTHON.finditer(message):
        parts += [escape(message[end : python.start()]), _translated(python[0], db)]
        end = python.end()
    return Markup().join([*parts, message[end:]])


def is_warning(message: str) -> bool:
    """Whether it asks for a command to be run, as that of a stale model does."""
    return "Run: " in message or any(python[2] == "(" for python in PYTHON.finditer(message))


def _translated(python: str, db: str) -> Markup:
    code = python.strip("`")
    keyword, _, value = code.partition("=")
    if keyword in LABELS:
        return Markup("“{}”").format(LABELS[keyword])
    try:
        if keyword.isidentifier():
            words = flag_words(f"--{keyword.replace('_', '-')}", ast.literal_eval(value or "True"))
            return Markup("<code>{}</code>").format(" ".join(words))
        call = ast.parse(code, mode="eval").body
        assert isinstance(call, ast.Call)
        words = [ast.unparse(call.func), *(str(ast.literal_eval(one)) for one in call.args)]
        keywords = {str(one.arg): ast.literal_eval(one.value) for one in call.keywords}
    except (ValueError, SyntaxError, AssertionError):  # a user's own text, quoted back
        return escape(python)
    words = ["db", *words] if words[0] in _DATABASE_COMMANDS else words
    keywords["db"] = None if db == "default" else db
    return Markup("<code>{}</code>").format(command_line(*words, **keywords))
