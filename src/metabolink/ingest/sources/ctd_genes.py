"""CTD's gene-disease reports: the curated one, and the full one of 100 million rows."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metabolink.errors import InputError
from metabolink.formats.delimited import trimmed, trimmed_text
from metabolink.ingest.readers.columns import TERM_PATTERN, nodes, split
from metabolink.ingest.readers.ctd import Report, ctd_source, disease_terms, find_header
from metabolink.ingest.readers.pair_tally import MAX_CELLS, BestPairs, Codes, DistinctPairs
from metabolink.ingest.source import Head, ReadOptions
from metabolink.store.tables import Tables, table, table_of_rows

LINKS = "Gene-IMPLICATED_IN-DiseaseTerm"
_CURATED_SIGNATURE = {"genesymbol", "diseaseid", "directevidence"}
_FULL_SIGNATURE = {*_CURATED_SIGNATURE, "inferencescore"}
_COLUMNS = ("genesymbol", "geneid", "diseaseid", "diseasename", "directevidence", "pubmedids")


def read_curated(path: Path, options: ReadOptions) -> Tables:
    report = Report(path, _CURATED_SIGNATURE)
    rows = report.curated_rows(*_COLUMNS)
    rows = report.keep(rows, pc.is_valid(rows["genesymbol"]), "no gene symbol")
    symbols = rows["genesymbol"]
    genes = nodes("Gene", pc.utf8_upper(symbols), name=symbols, ncbi_id=rows["geneid"])
    links = _direct_links(rows)
    report.left_out["repeated pair (its evidence is merged)"] = len(rows) - len(links)
    return report.result({"Gene": genes, "DiseaseTerm": disease_terms(rows), LINKS: links})


def _direct_links(rows: pa.Table) -> pa.Table:
    """One link for each pair, with the evidence and papers of all its rows."""
    pairs: dict[tuple[str, str], tuple[list[str], list[str]]] = {}
    columns = [pc.utf8_upper(rows["genesymbol"]), rows["diseaseid"]]
    columns += [pc.utf8_lower(rows["directevidence"]), rows["pubmedids"]]
    for gene, term, evidence, papers in zip(*(c.to_pylist() for c in columns), strict=True):
        cells = pairs.setdefault((gene, term), ([], []))
        cells[0].append(evidence)
        cells[1].append(papers)
    return table_of_rows(
        LINKS,
        [
            {
                "start": gene,
                "end": term,
                "direct_evidence": "|".join(sorted(split(*evidence))) or None,
                "pubmed_ids": split(*papers) or None,
            }
            for (gene, term), (evidence, papers) in pairs.items()
        ],
    )


class _Vocabulary:
    """Numbers the ids of a column as they first appear, and keeps the row of each."""

    def __init__(self, column: str, to_id: Callable[[pa.Array], pa.Array]) -> None:
        self._column, self._to_id = column, to_id
        self.ids = pa.array([], pa.string())
        self._first_rows: list[pa.Table] = []

    def encode(self, batch: pa.Table) -> Codes:
        """Each row's number, or -1 where it has no valid id."""
        encoded = pc.dictionary_encode(batch[self._column].combine_chunks(), "encode")
        ids, local = self._to_id(trimmed_text(encoded.dictionary)), encoded.indices.to_numpy()
        numbers = pc.index_in(ids, self.ids)
        if numbers.null_count > ids.null_count:
            new = pc.unique(ids.filter(pc.is_null(numbers))).drop_null()
            # The dictionary is in order of appearance, so its running maximum finds each row.
            rows = np.searchsorted(np.maximum.accumulate(local), pc.index_in(new, ids))
            self._first_rows.append(batch.take(rows))
            self.ids = pa.concat_arrays([self.ids, new])
            numbers = pc.index_in(ids, self.ids)
        codes: Codes = numbers.fill_null(-1).to_numpy().astype(np.int64)[local]
        return codes

    def first(self, column: str) -> pa.Array:
        chunks = [chunk for rows in self._first_rows for chunk in rows[column].chunks]
        return trimmed_text(pa.chunked_array(chunks, pa.string()))


def _valid_terms(ids: pa.Array) -> pa.Array:
    return pc.if_else(pc.match_substring_regex(ids, TERM_PATTERN), ids, None)


