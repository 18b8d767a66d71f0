"""HMDB's records, indexed by what their names say, and pooled where an assay sees one compound."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.names import acyls, lipids
from metabolink.names.abbreviations import common_names
from metabolink.names.acyls import Acyl
from metabolink.names.compound_keys import Keys, rows_by_text
from metabolink.names.spelling import hand

_SHORTHAND = r"^[^(]+\([^(]*\d:\d.*/|^[A-Za-z]{2,6}\([^(]*\d:\d"  # the name of a complex lipid
_SKELETON = 14  # characters of an InChIKey that stand for the atoms and bonds
_STRUCTURE = 23  # with those for their arrangement in space


class Records:
    def __init__(self, metabolites: pa.Table) -> None:
        self._table = metabolites

    @cached_property
    def lipids(self) -> lipids.LipidIndex:
        return lipids.LipidIndex(self._table["name"].combine_chunks())

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {record: row for row, record in enumerate(self._table["id"].to_pylist())}

    def value(self, row: int, column: str) -> Any:
        return self._table[column][row].as_py()

    def by_name(self, texts: set[str]) -> dict[str, set[int]]:
        return rows_by_text(texts, self._keys.strict, self._small_rows)

    def by_name_of_either_hand(self, texts: set[str]) -> dict[str, set[int]]:
        open_texts = [text for text in texts if not hand(text)]
        return rows_by_text(open_texts, self._keys.of_either_hand, self._small_rows)

    def by_name_of_any_stereo_form(self, texts: set[str]) -> dict[str, set[int]]:
        open_texts = [text for text in texts if not hand(text)]
        return rows_by_text(open_texts, self._keys.of_any_stereo_form, self._small_rows)

    def by_synonym(self, texts: set[str]) -> dict[str, set[int]]:
        return rows_by_text(texts, *self._synonym_keys)

    def carnitines(self, chain: Acyl) -> list[int]:
        """Every acylcarnitine with the chain's code."""
        return [row for row, other in self._carnitines.items() if other.code == chain.code]

    def carnitines_like(self, chain: Acyl) -> list[int]:
        alike = _to_an_assay(chain)
        return [row for row, other in self._carnitines.items() if _to_an_assay(other) == alike]

    def fatty_acids(self, chain: Acyl) -> list[int]:
        return self._acids.get(chain, [])

    def omega(self, row: int) -> int | None:
        """The first double bond's place from the methyl end, where HMDB's SMILES starts."""
        tail = re.match(r"(C+)[/\\]?C=.*C\((O\)=O|=O\)O)$", self.value(row, "smiles") or "")
        return len(tail[1]) + 1 if tail else None

    def pool(self, row: int) -> list[int]:
        """The records that an assay takes for one compound with this one."""
        if row in self._pools:
            return self._pools[row]
        if not (lipid := lipids.of_record(self.value(row, "name"))):
            return [row]
        return self.lipids.same_chains(lipid) or [row]

    def are_duplicates(self, rows: list[int]) -> bool:
        """Whether they are one pool under one name."""
        names = pa.array([self.value(row, "name") for row in rows], pa.string())
        is_pool = set(rows) <= set(self._pools.get(rows[0], ()))
        return is_pool and len(pc.unique(Keys(names).strict)) == 1

    def are_stereo_forms(self, rows: list[int]) -> bool:
        """Whether their names differ in nothing else."""
        names = pa.array([self.value(row, "name") for row in rows], pa.string())
        return len(pc.unique(Keys(names).of_any_stereo_form)) == 1

    @cached_property
    def _small_rows(self) -> pa.Array:
        """All but the complex lipids, which are most of HMDB and have an index of their own."""
        is_lipid = pc.match_substring_regex(self._table["name"].combine_chunks(), _SHORTHAND)
        return pc.indices_nonzero(pc.invert(is_lipid))

    def _small(self, column: str) -> pa.Array:
        return self._table[column].take(self._small_rows).combine_chunks()

    def _named(self, pattern: str) -> Iterator[tuple[int, str]]:
        names = self._small("name")
        chosen = pc.match_substring_regex(names, pattern, ignore_case=True)
        rows = self._small_rows.filter(chosen).to_pylist()
        return zip(rows, names.filter(chosen).to_pylist(), strict=True)

    @cached_property
    def _keys(self) -> Keys:
        # Some names repeat their chain in digits: "Docosadienoate (22:2n6)".
        return Keys(pc.replace_substring_regex(self._small("name"), r" \([^()]*\d:\d[^()]*\)$", ""))

    @cached_property
    def _synonym_keys(self) -> tuple[pa.Array, pa.Array]:
        synonyms = self._small("synonyms")
        rows = self._small_rows.take(pc.list_parent_indices(synonyms))
        return Keys(pc.list_flatten(synonyms)).strict, rows

    @cached_property
    def _carnitines(self) -> dict[int, Acyl]:
        chains = {row: acyls.of_carnitine(name) for row, name in self._named("carnitine")}
        return {row: chain for row, chain in chains.items() if chain and self._fits(row, chain)}

    def _fits(self, row: int, chain: Acyl) -> bool:
        """HMDB's "Nervonyl carnitine" has the formula C6H16N."""
        carbons = re.match(r"C(\d+)", self.value(row, "formula") or "")
        return not carbons or int(carbons[1]) > chain.carbons

    @cached_property
    def _acids(self) -> dict[Acyl, list[int]]:
        found = defaultdict(list)
        for row, name in self._named(r"(ic acid|ate)( \(.*\))?$"):
            if chain := acyls.of_acid(re.sub(r" \(.*\)$", "", name)):
                found[chain].append(row)
        return found

    @cached_property
    def _pools(self) -> dict[int, list[int]]:
        pools: dict[int, list[int]] = {}
        for rows in self._alike():
            merged = self._by_accession([one for row in rows for one in pools.get(row, [row])])
            pools |= dict.fromkeys(merged, merged)
        return pools

    def _alike(self) -> Iterator[list[int]]:
        """Groups of duplicates and mirror images.

        One skeleton is not enough: glucose and galactose share theirs, as do isoleucine and
        alloisoleucine. It is where the compound has one stereocentre at most.
        """
        rows = self._small_rows.to_pylist()
        inchikeys, smiles = self._small("inchikey"), self._small("smiles")
        yield from _groups(rows, self._keys.of_either_hand.to_pylist())
        yield from _groups(rows, pc.utf8_slice_codeunits(inchikeys, 0, _STRUCTURE).to_pylist())
        yield from _groups(list(self._carnitines), map(_to_an_assay, self._carnitines.values()))
        named = self.by_name_of_either_hand({name for name, _ in common_names()})
        for name, meaning in common_names():
            if name in named and meaning.id in self.row_of:
                yield [self.row_of[meaning.id], *named[name]]
        flat_smiles = pc.replace_substring_regex(smiles, r"\[C@+H?\]", "C")
        for skeletons in (pc.utf8_slice_codeunits(inchikeys, 0, _SKELETON), flat_smiles):
            for group in _groups(rows, skeletons.to_pylist()):
                if all(_has_one_stereocentre(self.value(row, "smiles")) for row in group):
                    yield group

    def _by_accession(self, rows: list[int]) -> list[int]:
        return sorted(set(rows), key=lambda row: self.value(row, "id"))


def _to_an_assay(chain: Acyl) -> Acyl:
    """Columns part isovaleryl- from 2-methylbutyrylcarnitine, but seldom hydroxy or ene isomers."""
    return replace(chain, branch="") if chain.hydroxyls or chain.double_bonds else chain


def _has_one_stereocentre(smiles: str | None) -> bool:
    return smiles is not None and len(re.findall("@+", smiles)) <= 1 and not set(smiles) & {*"/\\"}


def _groups(rows: list[int], keys: Iterator[Hashable] | list[Hashable]) -> list[list[int]]:
    found = defaultdict(list)
    for row, key in zip(rows, keys, strict=True):
        if key:
            found[key].append(row)
    return [group for group in found.values() if len(group) > 1]
