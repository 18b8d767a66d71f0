"""Human-GEM's workbook: reactions, the genes behind them, and their compounds."""

from __future__ import annotations

import ast
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import pyarrow as pa

from metabolink.errors import InputError
from metabolink.formats.workbook import Workbook
from metabolink.ingest.metabolites import loaded_metabolites
from metabolink.ingest.source import Head, Publication, ReadOptions, Source, Step
from metabolink.names.network_compounds import acyl_forms, match_compounds
from metabolink.store.schema import COUNT, NUMBER, TEXT, TEXTS
from metabolink.store.source_tables import Key, Store
from metabolink.store.tables import Tables, table_of_rows

NAME = "human-gem"
CATALYSES, REFLECTS = "Gene-CATALYSES-Reaction", "Metabolite-REFLECTS-Reaction"
SIDES = {"substrates": "Reaction-CONSUMES-Metabolite", "products": "Reaction-PRODUCES-Metabolite"}

Row = dict[str, Any]

_NEEDED_COLUMNS = {
    "RXNS": ("ID", "EQUATION", "GENE ASSOCIATION"),
    "METS": ("NAME", "MIRIAM"),
    "GENES": ("NAME", "SHORT NAME", "MIRIAM"),
}
_ARROW = re.compile(r"(?:^| )(<=>|=>)(?: |$)")
# A name may hold " + " and brackets, so a term ends only at its compartment.
_TERM = re.compile(r"(?:[\d.]+(?:e-?\d+)? )?(.+?)\[([a-z]+)\](?: \+ |$)")


def is_network(head: Head) -> bool:
    return head.is_workbook and {"RXNS", "METS"} <= set(Workbook(head.path).names)


def read_network(path: Path, options: ReadOptions) -> Tables:
    book = Workbook(path)
    equations, compounds, gene_rows = (_sheet(path, book, name) for name in _NEEDED_COLUMNS)
    genes = {row["NAME"]: _gene(row) for row in gene_rows if row["SHORT NAME"]}
    reactions: dict[str, Row] = {}
    shares: dict[tuple[str, str], float] = defaultdict(float)
    left_out: Counter[str] = Counter()
    for row in equations:
        try:
            reaction, rule = _reaction(row), gene_shares(row["GENE ASSOCIATION"])
        except (ValueError, SyntaxError):
            raise InputError(
                f"{path}: the equation or the genes of {row['ID']} cannot be read. "
                "Download the file again."
            ) from None
        if not (reaction["substrates"] and reaction["products"]):
            left_out["exchange with the surroundings"] += 1
        elif reactions.setdefault(row["ID"], reaction) is not reaction:
            left_out["repeated reaction"] += 1
        else:
            for gene in filter(genes.__contains__, rule):
                shares[genes[gene]["id"], row["ID"]] += rule[gene]
    rows = {
        "Reaction": list(reactions.values()),
        "Gene": list({gene["id"]: gene for gene in genes.values()}.values()),
        CATALYSES: [{"start": g, "end": r, "share": share} for (g, r), share in shares.items()],
        "compound_rows": list({row["NAME"]: _compound(row) for row in compounds}.values()),
    }
    tables = {name: table_of_rows(name, own) for name, own in rows.items()}
    return Tables(tables, len(equations), None, left_out)


def _sheet(path: Path, book: Workbook, name: str) -> list[dict[str, str]]:
    header, *rows = (book.rows(name) if name in book.names else None) or [[]]
    needed = _NEEDED_COLUMNS[name]
    if lacking := [column for column in needed if column not in header]:
        raise InputError(
            f"{path} has no sheet {name} with the column {lacking[0]}. Download Human-GEM again."
        )
    records = (dict(zip(header, (str(cell).strip() for cell in row), strict=True)) for row in rows)
    return [record for record in records if record[needed[0]]]


def _reaction(row: dict[str, str]) -> Row:
    left, arrow, right = _ARROW.split(row["EQUATION"])
    consumed, produced = _TERM.findall(left), _TERM.findall(right)
    if (left and not consumed) or (right and not produced):
        raise ValueError("a compound has no compartment")
    return {
        "id": row["ID"],
        "name": row.get("NAME") or row["ID"],
        "equation": row["EQUATION"],
        "reversible": arrow == "<=>",
        "subsystem": row.get("SUBSYSTEM") or None,
        "substrates": list(dict.fromkeys(name for name, _ in consumed)),
        "products": list(dict.fromkeys(name for name, _ in produced)),
        "compartments": sorted({place for _, place in consumed + produced}),
    }


