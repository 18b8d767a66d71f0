"""The metabolite's name occurs in the disease's names or definition."""

import re
from functools import cache

import numpy as np

from metabolink.graphml.data import Array
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.annotations import (
    NGRAM_TEXTS,
    Annotations,
    disease_ngrams,
    name_ngrams,
)
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Features, Kind, Reason, Reasons
from metabolink.graphml.evidence.texts import disease_texts

_LONG_MATCH = 200  # the summed weight of a long, rare name's n-grams
_LEAST_NGRAMS, _LEAST_SHARE = 3, 0.4  # of the name's, that a word must have to be quoted
_WORD = re.compile(r"\w+ic acid\b|\w{4,}", re.IGNORECASE)


def direct(pairs: Annotations) -> Features:
    """The share of the metabolite's name that occurs in the disease's texts."""
    weights = sparse.idf(name_ngrams(pairs.fitted_rows))
    weights *= sparse.idf(disease_ngrams(pairs.fitted_columns, "definition"))
    name = sparse.scale_columns(name_ngrams(pairs.rows), weights)
    texts = {up_to: disease_ngrams(pairs.columns, up_to) for up_to in NGRAM_TEXTS}
    shares = {
        up_to: sparse.products(text, sparse.l1_normalize(name)).T for up_to, text in texts.items()
    }
    return shares | {"length": np.sqrt(sparse.products(texts["definition"], name).T / _LONG_MATCH)}


def reasons(block: Block, rows: Array, columns: Array) -> Reasons:
    @cache
    def words(column: int) -> list[tuple[str, str, set[str]]]:
        texts = disease_texts(block.diseases)[column]
        return [
            (place, word, _ngrams(word))
            for place in NGRAM_TEXTS
            for word in dict.fromkeys(_WORD.findall(texts[place]))
        ]

    for pair, (row, column) in enumerate(zip(rows, columns, strict=True)):
        ngrams = _ngrams(block.rows.names[row])
        matches = ((place, word, len(ngrams & own)) for place, word, own in words(column))
        place, word, shared = max(matches, key=lambda match: match[2], default=("", "", 0))
        if shared >= max(_LEAST_NGRAMS, _LEAST_SHARE * len(ngrams)):
            sentence = f'its name matches "{word}" in the disease\'s {place}'
            yield pair, Reason(sentence, ((block.row(row),), block.from_term(column)))


def _ngrams(text: str) -> set[str]:
    padded = f" {sparse.plain_words(text)} "
    return {padded[i : i + sparse.NGRAM] for i in range(len(padded) - sparse.NGRAM + 1)}


KIND = Kind(
    "name", reasons, direct=direct, reads_text=True, points_at=lambda own: own("definition") ** 4
)
