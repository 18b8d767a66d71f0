"""Time the readers of the two largest sources against the usual way, side by side.

    python benchmarks/generate.py FOLDER
    python benchmarks/readers.py FOLDER/hmdb_metabolites.zip FOLDER/genes_100m.tsv.gz

Each side runs in a new process, imports included, and must arrive at the same counts.
"""

import argparse
import gzip
import multiprocessing
import resource
import sys
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from metabolink.ingest.sources import read, recognise

NS = "{http://www.hmdb.ca}"
FIELD_NAMES = """accession name status smiles inchikey chemical_formula monisotopic_molecular_weight
    cas_registry_number kegg_id chebi_id pubchem_compound_id drugbank_id"""
TEXT_FIELDS = {NS + name for name in FIELD_NAMES.split()}


def hmdb_with_metabolink(path):
    tables = read(path, "hmdb").tables
    links = ["ASSOCIATED_WITH-Disease", "INTERACTS_WITH-Gene", "IN_PATHWAY-Pathway"]
    return [len(tables["Metabolite"]), *(len(tables[f"Metabolite-{name}"]) for name in links)]


def hmdb_with_lxml(path):
    """The same fields by iterparse, told which tag to stop at and freeing each record."""
    from lxml import etree

    def entries(parent, *fields):
        found = [{child.tag: child.text for child in entry} for entry in parent]
        return [tuple(entry.get(NS + field) for field in fields) for entry in found]

    archive = zipfile.ZipFile(path) if zipfile.is_zipfile(path) else None
    source = archive.open(archive.namelist()[0]) if archive else str(path)
    metabolites, diseases, genes, pathways = [], {}, {}, {}
    for _, record in etree.iterparse(source, tag=NS + "metabolite"):
        parts = {child.tag: child for child in record}
        row = {tag: parts[tag].text for tag in TEXT_FIELDS & parts.keys()}
        accession, biology = row[NS + "accession"], parts[NS + "biological_properties"]
        for name in ("synonyms", "secondary_accessions"):
            row[name] = [child.text for child in parts[NS + name]]
        row["biospecimens"] = [child.text for child in biology.iter(NS + "biospecimen")]
        row["class"] = entries([parts[NS + "taxonomy"]], "super_class", "class", "sub_class")
        metabolites.append(row)
        for name, omim in entries(parts[NS + "diseases"], "name", "omim_id"):
            diseases[accession, name.casefold()] = omim
        for gene, uniprot in entries(parts[NS + "protein_associations"], "gene_name", "uniprot_id"):
            if gene:
                genes[accession, gene.upper()] = uniprot
        routes = biology.iter(NS + "pathway")
        for smpdb, kegg, name in entries(routes, "smpdb_id", "kegg_map_id", "name"):
            if smpdb or kegg:
                pathways[accession, smpdb or kegg] = name
        record.clear()
        while record.getprevious() is not None:
            del record.getparent()[0]
    return [len(metabolites), len(diseases), len(genes), len(pathways)]


def genes_with_metabolink(path):
    content = read(path, "ctd-genes-full")
    evidence = content.tables["Gene-IMPLICATED_IN-DiseaseTerm"]["direct_evidence"]
    return [content.records, len(evidence.drop_null())]


def genes_with_pandas(path):
    """Only the needed columns, and only the curated rows kept.

    It is spared the rest of the job: counting distinct pairs and ranking the inferred ones.
    """
    import pandas as pd

    with gzip.open(path, "rt") as lines:
        skipped = next(n for n, line in enumerate(lines, 3) if line.startswith("# Fields:"))
        names = next(lines)[2:].split()
    needed = [name for name in names if name not in ("InferenceChemicalName", "OmimIDs")]
    types = dict.fromkeys(needed, str) | {"GeneID": "int64", "InferenceScore": "float64"}
    rows, curated = 0, []
    for chunk in pd.read_csv(
        path, sep="\t", names=names, skiprows=skipped, usecols=needed, dtype=types, chunksize=10**6
    ):
        rows += len(chunk)
        curated.append(chunk[chunk["DirectEvidence"].notna()])
    return [rows, len(pd.concat(curated).drop_duplicates(["GeneSymbol", "DiseaseID"]))]


SIDES = {
    "hmdb": (hmdb_with_metabolink, hmdb_with_lxml),
    "ctd-genes-full": (genes_with_metabolink, genes_with_pandas),
}


def measured(job, path):
    start = time.perf_counter()
    counts = job(path)
    usage = resource.getrusage(resource.RUSAGE_SELF)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return counts, time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak_bytes


def compare(path):
    with path.open("rb") as stored:  # so that both sides find it in the page cache
        while stored.read(1 << 24):
            pass
    results = []
    for job in SIDES[recognise(path)]:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            counts, seconds, cpu, peak = process.submit(measured, job, path).result()
        print(f"  {job.__name__:22} {seconds:6.1f} s  {cpu:6.1f} s of CPU  {peak / 1e9:5.2f} GB")
        results.append((counts, seconds))
    (ours, our_seconds), (theirs, their_seconds) = results
    if ours != theirs:
        sys.exit(f"The counts differ: {ours} against {theirs}")
    print(f"  {their_seconds / our_seconds:.1f} times as fast; both count {ours}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path, help="HMDB XML, or CTD's full TSV, gzipped")
    for file in parser.parse_args().files:
        print(file.name)
        compare(file)
