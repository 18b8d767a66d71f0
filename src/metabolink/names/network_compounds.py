"""From the compounds of a reaction network to HMDB's metabolites."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.names.entities import Resolver

# The network has one pool for a class of lipids, where HMDB has a record for each species.
# Each pattern of pools comes with the ways in which HMDB starts those records' names.
_POOLS = {
    r"ceramide pool": ("Cer", "Ceramide"),
    r"ceramide-1P pool": ("CerP",),
    r"glucosylceramide pool": ("GlcCer", "Glucosylceramide"),
    r"D-galactosyl-N-acylsphingosine": ("GalCer", "Galactosylceramide"),
    r"LacCer pool|Galactosyl Glucosyl Ceramide": ("LacCer", "Lactosylceramide"),
    r"digalactosylceramide": ("Galabiosylceramide",),
    r"globotriaosylceramide": ("Trihexosylceramide",),
    r"globoside": ("Tetrahexosylceramide",),
    r"sulfatide( galactocerebroside)?": ("3-O-Sulfogalactosylceramide",),
    r"(?:GM2A-(?=GM2$))?(?!GM2A)(G[AMDTQ]\d[a-c]?)": (r"Ganglioside \1",),
    r"SM pool": ("SM",),
    r"cholesterol-ester( plasma)? pool": ("CE",),
    r"(bile-PC|PC-LD) pool": ("PC",),
    r"PE(-PS)?-LD pool": ("PE",),
    r"O-1-alk-1-enyl-2-acyl-sn-glycero-3-phosphoethanolamine": ("PE P-",),
    r"1-radyl-2-acyl-sn-glycero-3-phosphocholine": ("PC O-", "PC P-"),
    r"PS-LD pool": ("PS",),
    r"PI pool": ("PI",),
    r"PG-CL pool": ("PG",),
    r"CL pool": ("CL",),
    r"[12]-lysolecithin pool": ("LysoPC",),
    r"1-acyl-PE pool": ("LysoPE",),
    r"TAG-\w+ pool": ("TG",),
    r"1,2-diacylglycerol-(LD-TAG|VLDL|chylomicron) pool": ("DG",),
    r"1-acylglycerol-(LD-TG1|VLDL|chylomicron) pool": ("MG",),
}
_ANY_POOL = re.compile("|".join(_POOLS))
# HMDB has thousands of species of some classes. Those with the commonest chains stand for them.
MOST_SPECIES = 30
_COMMON_CHAINS = ("0:0", "16:0", "18:1", "18:0", "18:2", "20:4", "24:1", "24:0", "22:0", "22:6")
_SPECIES = r"^(?P<start>[^(]+?) ?(?:\((?P<ether>[OPop]-)?(?P<chains>[a-z]?-?\d+:\d.*))?$"

_ACYL_COA = re.compile(r"(.+yl)[- ](?:CoA|Coenzyme A)", re.IGNORECASE)
# What a name loses in `_loose_names`, in order: stereochemistry, the acid's form, punctuation.
_LOOSENING = (
    (r"\((\d*[rs],?)+\)|\b(alpha-|beta-)?[dlon]-|\b(cis|trans)-", ""),
    (r"ic acid", "ate"),
    (r"coenzyme a", "coa"),
    (r"propano", "propion"),
    (r"butano", "butyr"),
    (r"oyl", "yl"),
    (r"[^a-z0-9]", ""),
)


def match_compounds(
    compounds: Sequence[Mapping[str, Any]], resolver: Resolver
) -> dict[str, list[str]]:
    """Each compound's metabolites: by HMDB id and name, else by other ids, else by a like name.

    A pool's commonest species comes first. Some of the network's cross-references are wrong, so
    the formulas must not disagree.
    """
    metabolites, names = resolver.entities, [compound["name"] for compound in compounds]
    ids = {one for c in compounds for one in c["hmdb_ids"] + c["other_ids"]}
    matches = resolver.match_all([*names, *ids])
    found = {text: [entity.id for entity in match.entities] for text, match in matches.items()}
    alike = _by_loose_name(names, metabolites)
    formulas = dict(zip(*metabolites.select(["id", "formula"]).to_pydict().values(), strict=True))
    species = _species(metabolites)
    result = {}
    for name, compound in zip(names, compounds, strict=True):
        named = [name] if matches[name].tier in ("name", "spelling") else []
        tiers = (
            [one for text in named + compound["hmdb_ids"] for one in found[text]],
            [one for text in compound["other_ids"] for one in found[text]],
            found[name] if len(found[name]) == 1 else [],
            alike[name] if len(alike[name]) == 1 else [],
        )
        candidates = (
            {one for one in tier if _may_be_one(compound["formula"], formulas[one])}
            for tier in tiers
        )
        if chosen := _pool_members(name, species) or sorted(next(filter(None, candidates), ())):
            result[name] = chosen
    return result


def acyl_forms(
    compounds: Iterable[str], matched: Mapping[str, list[str]], resolver: Resolver
) -> dict[str, dict[str, str]]:
    """For each acyl-CoA, which stays in the cell, the metabolites that show it, and their form."""
    metabolites = resolver.entities
    hmdb_names = dict(zip(*metabolites.select(["id", "name"]).to_pydict().values(), strict=True))
    wanted = [
        (compound, form, text)
        for compound in compounds
        for name in (compound, *(hmdb_names[one] for one in matched.get(compound, ())))
        if (acyl := _ACYL_COA.fullmatch(name))
        for form, text in (
            ("carnitine ester", f"{acyl[1]}carnitine"),
            ("glycine conjugate", f"{acyl[1]}glycine"),
            ("free acid", f"{acyl[1][:-2]}ic acid"),
            ("free acid", f"{acyl[1][:-3]}ic acid"),  # palmitoyl
        )
    ]
    texts = [text for _, _, text in wanted]
    matches = resolver.match_all(texts)
    alike = _by_loose_name(texts, metabolites)
    forms: dict[str, dict[str, str]] = defaultdict(dict)
    for compound, form, text in wanted:
        for metabolite in alike[text] or [entity.id for entity in matches[text].entities]:
            forms[compound][metabolite] = form
    return dict(forms)


def _by_loose_name(names: list[str], metabolites: pa.Table) -> dict[str, list[str]]:
    keys = _loose_names(pa.array(names, pa.string()))
    records = pa.table({"key": _loose_names(metabolites["name"]), "id": metabolites["id"]})
    by_key = defaultdict(list)
    for record in records.filter(pc.is_in(records["key"], keys)).to_pylist():
        by_key[record["key"]].append(record["id"])
    return {name: by_key[key] for name, key in zip(names, keys.to_pylist(), strict=True)}


def _loose_names(names: pa.Array) -> pa.Array:
    names = pc.utf8_lower(names)
    for pattern, replacement in _LOOSENING:
        names = pc.replace_substring_regex(names, pattern, replacement)
    return names


def _may_be_one(formula: str | None, other: str | None) -> bool:
    """Hydrogens do not count, since the network lists ions. R and X stand for any group."""
    if not formula or not other or re.search("[RX]", formula + other):
        return True
    first, second = (
        {atom: int(n or 1) for atom, n in re.findall(r"([A-Z][a-z]?)(\d*)", text) if atom != "H"}
        for text in (formula, other)
    )
    return first == second


def _species(metabolites: pa.Table) -> dict[str, list[tuple[str, str]]]:
    """By class, the id and chains of each record. A record of the whole class has no chains."""
    parts = pc.extract_regex(metabolites["name"], _SPECIES).to_pylist()
    found = defaultdict(list)
    for metabolite, part in zip(metabolites["id"].to_pylist(), parts, strict=True):
        if part:
            lipid_class = f"{part['start']} {part['ether'].upper()}".strip()
            found[lipid_class].append((metabolite, part["chains"]))
    return found


def _pool_members(name: str, species: Mapping[str, list[tuple[str, str]]]) -> list[str]:
    if not _ANY_POOL.fullmatch(name):
        return []
    for pattern, classes in _POOLS.items():
        if pool := re.fullmatch(pattern, name):
            members = [one for start in classes for one in species.get(pool.expand(start), ())]
            members.sort(key=lambda member: (_rarity(member[1]), member[0]))
            return [metabolite for metabolite, _ in members[:MOST_SPECIES]]
    return []


@cache  # several pools share a class of thousands
def _rarity(chains: str) -> int:
    return sum(
        _COMMON_CHAINS.index(chain) if chain in _COMMON_CHAINS else len(_COMMON_CHAINS)
        for chain in re.findall(r"\d+:\d+", chains)
    )
