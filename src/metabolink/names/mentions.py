"""Where running text names a compound, and whether it says that the compound is high or low."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

# "3-methylglutaconic aciduria" is one word. Punctuation stays, to end a sentence.
_WORD = re.compile(r"\w+(?:(?:(?<![mr]ia)-|,(?=\d))\w+)*(?:(?<=ic) acid\w*)?|[.;|]")
_ACID = re.compile(r"ic ?acid(?:s|(a?emia|uria|osis)s?)?$")
_LEVEL = re.compile(r"(?:\w*(?:hyper|(hypo)))?(.{3,}?)(?:a?emi|uri)(?:as?|c)")
_ENDING = re.compile(r"(?<=.{4})(?:es|e|(?<!i)s)$")
_ENZYME = re.compile(r".{3,}as|transporter|carrier|receptor")
# What is left of "hyperkalemia" and its like, where that is not the compound's own stem.
_STEMS = {
    **{"glyc": "glucos", "glycos": "glucos", "ammon": "ammonia", "azot": "urea"},
    **{"calc": "calcium", "calci": "calcium", "magnes": "magnesium", "magnesi": "magnesium"},
    **{"kal": "potassium", "kali": "potassium", "natr": "sodium", "natri": "sodium"},
    **{"chlor": "chlorid", "uric": "urat", "uricos": "urat", "oxal": "oxalat", "lact": "lactat"},
    **{"homocystin": "homocystein"},
}
_RAISED = ("elevat", "increas", "high", "rais", "excess", "accumulat", "excret", "deposit", "stor")
_LOWERED = ("decreas", "reduced", "deplet")
_NEGATIONS = {"no", "non", "without", "normal"}
_SMALL_WORDS = {"in", "on", "at", "as", "is", "or", "of", "an"}  # "cysts in" is not cystine
_WORDS_BEFORE, _WORDS_AFTER = 7, 2  # within which a word such as "elevated" counts
_LONGEST_PHRASE = 6  # words


class Mention(NamedTuple):
    phrase: str  # as `key` gives it
    written: str
    change: int  # 1 if the text says raised, -1 if lowered, else 0
    in_enzyme: bool  # as in "ornithine transcarbamylase"


class _Word(NamedTuple):
    stem: str
    change: int  # that it states by its own form, as "hypoglycemia" does
    change_nearby: int  # that it states of others, as "elevated" does


def key(phrase: str) -> str:
    """The same for "Lactic acid", "lactate" and "lactic acidosis"."""
    return "".join(_read(word).stem for word in _WORD.findall(phrase))


class Phrases:
    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = [*sorted(keys), "\U0010ffff"]  # so that every search ends at an entry

    def mentions(self, text: str) -> Iterator[Mention]:
        """In the order of the text, and at one place the shorter first."""
        written = _WORD.findall(text)
        words = [*map(_read, written)]
        for start in range(len(words)):
            phrase = ""
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1):
                phrase += words[end - 1].stem
                if words[end - 1].stem in _SMALL_WORDS or phrase == "a":
                    break
                nearest = self._keys[bisect_left(self._keys, phrase)]
                if not nearest.startswith(phrase):
                    break
                if nearest == phrase and _is_meant(words, start, end):
                    yield Mention(phrase, " ".join(written[start:end]), *_said(words, start, end))


def _is_meant(words: list[_Word], start: int, end: int) -> bool:
    """Not if it is negated, nor if it is the verb of "leads to"."""
    if start and words[start - 1].stem in _NEGATIONS:
        return False
    return [word.stem for word in words[start : end + 1]] != ["lead", "to"]


def _said(words: list[_Word], start: int, end: int) -> tuple[int, bool]:
    after = _up_to_stop(words[end : end + _WORDS_AFTER])
    if own := words[end - 1].change:
        return own, False
    if any(_ENZYME.fullmatch(word.stem) for word in after):
        return 0, True
    if after and after[0].stem == "deficiency":
        return -1, False
    before = _up_to_stop(words[max(start - _WORDS_BEFORE, 0) : start][::-1])
    return next(filter(None, (word.change_nearby for word in before + after)), 0), False


def _up_to_stop(words: list[_Word]) -> list[_Word]:
    return next((words[:n] for n, word in enumerate(words) if word.stem in ".;|"), words)


@lru_cache(maxsize=100_000)
def _read(written: str) -> _Word:
    word = written.lower()
    word = _ACID.sub(lambda acid: "atemia" if acid[1] else "ate", word)
    word = word.replace("-", "").replace(",", "")
    if level := _LEVEL.fullmatch(word):
        return _Word(_STEMS.get(level[2], level[2].rstrip("e")), -1 if level[1] else 1, 0)
    is_low = word.startswith(_LOWERED) or word == "low"
    return _Word(_ENDING.sub("", word), 0, word.startswith(_RAISED) - is_low)
