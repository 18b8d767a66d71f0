"""Finds names from their beginnings, quickly enough to follow someone's typing."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metabolink.names.spelling import GREEK


class Completions:
    """All names lie in one text, a line each, since nothing scans faster than `bytes.find`."""

    def __init__(self, names: pa.Array) -> None:
        """Put the names that matter most first: they are found first."""
        keys = _keys(names)
        self._text = "\n".join([*keys.to_pylist(), ""]).encode()
        self._starts = np.r_[0, np.cumsum(pc.binary_length(keys).to_numpy() + 1)]

    def of(self, text: str) -> Iterator[tuple[int, int]]:
        """The position of each name in which every word of the text begins a word, and its fit.

        The fit is 0 for the whole name, 1 for its beginning, and 2 otherwise.
        """
        key = _keys(pa.array([text]))[0].as_py().encode()
        words = [b" " + word for word in key.split()]
        if not words:
            return
        longest, end = max(words, key=len), 0
        while (hit := self._text.find(longest, end)) >= 0:
            start, end = self._text.rfind(b"\n", 0, hit) + 1, self._text.find(b"\n", hit)
            name = self._text[start:end]
            if all(word in name for word in words):
                fit = 0 if name == key else 1 if name.startswith(key) else 2
                yield int(self._starts.searchsorted(start)), fit


def _keys(names: pa.Array) -> pa.Array:
    """In lower case, without accents, punctuation or a leading L-, and a space before each word."""
    keys = pc.utf8_lower(pc.utf8_normalize(names, "NFKD"))
    for letter, spelled in GREEK.items():
        keys = pc.replace_substring(keys, letter, spelled)
    keys = pc.replace_substring_regex(keys, r"^l-|['\x{2019}\p{M}]", "")
    keys = pc.utf8_trim_whitespace(pc.replace_substring_regex(keys, r"[^\pL\pN]+", " "))
    return pc.binary_join_element_wise("", keys, " ")
