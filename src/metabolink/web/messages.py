"""The library's texts as a page shows them. Python in a message becomes a command or a label."""

from __future__ import annotations

import ast
import re
from urllib.parse import urlencode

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
_SUGGESTED = re.compile(r"(?<=Did you mean: )([^?\n]+)(?=\?)")
_SENTENCE_END = re.compile(r"(?<=[a-zA-Z)]{3}\.)\s+(?=[A-Z])")


def for_page(message: str, db: str, root: str) -> Markup:
    """The message as HTML. Commands name the database `db`, and suggested names are links."""
    parts, end = [], 0
    for python in PYTHON.finditer(message):
        parts += [_linked(message[end : python.start()], root), _translated(python[0], db)]
        end = python.end()
    return Markup().join([*parts, _linked(message[end:], root)])


def is_warning(message: str) -> bool:
    """Whether it tells of a load, or asks for a command to be run as a stale model's does."""
    has_call = any(python[2] == "(" for python in PYTHON.finditer(message))
    return has_call or "Run: " in message or "is unfinished" in message


def fluids(joined: str | None) -> str:
    return (joined or "").replace(";", ", ").replace("csf", "CSF")


def formula(text: str) -> Markup:
    return Markup().join(
        Markup("<sub>{}</sub>").format(part) if part.isdecimal() else part
        for part in re.split(r"(?<=[A-Za-z)])(\d+)", text)
    )


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def _linked(text: str, root: str) -> Markup:
    parts: list[str] = _SUGGESTED.split(text)
    link = Markup('<a href="{}/search?{}">{}</a>')
    parts[1::2] = [
        Markup("; ").join(link.format(root, urlencode({"q": n}), n) for n in names.split("; "))
        for names in parts[1::2]
    ]
    return Markup().join(parts)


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