def read_full(path: Path, options: ReadOptions) -> Tables:
    """All direct evidence, each term's best inferred genes, and its exact number of genes."""
    if options.inferred_genes is not None and options.inferred_genes < 0:
        raise InputError("The number of inferred genes to keep cannot be negative.")
    report = Report(path, _FULL_SIGNATURE)
    genes, terms = _Vocabulary("genesymbol", pc.utf8_upper), _Vocabulary("diseaseid", _valid_terms)
    distinct, best = DistinctPairs(), BestPairs(options.inferred_genes, lambda: genes.ids)
    direct = [pa.schema(dict.fromkeys(_COLUMNS, pa.string())).empty_table()]
    for batch in report.batches(*_COLUMNS, "inferencescore"):
        gene, term = genes.encode(batch), terms.encode(batch)
        if len(genes.ids) * len(terms.ids) > MAX_CELLS:
            raise InputError(
                f"{path} names {len(genes.ids):,} genes and {len(terms.ids):,} diseases, "
                "far more than CTD has. Check where it came from."
            )
        is_valid = (gene >= 0) & (term >= 0)
        if not is_valid.all():
            batch = report.keep(batch, pa.array(is_valid), "no gene symbol or valid disease id")
            gene, term = gene[is_valid], term[is_valid]
        distinct.add(term, gene)
        is_direct = pc.is_valid(trimmed_text(batch["directevidence"])).to_numpy()
        direct.append(batch.select(_COLUMNS).take(np.flatnonzero(is_direct)))
        best.add(term[~is_direct], gene[~is_direct], _scores(batch, path)[~is_direct])

    term, gene, score = best.result()
    inferred = pa.table(
        {
            "start": genes.ids.take(gene),
            "end": terms.ids.take(term),
            "inference_score": pa.array(score, mask=np.isneginf(score)),
        }
    )
    links = _merged(_direct_links(trimmed(pa.concat_tables(direct))), inferred)
    counts = distinct.counts(len(terms.ids))
    pair_count, row_count = int(counts.sum()), report.count - report.left_out.total()
    report.left_out["repeated pair (its evidence is merged)"] = row_count - pair_count
    report.left_out["inferred pair below its term's best (counted)"] = pair_count - len(links)
    all_genes = table(
        "Gene",
        {"id": genes.ids, "name": genes.first("genesymbol"), "ncbi_id": genes.first("geneid")},
    )
    term_columns = {"id": terms.ids, "name": terms.first("diseasename"), "gene_pair_count": counts}
    return report.result(
        {
            "Gene": all_genes.filter(pc.is_in(all_genes["id"], pc.unique(links["start"]))),
            "DiseaseTerm": table("DiseaseTerm", term_columns),
            LINKS: links,
        }
    )


def _scores(batch: pa.Table, path: Path) -> np.typing.NDArray[np.float64]:
    """A missing score ranks last."""
    try:
        scores = pc.cast(trimmed_text(batch["inferencescore"]), pa.float64())
    except pa.ArrowInvalid as error:
        raise InputError(
            f"{path} has an InferenceScore that is no number ({error}). Load CTD's own file."
        ) from None
    return np.fmax(np.asarray(scores.to_numpy(), np.float64), -np.inf)


def _merged(direct: pa.Table, inferred: pa.Table) -> pa.Table:
    """A pair that is both curated and among the best inferred gets one link, with both."""
    direct_keys, inferred_keys = (
        pc.binary_join_element_wise(pairs["start"], pairs["end"], "\t")
        for pairs in (direct, inferred)
    )
    scores = inferred["inference_score"].take(pc.index_in(direct_keys, inferred_keys))
    rest = inferred.filter(pc.invert(pc.is_in(inferred_keys, direct_keys)))
    return pa.concat_tables(
        [
            table(LINKS, {n: direct[n] for n in direct.column_names} | {"inference_score": scores}),
            table(LINKS, {name: rest[name] for name in rest.column_names}),
        ]
    )


def _is_full(head: Head) -> bool:
    return find_header(head.text, _FULL_SIGNATURE, head.path) is not None


CURATED = ctd_source(
    "ctd-genes-curated",
    "curated gene-disease links",
    "curated_genes_diseases",
    megabytes=1,
    recognise=lambda head: (
        find_header(head.text, _CURATED_SIGNATURE, head.path) and not _is_full(head)
    ),
    read=read_curated,
    supplies={"disease": ("disease genes",)},
)
FULL = ctd_source(
    "ctd-genes-full",
    "curated and inferred gene-disease links",
    "genes_diseases",
    megabytes=3200,
    by_default=False,
    recognise=_is_full,
    read=read_full,
    choices=lambda options: {"inferred_genes": options.inferred_genes},
    supplies={"disease": ("disease genes",)},
)
