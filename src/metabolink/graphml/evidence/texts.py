"""What is written about diseases, and the words by which such texts name metabolites."""

import re
from collections.abc import Collection, Iterable
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.graphml.data import Diseases, Metabolites
from metabolink.names.mentions import Phrases, key

_SYNONYM = 0.7  # how surely one means the metabolite, against 1 for its name
_SHORTEST_KEY = 4  # letters; shorter ones are abbreviations, which mean many things
_FEW_PHRASES = 500
# Other synonyms are often trade names and short forms that spell a word: Triad, SAMe, L-Arg.
_CHEMICAL = re.compile(r"\d|^vitamin|(ine?|[ai]te|ic acid|ol|one|ose|ide|[mr]ia)s?$", re.I)
_UNSAID = re.compile(r"^(?:\(?(?:D|L|DL|R|S)\)?-)+| ion$")  # texts say "lactate" and "chloride"


def disease_texts(side: Diseases) -> list[dict[str, str]]:
    """Each disease's own texts with those of its term, by their place."""

    def of_one(n: int) -> dict[str, str]:
        synonyms, definitions, terms = [side.synonyms[n]], [side.definitions[n]], side.all_terms
        if (term := side.terms[n]) >= 0:
            synonyms += terms.names[term], terms.synonyms[term]
            definitions.append(terms.definitions[term])
        return {
            "name": side.ids[n] if side.label == "Gene" else side.names[n],  # without "defect"
            "synonyms": " | ".join(synonyms),
            "definition": " | ".join(definitions),
            "groups": side.lineages[n].partition(" | ")[2],
        }

    return side.remember("texts", lambda: [*map(of_one, range(len(side)))])


def diseases_that_may_mention(side: Diseases, phrases: Collection[str]) -> Iterable[int]:
    """All that do, and some more. For a few phrases, that is far quicker than reading each text."""
    if not phrases:
        return ()
    if len(phrases) > min(len(side), _FEW_PHRASES):
        return range(len(side))
    keys = side.remember(
        "keys", lambda: pa.array(key(" | ".join(own.values())) for own in disease_texts(side))
    )
    found = pc.match_substring_regex(keys, "|".join(map(re.escape, phrases)))
    return list(pc.indices_nonzero(found).to_pylist())


def compound_phrases(
    side: Metabolites, fitted: Metabolites
) -> tuple[Phrases, dict[str, dict[int, float]]]:
    """The metabolites' names, and for each the rows that it may mean, with how surely."""

    def find() -> tuple[Phrases, dict[str, dict[int, float]]]:
        meanings: dict[str, dict[int, float]] = {}
        taken = fitted.remember("name keys", lambda: set(chain(*map(_keys, fitted.names))))
        for row, (name, synonyms) in enumerate(zip(side.names, side.synonyms, strict=True)):
            chemical = map(key, filter(_CHEMICAL.search, synonyms.split(" | ")))
            # HMDB has slips, such as "lactate" among the synonyms of indoleacetic acid.
            own = {phrase: _SYNONYM for phrase in chemical if phrase not in taken}
            for phrase, certainty in (own | dict.fromkeys(_keys(name), 1)).items():
                if len(phrase) >= _SHORTEST_KEY:
                    meanings.setdefault(phrase, {})[row] = certainty
        return Phrases(meanings), meanings

    return side.remember(("phrases", fitted), find)


def _keys(name: str) -> tuple[str, str]:
    return key(name), key(_UNSAID.sub("", name))
