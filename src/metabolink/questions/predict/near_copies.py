"""Keeps a list for people from filling up with near-copies of one idea."""

import re
from collections import Counter
from collections.abc import Mapping

from metabolink.store.support import Row

_LIPID_CLASS = re.compile(r"([A-Za-z0-9][\w -]*?) ?\((?:[a-zA-Z]-?)?\d+:\d")
_CONFIGURATION = re.compile(r"\b(?:(?:alpha|beta)-)?(?:dl|[dl])-|\((?:\d*[rs],?|[+/-])+\)-")
_OTHERS = {"metabolite": "like it", "target": "more"}


def merge_near_copies(rows: list[Row], same_target: Mapping[str, str], top: int) -> list[Row]:
    """The `first_rows` of different ideas, each in its best row.

    One idea is the species of a lipid class, or the stereo forms of a compound, for targets that
    have the same value in `same_target`.
    """
    ideas: dict[tuple[object, ...], list[Row]] = {}
    for row in rows:
        target = same_target.get(row["target_id"], row["target_id"])
        key = (_family(row["metabolite"]), target, row["known"], "apart" in row)
        ideas.setdefault(key, []).append(row)
    merged = [
        first | {end: _label(first, others, end) for end in ("metabolite", "target")}
        for first, *others in ideas.values()
    ]
    return first_rows(merged, top)


def first_rows(rows: list[Row], top: int) -> list[Row]:
    """All known rows, and the first `top` new ones, as well as of those that are ranked apart."""
    seen: Counter[bool] = Counter()
    kept = []
    for row in rows:
        seen["apart" in row] += not row["known"]
        if row["known"] or seen["apart" in row] <= top:
            kept.append(row)
    return kept


def _family(name: str) -> str:
    lipid = _LIPID_CLASS.match(name)
    return lipid[1].lower() if lipid else _CONFIGURATION.sub("", name.lower())


def _label(first: Row, others: list[Row], end: str) -> str:
    count = len({row[f"{end}_id"] for row in others} - {first[f"{end}_id"]})
    return f"{first[end]} and {count} {_OTHERS[end]}" if count else str(first[end])
