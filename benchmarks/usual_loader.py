"""The loader that most projects write: ElementTree and csv, then UNWIND and MERGE.

It leaves out the atlas and mtrees, and builds no search index, all of which is in its favour.
"""

import csv
import gzip
import zipfile
from itertools import islice
from xml.etree import ElementTree

BATCH = 10_000
HMDB = "{http://www.hmdb.ca}"
LABELS = ("Metabolite", "Disease", "DiseaseTerm", "Gene", "GOTerm", "Pathway")


def load(session, folder):
    for label in LABELS:
        session.run(f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.id IS UNIQUE").consume()
    for read in (_hmdb, _medic, _ontology, _annotations, _genes, _processes):
        nodes, links = read(folder)
        for label, rows in nodes.items():
            merge = f"MERGE (n:{label} {{id: row.id}}) SET n += row"
            _write(session, merge, ({"id": one} | more for one, more in rows.items()))
        for (start, kind, end), rows in links.items():
            merge = (
                f"MATCH (a:{start} {{id: row.a}}) MATCH (b:{end} {{id: row.b}}) "
                f"MERGE (a)-[r:{kind}]->(b) SET r += row.more"
            )
            _write(session, merge, ({"a": a, "b": b, "more": m} for (a, b), m in rows.items()))


def _write(session, merge, rows):
    while batch := list(islice(rows, BATCH)):
        session.run(f"UNWIND $rows AS row {merge}", rows=batch).consume()


def _hmdb(folder):
    metabolites, diseases, genes, pathways = {}, {}, {}, {}
    to_disease, to_gene, to_pathway = {}, {}, {}
    archive = zipfile.ZipFile(folder / "hmdb_metabolites.zip")
    for _, record in ElementTree.iterparse(archive.open(archive.namelist()[0])):
        if record.tag != f"{HMDB}metabolite":
            continue
        one = record.findtext(f"{HMDB}accession")
        fields = ("name", "chemical_formula", "smiles", "inchikey", "cas_registry_number")
        metabolites[one] = {field: record.findtext(HMDB + field) for field in fields}
        metabolites[one]["synonyms"] = [s.text for s in record.iter(f"{HMDB}synonym")]
        for disease in record.iter(f"{HMDB}disease"):
            name = disease.findtext(f"{HMDB}name")
            diseases[name.casefold()] = {"name": name, "omim": disease.findtext(f"{HMDB}omim_id")}
            to_disease[one, name.casefold()] = {"source": "hmdb"}
        for protein in record.iter(f"{HMDB}protein"):
            if symbol := protein.findtext(f"{HMDB}gene_name"):
                genes[symbol.upper()] = {"name": symbol}
                to_gene[one, symbol.upper()] = {}
        for pathway in record.iter(f"{HMDB}pathway"):
            if number := pathway.findtext(f"{HMDB}smpdb_id"):
                pathways[number] = {"name": pathway.findtext(f"{HMDB}name")}
                to_pathway[one, number] = {}
        record.clear()
    return {"Metabolite": metabolites, "Disease": diseases, "Gene": genes, "Pathway": pathways}, {
        ("Metabolite", "ASSOCIATED_WITH", "Disease"): to_disease,
        ("Metabolite", "INTERACTS_WITH", "Gene"): to_gene,
        ("Metabolite", "IN_PATHWAY", "Pathway"): to_pathway,
    }


def _rows(path, comment="#", delimiter="\t"):
    quoting = csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL
    with gzip.open(path, "rt") as file:
        lines = (line for line in file if not line.startswith(comment))
        yield from csv.reader(lines, delimiter=delimiter, quoting=quoting)


def _medic(folder):
    terms, parents = {}, {}
    for row in _rows(folder / "CTD_diseases.tsv.gz"):
        terms[row[1]] = {"name": row[0], "definition": row[3], "synonyms": row[7].split("|")}
        parents.update({(row[1], parent): {} for parent in row[4].split("|") if parent})
    return {"DiseaseTerm": terms}, {("DiseaseTerm", "IS_A", "DiseaseTerm"): parents}


def _ontology(folder):
    terms, parents = {}, {}
    with gzip.open(folder / "go-basic.obo.gz", "rt") as file:
        for line in file:
            key, _, value = line.strip().partition(": ")
            if key == "[Typedef]":
                break
            if key == "id":
                term = value
                terms[term] = {}
            elif key in ("name", "namespace"):
                terms[term][key] = value
            elif key == "is_a":
                parents[term, value.split()[0]] = {}
    return {"GOTerm": terms}, {("GOTerm", "IS_A", "GOTerm"): parents}


def _annotations(folder):
    genes, links = {}, {}
    for row in _rows(folder / "goa_human.gaf.gz", "!"):
        if "NOT" not in row[3]:
            genes[row[2].upper()] = {"name": row[2], "uniprot_id": row[1]}
            links[row[2].upper(), row[4]] = {}
    return {"Gene": genes}, {("Gene", "ANNOTATED_WITH", "GOTerm"): links}


def _genes(folder):
    genes, links = {}, {}
    for row in _rows(folder / "CTD_curated_genes_diseases.csv.gz", delimiter=","):
        genes[row[0].upper()] = {"ncbi_id": row[1]}
        links[row[0].upper(), row[3]] = {"evidence": row[4], "pubmed_ids": row[6].split("|")}
    return {"Gene": genes}, {("Gene", "IMPLICATED_IN", "DiseaseTerm"): links}


def _processes(folder):
    path = folder / "CTD_Phenotype-Disease_biological_process_associations.tsv.gz"
    links = {(row[1], row[3]): {} for row in _rows(path)}
    return {}, {("GOTerm", "INVOLVED_IN", "DiseaseTerm"): links}
