"""Write made-up inputs at the publishers' real sizes, in their layouts.

    python benchmarks/generate.py FOLDER [NAME ...] [--scale 0.01]

All of them take about 17 GB. `--scale` shrinks every one by the same factor.
"""

import argparse
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from isal import igzip

RECORDS, GENES, TERMS, CHEMICALS, PROCESSES = 218_000, 55_000, 7_200, 15_000, 12_000
BATCH_ROWS = 500_000
SYLLABLES = ["ace", "tyl", "meth", "oxy", "amin", "ol", "phos", "pho", "gly", "cer", "ide", "ase"]


def phrases(rng, count, words):
    vocabulary = ["".join(rng.choice(SYLLABLES, 3)) for _ in range(2000)]
    return [" ".join(vocabulary[i] for i in row) for row in rng.integers(2000, size=(count, words))]


def skewed(rng, limit, size):
    """Low numbers are far more common, as a few genes and diseases are."""
    return (limit * rng.random(size) ** 2).astype(np.int64)


def element(tag, content, depth=1):
    """Indented XML. `content` is text, or a list of (tag, content)."""
    indent = "  " * depth
    if isinstance(content, list):
        children = "".join(element(*child, depth + 1) for child in content)
        return f"{indent}<{tag}>\n{children}{indent}</{tag}>\n"
    return f"{indent}<{tag}>{content}</{tag}>\n" if content != "" else f"{indent}<{tag}/>\n"


def unread_bulk(rng, short, long):
    """The parts of a genuine record that make up most of its size, and that no reader needs."""

    def pick(pool=short):
        return pool[rng.integers(len(pool))]

    def ontology_term(level):
        fields = [("term", pick()), ("definition", pick(long) if level < 3 else "")]
        fields += [("parent_id", rng.integers(9999)), ("level", level), ("type", "parent")]
        below = [("descendant", ontology_term(level + 1)) for _ in range(2 if level < 3 else 0)]
        return [*fields, ("synonyms", [("synonym", pick())]), ("descendants", below)]

    def reference():
        return "reference", [("reference_text", pick(long)), ("pubmed_id", rng.integers(10**7))]

    def concentration():
        fields = [("biospecimen", "Blood"), ("concentration_value", f"{rng.random():.3f}")]
        fields += [("concentration_units", "uM"), ("subject_age", "Adult"), ("subject_sex", "Both")]
        return "concentration", [*fields, ("references", [reference()])]

    def prediction():
        return "property", [("kind", pick()), ("value", f"{rng.random():.2f}"), ("source", pick())]

    def spectrum():
        return "spectrum", [("type", "Specdb::MsMs"), ("spectrum_id", rng.integers(10**6))]

    parts = {
        "description": " ".join(pick(long) for _ in range(8)),
        "ontology": [("root", ontology_term(1)) for _ in range(4)],
        "predicted_properties": [prediction() for _ in range(22)],
        "spectra": [spectrum() for _ in range(rng.integers(6, 40))],
        "normal_concentrations": [concentration() for _ in range(rng.integers(0, 8))],
        "general_references": [reference() for _ in range(rng.integers(4, 38))],
    }
    return "".join(element(*part) for part in parts.items())


def hmdb_records(rng, count):
    short, long = phrases(rng, 50_000, 2), phrases(rng, 5_000, 14)
    bulk = [unread_bulk(rng, short, long) for _ in range(500)]
    substituents = [("substituent", text) for text in short[:15]]
    for number in range(1, count + 1):
        # As in HMDB 5.0, a tenth of the records hold some 860,000 protein and pathway links each.
        has_links = rng.random() < 0.1
        genes, pathways = rng.integers(5_400, size=(2, rng.integers(80) if has_links else 0))
        diseases = skewed(rng, 660, rng.geometric(0.8) if has_links else 0)
        proteins = [
            [("name", short[g]), ("uniprot_id", f"P{g:05}"), ("gene_name", f"GENE{g}")]
            for g in genes
        ]
        routes = [
            [("name", short[p]), ("smpdb_id", f"SMP{p:07}"), ("kegg_map_id", "")]
            for p in pathways * 9 + number % 9
        ]
        taxonomy = [(tag, short[number % 300]) for tag in ("super_class", "class", "sub_class")]
        before = {
            "version": "5.0",
            "update_date": "2021-09-14 15:00:08 UTC",
            "accession": f"HMDB{number:07}",
            "status": "expected",
            "secondary_accessions": [("accession", f"HMDB{number:05}")],
            "name": f"{short[number % len(short)]} {number}",
            "synonyms": [("synonym", short[i]) for i in rng.integers(50_000, size=number % 15)],
            "chemical_formula": f"C{number % 80 + 1}H{number % 150 + 4}O6",
            "monisotopic_molecular_weight": f"{100 + 900 * rng.random():.6f}",
            "cas_registry_number": "",
            "smiles": "C" * (number % 60 + 1) + "C(=O)O",
            "inchikey": f"{number:A>14}-UHFFFAOYSA-N",
            "taxonomy": [*taxonomy, ("substituents", substituents)],
        }
        after = {
            "biological_properties": [
                ("biospecimen_locations", [("biospecimen", "Blood")]),
                ("pathways", [("pathway", route) for route in routes]),
            ],
            "diseases": [
                ("disease", [("name", f"Disease {d}"), ("omim_id", 100_000 + d)]) for d in diseases
            ],
            "pubchem_compound_id": number,
            "protein_associations": [("protein", protein) for protein in proteins],
        }
        start, end = ("".join(element(*p) for p in part.items()) for part in (before, after))
        yield f"<metabolite>\n{start}{bulk[number % len(bulk)]}{end}</metabolite>\n"


