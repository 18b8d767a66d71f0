"""Names that a text may be a misspelling or a part of. Names that only look alike are left out."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from metabolink.names.spelling import LONGEST_NAME, bare, plain

_LETTERS_FOR_TYPOS = (5, 9)  # a word may have one typo from the first length, two from the second
_SHORTEST_PREFIX = 5
_MOST_BEHIND_BEST = 20  # in percent of likeness
_SHORTEST_WORD = 3


class Suggestions:
    def __init__(self, names: Iterable[str]) -> None:
        self._names_with: dict[str, set[str]] = defaultdict(set)
        for name in names:
            parts = _words(name)
            for word in (*parts, *_words(bare(name)), "".join(parts)):
                self._names_with[word].add(name)
        self._by_length: dict[int, list[str]] = defaultdict(list)
        self._by_prefix: dict[str, list[str]] = defaultdict(list)
        for word in self._names_with:
            self._by_length[len(word)].append(word)
            self._by_prefix[word[:_SHORTEST_PREFIX]].append(word)
        self._names_near = cache(self._find_names_near)

    def of(self, text: str, most: int) -> list[str]:
        """The names that have every word of the text, or nearly so; the most alike first."""
        from rapidfuzz import fuzz, process

        parts = _words(text) if len(text) <= LONGEST_NAME else []
        if not any(len(word) >= _SHORTEST_WORD and word.isalpha() for word in parts):
            return []
        first, *others = sorted(map(self._names_near, parts), key=len)
        names = first.intersection(*others)
        if (
            not names and min(map(len, parts)) >= _SHORTEST_WORD
        ):  # vitamin K is no typo of vitamin A
            names = self._names_near("".join(parts))
        choices = sorted(names, key=lambda name: (name.startswith("D-"), name))
        best = process.extract(text, choices, scorer=fuzz.ratio, processor=bare, limit=most)
        close = [name for name, score, _ in best if score >= best[0][1] - _MOST_BEHIND_BEST]
        return list({name.lower(): name for name in close}.values())

    def _find_names_near(self, word: str) -> frozenset[str]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        typos = sum(len(word) >= letters for letters in _LETTERS_FOR_TYPOS)
        near = [word] if word in self._names_with else []
        if typos and not near and not word.isdigit():
            for length in range(len(word) - typos, len(word) + typos + 1):
                known = self._by_length.get(length, [])
                hits = process.extract(word, known, scorer=OSA.distance, score_cutoff=typos)
                near += [hit for hit, *_ in hits]
            begun = self._by_prefix.get(word[:_SHORTEST_PREFIX], [])
            near = near or [longer for longer in begun if longer.startswith(word)]
        return frozenset(name for one in near for name in self._names_with[one])


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", plain(text).replace("'s", "s"))
