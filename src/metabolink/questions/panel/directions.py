"""Which way each entry moved, where a list says so by an arrow, a word or a lab's flag."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from metabolink.errors import ChoiceError, InputError
from metabolink.formats.numbers import is_number
from metabolink.formats.sheet import Sheet, as_written
from metabolink.graphml.data import Array
from metabolink.graphml.panel.markers import SIGNS
from metabolink.names.signs import parse_direction
from metabolink.questions.panel.entries import Entry
from metabolink.questions.panel.layouts import CountKnown
from metabolink.questions.panel.options import AS_LIST
from metabolink.wording import option

_DEGREE = r"(?:(?:very|slightly|mildly|moderately|markedly|critical(?:ly)?|borderline) )?"
_NORMAL = re.compile(r"n|normal|unchanged|no change|n\.?s\.?|not sig\w*|wnl|ok|in range|[0=↔→]")
_UP, _DOWN = "↑▲⬆⇧⇑⇈↗△▴🔺🔼", "↓▼⬇⇩⇓⇊↘▽▾🔻🔽"
_ARROWS = f"{_UP}{_DOWN}↔\ufe0f"
_SPELLINGS = str.maketrans(dict.fromkeys(_UP, "↑") | dict.fromkeys(_DOWN, "↓"))
# A lab's `negative` is normal and a study's is lowered, and `pos` and `neg` are ion modes.
_SHORT = {"hh": "h", "ll": "l", "hi": "h", "lo": "l", "negative": "", "pos": "", "neg": ""}
_MARK = rf"(?P<mark>{_DEGREE}[a-z]+(?:-regulated)?[*!]*|[{_ARROWS}]+|\++|[-\u2212]+)"
_MARKED_NAMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\W*?(?P<mark>[{_ARROWS}]+) ?(?P<name>\W*\w.*)",
        rf"(?P<name>.+?)[ ,:(\[]*(?P<mark>[{_ARROWS}]+).*",
        rf"(?P<name>.+?)(?: |(?=.[a-z]))[(\[]{_MARK}[)\]]",
        rf"(?P<name>.+?)(?: [-\u2013=] |[,:] ?| is | ){_MARK}",
        # A leading letter or dash belongs to the name, or is a bullet.
        rf"(?P<mark>{_DEGREE}[a-z]{{2,}}):? (?P<name>.+)",
    )
]
_FLAG_HEADING = re.compile(r"flag|abnormal|^h ?/ ?l$", re.IGNORECASE)
_HEADING = re.compile(
    r"direction|^dir$|change|regulat|trend|^sign$|up.?down|high.?low|level|result|interpret|status",
    re.IGNORECASE,
)
_ION_MODE = re.compile(r"mode|polarity|charge|(?<![a-z])(ion|esi)", re.IGNORECASE)
# These also grade a confidence, or name an ion mode.
_VAGUE = re.compile(r"h|l|high|medium|low|pos\w*|neg\w*|\W?|n|0", re.IGNORECASE)
_OR_AS_LIST = f"To rank without directions, choose {AS_LIST} for {option('values')}."


def sign_of(text: str) -> float:
    """1 for raised, -1 for lowered, 0 for normal, and NaN for anything else."""
    word = re.sub(rf"^{_DEGREE}|[*!:]+$", "", as_written(text).lower().translate(_SPELLINGS))
    word = _SHORT.get(word, word)
    return 0 if _NORMAL.fullmatch(word) else SIGNS.get(parse_direction(word) or "", np.nan)


def from_names(entries: list[Entry], count_known: CountKnown) -> tuple[list[Entry], Array | None]:
    """The entries without their marks, and their signs if any has one.

    A line such as `Low:` is no entry, and gives its sign to those below it.
    """
    bare, signs, section = [], [], np.nan
    for entry in entries:
        if len(entry.name) > 1 and entry.name[0].isalpha() and abs(sign_of(entry.name)) >= 0:
            name, sign, section = "", np.nan, sign_of(entry.name)
        else:
            name, sign = _split(entry.name, count_known)
        bare.append(replace(entry, name=name))
        signs.append(section if np.isnan(sign) else sign)
    marked = [n for n, entry in enumerate(bare) if entry.name and not np.isnan(signs[n])]
    if not marked or not count_known([bare[n].name for n in marked]):
        return entries, None
    if all(entries[n].name.endswith(("(L)", "(+)", "(-)")) for n in marked):
        first = entries[marked[0]]
        raise InputError(
            f"Line {first.line}: {first.name!r} ends in a direction or in the compound's form. "
            f"Write high or low, or put the form before the name. {_OR_AS_LIST}"
        )
    return bare, np.array(signs, float)


def _split(text: str, count_known: CountKnown) -> tuple[str, float]:
    for pattern in _MARKED_NAMES:
        if (found := pattern.fullmatch(text)) and not np.isnan(sign := sign_of(found["mark"])):
            name, mark = found["name"], found["mark"]
            # Vitamin H and reduced glutathione are names, and so is glutathione (reduced).
            whole = f"{mark} {name}" if len(mark) > 2 else text.rstrip(")]")
            if not (mark.isalpha() and count_known([whole])):
                return name, sign
    return text, np.nan


def holds_directions(sheet: Sheet, column: int) -> bool:
    cells = list(filter(None, _marks(sheet, column)))
    if any(is_number(cell) and cell != "0" for cell in cells):
        return False
    signs = np.array([sign_of(cell) for cell in cells])
    return bool((np.abs(signs) > 0).any() and 2 * np.isfinite(signs).sum() >= len(cells))


def _marks(sheet: Sheet, column: int) -> list[str]:
    """A dash means lowered only where there are plus signs. Elsewhere it is an empty cell."""
    cells = sheet.cells(column)
    return list(map(as_written, cells)) if any(cell.startswith("+") for cell in cells) else cells


def is_flag(sheet: Sheet, column: int) -> bool:
    """Whether the heading is that of a lab's flags, which leave normal results blank."""
    return bool(_FLAG_HEADING.search(sheet.header[column]))