def _gene(row: dict[str, str]) -> Row:
    symbol, ids = row["SHORT NAME"], _cross_references(row["MIRIAM"])
    ncbi_id, protein = (next(iter(ids[database]), None) for database in ("ncbigene", "uniprot"))
    return {"id": symbol.upper(), "name": symbol, "ncbi_id": ncbi_id, "uniprot_id": protein}


def _compound(row: dict[str, str]) -> Row:
    ids = _cross_references(row["MIRIAM"])
    return {
        "name": row["NAME"],
        "formula": row.get("COMPOSITION") or None,
        "hmdb_ids": ids["hmdb"],
        "other_ids": ids["chebi"] + ids["kegg.compound"],
    }


def gene_shares(rule: str) -> dict[str, float]:
    """How much of a reaction each gene carries, from a rule such as "A or (B and C)".

    Isoenzymes divide the reaction between them. Each subunit of a complex carries all of it.
    """

    def shares(node: ast.expr) -> dict[str, float]:
        if isinstance(node, ast.Name):
            return {node.id: 1.0}
        if not isinstance(node, ast.BoolOp):
            raise SyntaxError(rule)
        found: dict[str, float] = defaultdict(float)
        for part in node.values:
            for gene, share in shares(part).items():
                if isinstance(node.op, ast.Or):
                    found[gene] += share / len(node.values)
                else:
                    found[gene] = max(found[gene], share)
        return found

    return dict(shares(ast.parse(rule, mode="eval").body)) if rule else {}


def _cross_references(miriam: str) -> dict[str, list[str]]:
    """By database, from a cell such as "hmdb/HMDB0000159;chebi/CHEBI:17295"."""
    found = defaultdict(list)
    for entry in miriam.split(";"):
        database, _, value = entry.strip().partition("/")
        found[database].append(value)
    return found


def place_compounds(store: Store) -> dict[Key, pa.Table]:
    """Join each reaction to the metabolites that its compounds are, or are seen as."""
    compounds = store.table(NAME, "compound_rows").to_pylist()
    if not compounds:
        return {}
    metabolites, names = loaded_metabolites(store), [compound["name"] for compound in compounds]
    matched = match_compounds(compounds, metabolites)
    forms = acyl_forms(names, matched, metabolites)
    rows: dict[str, list[Row]] = {name: [] for name in (*SIDES.values(), REFLECTS)}
    for reaction in store.table(NAME, "Reaction").select(["id", *SIDES]).to_pylist():
        for side, name in SIDES.items():
            rows[name] += (
                {"start": reaction["id"], "end": metabolite, "compound": compound, "rank": rank}
                for compound in reaction[side]
                for rank, metabolite in enumerate(matched.get(compound, ()), 1)
            )
        rows[REFLECTS] += (
            {"start": metabolite, "end": reaction["id"], "compound": compound, "form": form}
            for compound in dict.fromkeys(reaction["substrates"] + reaction["products"])
            for metabolite, form in forms.get(compound, {}).items()
        )
    reason = "no metabolite with this id or name; its reactions still count"
    rows["unplaced_rows"] = [{"value": n, "reason": reason} for n in names if n not in matched]
    return {(NAME, name): table_of_rows(name, own) for name, own in rows.items()}


SOURCE = Source(
    name=NAME,
    publication=Publication(
        "Human-GEM, the network of human reactions",
        "https://raw.githubusercontent.com/SysBioChalmers/Human-GEM/v1.19.0/model/Human-GEM.xlsx",
        megabytes=1.7,
    ),
    licence="CC BY 4.0",
    recognise=is_network,
    read=read_network,
    version=2,
    tables={
        "Reaction": {
            "equation": TEXT,
            "reversible": pa.bool_(),
            "subsystem": TEXT,
            "substrates": TEXTS,
            "products": TEXTS,
            "compartments": TEXTS,
        },
        CATALYSES: {"share": NUMBER},
        # `rank` orders the species of a pool of lipids, the commonest first.
        **{name: {"compound": TEXT, "rank": COUNT} for name in SIDES.values()},
        REFLECTS: {"compound": TEXT, "form": TEXT},
        "compound_rows": {"name": TEXT, "formula": TEXT, "hmdb_ids": TEXTS, "other_ids": TEXTS},
    },
    steps=(
        Step(
            "reaction compounds",
            place_compounds,
            {"Metabolite", "compound_rows", "Reaction"},
            stands_alone=True,
        ),
    ),
    supplies={"disease": ("reactions",)},
)