def write_hmdb(path, rng, scale):
    with path.open("w", encoding="utf-8") as xml:
        xml.write('<?xml version="1.0" encoding="UTF-8"?>\n<hmdb xmlns="http://www.hmdb.ca">\n')
        xml.writelines(hmdb_records(rng, int(RECORDS * scale)))
        xml.write("</hmdb>\n")
    with zipfile.ZipFile(path.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED, True, 1) as archive:
        archive.write(path, path.name)


def write_report(path, batches):
    """A gzipped TSV under CTD's header, from dicts of Arrow columns."""
    with igzip.open(path, "wb", compresslevel=1) as report:
        for number, columns in enumerate(batches):
            if number == 0:
                report.write(b"# Made up.\n# Report created: Wed Oct 01 14:44:52 EDT 2025\n#\n")
                report.write(("# Fields:\n# " + "\t".join(columns) + "\n#\n").encode())
            lines = pc.binary_join_element_wise(*columns.values(), "\t")
            text = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")
            report.write(text[0].as_buffer().to_pybytes() + b"\n")


def numbered(pattern, count):
    return pa.array([pattern.format(number) for number in range(count)])


def gene_rows(rng, rows, is_sorted):
    """About three rows a pair and one curated row in 3,000, by gene as CTD's are, or at random."""
    symbols, gene_ids = numbered("GENE{}", GENES), numbered("{}", GENES)
    term_ids, names = numbered("MESH:D{:06}", TERMS), pa.array(phrases(rng, TERMS, 3))
    chemicals = pa.array(phrases(rng, CHEMICALS, 2))
    papers = pa.array(
        ["|".join(map(str, rng.integers(10**7, 4 * 10**7, 1 + n % 5))) for n in range(10**5)]
    )
    scores = pa.array([f"{2 + n / 100:.2f}" for n in range(30_000)])
    batches = -(-rows // BATCH_ROWS)
    for batch in range(batches):
        size = min(BATCH_ROWS, rows - batch * BATCH_ROWS)
        low, high = (GENES * batch // batches, GENES * (batch + 1) // batches)
        pairs = size // 3 if is_sorted else size
        genes = rng.integers(low, high, pairs) if is_sorted else rng.integers(GENES, size=pairs)
        keys = genes * TERMS + skewed(rng, TERMS, pairs)
        genes, terms = np.divmod(np.sort(rng.choice(keys, size)) if is_sorted else keys, TERMS)
        is_direct = pa.array(rng.random(size) < 1 / 3000)
        hundredths = np.minimum(rng.exponential(800, size).astype(int), len(scores) - 1)
        yield {
            "GeneSymbol": symbols.take(genes),
            "GeneID": gene_ids.take(genes),
            "DiseaseName": names.take(terms),
            "DiseaseID": term_ids.take(terms),
            "DirectEvidence": pc.if_else(is_direct, "marker/mechanism", ""),
            "InferenceChemicalName": pc.if_else(
                is_direct, "", chemicals.take(skewed(rng, CHEMICALS, size))
            ),
            "InferenceScore": pc.if_else(is_direct, "", scores.take(hundredths)),
            "OmimIDs": "",
            "PubMedIDs": papers.take(rng.integers(len(papers), size=size)),
        }


def write_genes(path, rng, scale, rows, is_sorted=True):
    write_report(path, gene_rows(rng, int(rows * scale), is_sorted))


def write_processes(path, rng, scale):
    keys = np.sort(rng.choice(PROCESSES * TERMS, int(1_700_000 * scale), replace=False))
    processes, terms = np.divmod(keys, TERMS)
    columns = {
        "GOName": pa.array([f"{p} process" for p in phrases(rng, PROCESSES, 3)]).take(processes),
        "GOID": numbered("GO:{:07}", PROCESSES).take(processes),
        "DiseaseName": pa.array(phrases(rng, TERMS, 3)).take(terms),
        "DiseaseID": numbered("MESH:D{:06}", TERMS).take(terms),
        "InferenceChemicalQty": "0",
        "InferenceChemicalNames": "",
        "InferenceGeneQty": "1",
        "InferenceGeneSymbols": numbered("GENE{}", GENES).take(skewed(rng, GENES, len(keys))),
    }
    write_report(path, [columns])


def write_links(path, rng, scale):
    """Ten times HMDB's 27,686 links, between the generated metabolites and 6,560 diseases."""
    count = int(276_860 * scale)
    metabolites = 1 + skewed(rng, int(RECORDS * scale), 2 * count)
    pairs = dict.fromkeys(zip(metabolites, skewed(rng, 6_560, 2 * count), strict=True))
    lines = [f"HMDB{m:07}\tDisease {d}\n" for m, d in list(pairs)[:count]]
    path.write_text("accession\tdisease\n" + "".join(lines), encoding="utf-8")


FILES = {
    "hmdb_metabolites.xml": write_hmdb,  # and its .zip
    "genes_25m.tsv.gz": partial(write_genes, rows=25_000_000),
    "genes_100m.tsv.gz": partial(write_genes, rows=100_000_000),
    "genes_100m_unsorted.tsv.gz": partial(write_genes, rows=100_000_000, is_sorted=False),
    "processes.tsv.gz": write_processes,
    "links.tsv": write_links,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(FILES)}; default all")
    parser.add_argument("--scale", type=float, default=1.0)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.names or FILES:
        path = arguments.folder / name
        FILES[name](path, np.random.default_rng(0), arguments.scale)
        print(f"{path}: {path.stat().st_size / 1e6:,.0f} MB")


if __name__ == "__main__":
    main()
