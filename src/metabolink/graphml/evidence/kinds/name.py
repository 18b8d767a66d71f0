"""The metabolite's name occurs in the disease's names or definition."""

import re
from functools import cache

import numpy as np

from metabolink.graphml.data import Array
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.annotations import Annotations, disease_ngrams, name_ngrams
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Features, Kind, Reason, Reasons

_LONG_MATCH = 200  # the summed weight of a long, rare name's n-grams
_LEAST_NGRAMS, _LEAST_SHARE = 3, 0.4  # of the name's, that a word must have to be quoted
_WORD = re.compile(r"\w+ic acid\b|\w{4,}", re.IGNORECASE)


def direct(pairs: Annotations) -> Features:
    """The share of the metabolite's name that occurs in the disease's texts."""
    weights = sparse.idf(name_ngrams(pairs.fitted_rows))
    weights *= sparse.idf(disease_ngrams(pairs.fitted_columns, "definitions"))
    name = sparse.scale_columns(name_ngrams(pairs.rows), weights)
    texts = {
        up_to: disease_ngrams(pairs.columns, up_to)
        for up_to in ("names", "synonyms", "definitions")
    }
    shares = {
        up_to: sparse.products(text, sparse.l1_normalize(name)).T for up_to, text in texts.items()
    }
    return shares | {"length": np.sqrt(sparse.products(texts["definitions"], name).T / _LONG_MATCH)}


def reasons(block: Block, rows: Array, columns: Array) -> Reasons:
    diseases, terms = block.diseases, block.diseases.all_terms

    @cache
    def words(column: int) -> list[tuple[str, str, set[str]]]:
        texts = {"name": diseases.names[column]}
        if (term := diseases.terms[column]) >= 0:
            texts["synonyms"] = f"{terms.names[term]} {terms.synonyms[term]}"
            texts["definition"] = terms.definitions[term]
        return [
            (place, word, _ngrams(word))
            for place, text in texts.items()
            for word in dict.fromkeys(_WORD.findall(text))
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
    "name", reasons, direct=direct, reads_text=True, points_at=lambda own: own["definitions"] ** 4
)