def find_column(sheet: Sheet, used: list[int], needs_heading: bool) -> int | None:
    """The column of directions. With `needs_heading`, only one whose heading says so."""
    others = [n for n in sheet.unused(used) if not _ION_MODE.search(sheet.header[n])]
    found = [n for n in others if holds_directions(sheet, n)]
    headed = [n for n in found if is_flag(sheet, n) or _HEADING.search(sheet.header[n])]
    if not (found := headed if needs_heading else headed or found):
        return None
    heading = sheet.header[found[0]]
    is_vague = heading and not headed and all(map(_VAGUE.fullmatch, sheet.cells(found[0])))
    if is_vague or len(found) > 1:
        if needs_heading:
            return None
        raise ChoiceError(
            f"{sheet.name}: {repr(heading) if heading else 'more than one column'} may say which "
            f"way each metabolite moved. If so, name it with {option('effect')}. {_OR_AS_LIST}",
            "effect",
            [sheet.header[n] for n in found],
        )
    return found[0]


def from_column(sheet: Sheet, column: int, is_blank_normal: bool) -> Array:
    cells = _marks(sheet, column)
    return np.array([0 if is_blank_normal and not cell else sign_of(cell) for cell in cells], float)


def require_all(entries: list[Entry], signs: Array, count_known: CountKnown) -> None:
    """An entry without a direction, among others that have one, could be altered or normal."""
    unsigned = (entry for entry, sign in zip(entries, signs, strict=True) if np.isnan(sign))
    if entry := next((entry for entry in unsigned if count_known(entry.texts)), None):
        raise InputError(
            f"Line {entry.line}: {entry.name!r} has no direction, and other entries have one. "
            f"Mark it as high, low or normal. {_OR_AS_LIST}"
        )
