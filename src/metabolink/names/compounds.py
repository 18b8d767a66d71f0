"""From a compound's name, abbreviation or id to HMDB's records."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property, partial

import pyarrow as pa

from metabolink.names import abbreviations, qualifiers, spelling
from metabolink.names.abbreviations import Meaning
from metabolink.names.resolver import Entity, Lookup, Match, Resolver, Tier, entity_at
from metabolink.names.spelling import as_written, folded, number_after

Families = list[frozenset[str]]  # of each entry of a list

_EXACT = ("id", "name", "other id")
_NO_COMPOUND = "an NMR measure, and no single compound in the graph"
_ACYL_CODE = re.compile(r"c\d\d?(:\d)?([- ]?(oh|dc|m))*")
_CHAIN = re.compile(r"[1-9]\d*:\d+")
# HMDB's synonyms include MeSH's entry terms, which file derivatives under their parent.
_SUBSTITUENT = re.compile("hydroxy|methyl|acetyl|oxo|keto|dehydro|dihydro|glucuronide")
_ELEMENTS = {"sul(f|ph)at": r"S(?![a-z])", "phosphat": r"P(?![a-z])", "seleno": "Se"}


class CompoundResolver(Resolver):
    def __init__(self, metabolites: pa.Table) -> None:
        self._lookup = lookup = Lookup(metabolites)
        databases = lookup.exact("secondary_ids", "inchikey", "kegg_id", "cas", "drugbank_id")
        forms = (spelling.as_plain, *spelling.OTHER_FORMS)
        tiers = [
            Tier("id", spelling.other_ids, lookup.exact("id")),
            Tier("name", as_written, lookup.exact("name")),
            Tier("other id", spelling.other_ids, databases),
            Tier("other id", partial(number_after, "chebi"), lookup.exact("chebi_id")),
            Tier("other id", partial(number_after, "pubchem|cid"), lookup.exact("pubchem_id")),
            Tier("other id", partial(number_after, ""), lookup.exact("chebi_id", "pubchem_id")),
            Tier("NMR label", as_written, partial(_by_measure_label, lookup), None, _NO_COMPOUND),
            *(Tier("spelling", keys, lookup.exact("name")) for keys in forms),
            *(Tier("synonym", keys, lookup.exact("synonyms"), self._doubt) for keys in forms),
        ]
        super().__init__("metabolite", metabolites, tiers)

    def match_all(self, texts: Iterable[str]) -> dict[str, Match]:
        """The texts are one list: its other entries settle an abbreviation with two meanings."""
        matches = self._match(list(texts), None)
        families = [self._families(match) for match in matches.values()]
        undecided = [text for text, match in matches.items() if match.refusal and match.tier]
        return matches | self._match(undecided, families)

    def _match(self, texts: list[str], families: Families | None) -> dict[str, Match]:
        match_whole = partial(self._match_whole, families=families)
        matches = match_whole(texts)
        unmatched = [text for text, match in matches.items() if not match.tier]
        return matches | qualifiers.match_qualified(unmatched, match_whole, self._synonyms)

    def _match_whole(self, texts: list[str], families: Families | None) -> dict[str, Match]:
        matches = super().match_all(texts)
        for text, match in matches.items():
            if match.tier in _EXACT:
                continue
            if meanings := abbreviations.of_compounds().meanings(text):
                if len(meanings) > 1 and families is not None:
                    meanings = abbreviations.choose(meanings, families)
                matches[text] = self._abbreviation(text, meanings)
            elif _ACYL_CODE.fullmatch(folded(text)):
                refusal = "the code of an acylcarnitine or a fatty acid. Write the compound's name"
                matches[text] = Match(text, refusal=refusal)
        return matches

    def _abbreviation(self, text: str, meanings: list[Meaning]) -> Match:
        entities = [entity for meaning in meanings for entity in self._records[meaning]]
        if len(meanings) > 1:
            several = entities if len(entities) > 1 else []
            return Match(text, several, "abbreviation", abbreviations.question(meanings))
        refusal = None if entities else f"{meanings[0].name}, which the loaded HMDB lacks"
        return Match(text, entities, "abbreviation", refusal)

    @cached_property
    def _records(self) -> dict[Meaning, list[Entity]]:
        meanings = abbreviations.of_compounds().all
        found = super().match_all(text for m in meanings for text in (m.id, m.name))
        return {m: found[m.id].entities or found[m.name].entities for m in meanings}

    @cached_property
    def _families_by_record(self) -> dict[Entity, frozenset[str]]:
        return {e: meaning.families for meaning, found in self._records.items() for e in found}

    def _families(self, match: Match) -> frozenset[str]:
        if match.tier == "NMR label":
            return frozenset({abbreviations.NMR})
        if len(match.entities) != 1:
            return frozenset()
        return self._families_by_record.get(match.entities[0], frozenset())

    def _synonyms(self, entity: Entity) -> list[str]:
        [row] = self._lookup.exact("id")({entity.id.lower()})[entity.id.lower()]
        return self.entities["synonyms"][row].as_py() or []

    def _doubt(self, text: str, row: int) -> str | None:
        """Why the record that lists `text` as a synonym may be another compound."""
        entity, name = entity_at(self.entities, row), spelling.plain(text)
        is_short, chains = abbreviations.is_short(text), len(_CHAIN.findall(entity.name))
        if 0 < len(_CHAIN.findall(name)) < chains + is_short and chains:
            return f"a sum of isomers, of which {entity} is only one. Give its full name or its id"
        if is_short:
            return abbreviations.unlisted(entity)
        formula = self.entities["formula"][row].as_py()
        lacks_element = formula and any(
            re.search(word, name) and not re.search(element, formula)
            for word, element in _ELEMENTS.items()
        )
        is_mirrored = {name[:2], entity.name[:2].lower()} == {"d-", "l-"}
        if lacks_element or is_mirrored or _differ_by_substituent(name, entity.name.lower()):
            return f"not {entity}, though HMDB lists it as a synonym"
        return None


def _differ_by_substituent(one: str, other: str) -> bool:
    """As "vitamin D" and "24,25-dihydroxyvitamin D" do."""
    shorter, longer = sorted((one, other), key=len)
    return shorter in longer and bool(_SUBSTITUENT.search(longer.replace(shorter, " ")))


def _by_measure_label(metabolites: Lookup, wanted: set[str]) -> dict[str, set[int]]:
    """A label of a class total, such as PC, is found too, and leads to no metabolite."""
    from metabolink.names.measures import known_measures

    measures = known_measures()
    labels = Lookup(measures).exact("id", "synonyms")(wanted)
    accessions = [folded(accession or "") for accession in measures["hmdb_id"].to_pylist()]
    rows = metabolites.exact("secondary_ids")(set(accessions)) if labels else {}
    rows |= metabolites.exact("id")(set(accessions)) if labels else {}
    return {
        label: {row for measure in found for row in rows.get(accessions[measure], ())}
        for label, found in labels.items()
    }
