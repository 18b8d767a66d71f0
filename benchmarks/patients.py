"""How `panel` ranks real patients, beside dIEM's rule, and what it makes of noise.

    python benchmarks/patients.py ZSCORES DIAGNOSES SOURCES --db NAME [--only PART ...]

ZSCORES has a row for each metabolite and a column for each sample. DIAGNOSES has the columns
sample, diagnosis and genes. SOURCES is a folder with dIEM's library and HPO's gene table.

A ranking is right at the first disease to whose OMIM entry HPO gives one of the sample's genes.
Only disease rows count, and a tie takes its worst rank. The part `lab` loads a table named
`benchmark-lab` into the database, and forgets it again.
"""

import argparse
import dataclasses
import io
import itertools
import subprocess
import sys
import tempfile
import time
from functools import cached_property
from pathlib import Path
from unittest import mock

import diem_rule
import numpy as np
import pandas as pd

import metabolink
from metabolink.graphml.panel import markers, scoring
from metabolink.questions.panel.answer import Question, answer, prepare
from metabolink.questions.panel.facts import Facts
from metabolink.questions.panel.matching import Panel
from metabolink.questions.panel.options import Reading
from metabolink.questions.panel.ranking import Ranker

DEPTH = 30  # rows asked for; enough to see every tie that reaches into the top ten
SHUFFLES = 1000
FOLDS = 4
LISTS = {
    "PAH": ["phenylalanine", "phenylpyruvate", "phenyllactate"],
    "BCKDHA": ["leucine", "isoleucine", "valine", "alloisoleucine"],
    "ACADM": ["octanoylcarnitine", "hexanoylglycine", "suberylglycine", "decanoylcarnitine"],
    "GCDH": ["glutaric acid", "3-hydroxyglutaric acid", "glutarylcarnitine"],
    "OTC": ["ammonia", "glutamine", "orotic acid", "citrulline", "uracil"],
}
# The settings that moved the patients' ranks most, each with the values that were tried.
OF_MARKERS = {"TREATMENT": (0.0, 0.5, 0.7), "PER_TENFOLD_INCIDENCE": (0.0, 0.3, 0.6)}
OF_SCORING = {"GAIN": (4.5, 7.0), "RANK_POWER": (0.0, 0.25, 0.4), "MOST_AGAINST": (1.0, 3.0)}


class Benchmark:
    def __init__(self, options, folder):
        self.options, self.folder = options, Path(folder)
        self.diagnoses = pd.read_csv(options.diagnoses).set_index("sample")
        self.patients = self.diagnoses.dropna(subset="genes")
        self.table = pd.read_csv(options.zscores, dtype={"PUBCHEM": str})
        self.samples = [name for name in self.table if name in self.diagnoses.index]
        self.random = np.random.default_rng(0)

    @cached_property
    def genes_by_omim(self):
        [path] = self.options.sources.glob("genes_to_phenotype.txt*")
        rows = pd.read_csv(path, sep="\t")
        return rows.groupby(rows["disease_id"].str.removeprefix("OMIM:"))["gene_symbol"].agg(set)

    def run(self, *words):
        command = [sys.executable, "-m", "metabolink", "--db", self.options.db, *map(str, words)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    def panel(self, table, *words):
        if isinstance(table, pd.DataFrame):
            table.to_csv(self.folder / "table.csv", index=False)
            table = self.folder / "table.csv"
        printed = self.run("panel", table, *words, "--format", "csv")
        rows = pd.read_csv(io.StringIO(printed), dtype={"omim_id": str})
        return rows[rows["kind"] == "disease"] if "kind" in rows else rows

    def rank(self, rows, genes):
        right = [bool(self.genes_by_omim.get(omim, set()) & set(genes)) for omim in rows["omim_id"]]
        return (rows["score"] >= rows["score"][right].max()).sum() if any(right) else np.inf

    def ranks(self, rows):
        by_sample = dict(list(rows.groupby("sample")))
        return pd.Series(
            {
                sample: self.rank(by_sample.get(sample, rows[:0]), genes.split())
                for sample, genes in self.patients["genes"].items()
            }
        )

    def all_samples(self, table):
        return self.panel(table, "--sample", "all", "--values", "z", "--top", DEPTH)

    def ranking(self):
        rows = self.all_samples(self.options.zscores)
        show("panel", self.ranks(rows))
        passing = self.diagnoses.index.isin(rows["sample"][rows["fdr"] <= 0.05])
        for name, group in (("diagnosed", True), ("other", False)):
            own = passing[self.diagnoses["genes"].notna() == group]
            print(f"A finding in {own.sum()} of {len(own)} {name} samples ({own.mean():.2f})")

    def diem(self):
        """It is given the same matching of names as `panel` has."""
        [path] = self.options.sources.glob("Expected_version*.csv")
        library = diem_rule.read_library(path)
        codes = library[["HMDB.code", "Metabolite"]].drop_duplicates("HMDB.code")
        measured, wanted = (
            [set(ids.split(";")) - {""} for ids in matched["metabolite_id"].fillna("")]
            for matched in (
                self.panel(self.options.zscores, "--matches"),
                self.panel(codes.set_axis(["HMDB", "name"], axis=1), "--matches"),
            )
        )
        named = [row for row, ids in enumerate(measured) if ids]
        row_of = {
            code: n
            for code, ids in zip(codes["HMDB.code"], wanted, strict=True)
            for n, row in enumerate(named)
            if ids & measured[row]
        }
        scores = diem_rule.scores(library, self.table[self.samples].iloc[named], row_of)
        genes = diem_rule.genes_of(library, self.genes_by_omim)
        ranks = {}
        for sample, own in self.patients["genes"].items():
            right = [bool(genes[disease] & set(own.split())) for disease in scores.index]
            ranks[sample] = (scores[sample] >= scores[sample][right].max()).sum() or np.inf
        show("dIEM's rule", pd.Series(ranks))

    def lab(self):
        fold = pd.Series(self.random.permutation(len(self.samples)) % FOLDS, self.samples)
        rows = []
        for held_out in range(FOLDS):
            taught = self.diagnoses.loc[fold.index[fold != held_out]]
            taught.to_csv(path := self.folder / "diagnoses.csv")
            options = ("--diagnoses", path, "--values", "z", "--name", "benchmark-lab")
            self.run("ingest", self.options.zscores, *options)
            try:
                rows.append(self.all_samples(self.table.drop(columns=taught.index)))
            finally:
                self.run("forget", "benchmark-lab")
        show("panel, with the lab's samples", self.ranks(pd.concat(rows)))

    def held_out(self):
        """Each diagnosis is ranked with the settings that suit the other diagnoses best."""
        reading = Reading(values="z", sample=list(self.patients.index))
        with metabolink.connect(self.options.db) as kg:
            facts = Facts.of(kg.workspace)
            prepared = prepare(facts, Question(self.options.zscores, reading))
            knowledge = facts.knowledge
        panel, ranks = Panel(prepared.findings, prepared.matches), []
        for _ in settings(markers, OF_MARKERS):
            known = dataclasses.replace(knowledge).expectations("blood", is_study=False)
            for _ in settings(scoring, OF_SCORING):
                ranker, rows = Ranker(knowledge, known, panel), []
                for n, sample in enumerate(self.patients.index):
                    scored = ranker.score(n, with_p_values=False)
                    best = (ranker.summary(scored, place) for place in scored.order[:DEPTH])
                    rows += [row | {"sample": sample} for row in best]
                ranks.append(self.ranks(pd.DataFrame(rows)))
        ranks, diagnosis = pd.concat(ranks, axis=1), self.patients["diagnosis"]
        merits = (1 / ranks).groupby(diagnosis).mean()
        chosen = {name: merits.drop(name).mean().idxmax() for name in merits.index}
        held = pd.Series({s: ranks.at[s, chosen[name]] for s, name in diagnosis.items()})
        show("panel, each diagnosis left out", held)

    def noise(self):
        values = self.table[self.samples].to_numpy()
        shuffled = {
            f"shuffle {n}": self.random.permutation(values[:, n % len(self.samples)])
            for n in range(SHUFFLES)
        }
        table = pd.concat([self.table.drop(columns=self.samples), pd.DataFrame(shuffled)], axis=1)
        show_noise("samples", self.panel(table, "--sample", "all", "--values", "z", "--top", 1))

    def study_noise(self):
        """The study is read once, and its shuffles are answered together, in this process."""
        if not self.options.study:
            return
        path, effect, where = self.options.study
        with metabolink.connect(self.options.db) as kg:
            facts = Facts.of(kg.workspace)
            for name, column in (("with signs", effect), ("without", None)):
                question = Question(Path(path), Reading(where=where, effect=column), top=1)
                prepared = prepare(facts, question)
                found = prepared.findings
                rows = np.array([self.random.permutation(len(found.z)) for _ in range(SHUFFLES)]).T
                found.z, found.altered = found.z[rows, 0], found.altered[rows, 0]
                found.effect = found.effect[rows, 0] if column else None
                found.samples = list(map(str, range(SHUFFLES)))
                firsts = pd.DataFrame(answer(facts, question, prepared).rows)
                show_noise(f"a study, {name}", firsts[firsts["kind"] == "disease"])

    def lists(self):
        for gene, names in LISTS.items():
            rows = self.panel(pd.DataFrame({"name": names}), "--top", DEPTH)
            print(f"{', '.join(names)}: {gene} at rank {self.rank(rows, [gene])}")

    def speed(self):
        """The patients' own values, since samples with findings take the longest."""
        table = self.table.iloc[:1000]
        drawn = table[self.random.choice(self.samples, 1000)].set_axis(range(1000), axis=1)
        table = pd.concat([table.drop(columns=self.samples), drawn.add_prefix("S")], axis=1)
        table.to_csv(path := self.folder / "large.csv", index=False)
        self.run("status")
        started = time.perf_counter()
        self.run("panel", path, "--sample", "all", "--values", "z", "--format", "csv")
        print(f"1,000 samples of 1,000 metabolites: {time.perf_counter() - started:.1f} s")


def settings(module, grid):
    """Gives the module each combination of values in turn."""
    for values in itertools.product(*grid.values()):
        with mock.patch.multiple(module, **dict(zip(grid, values, strict=True))):
            yield


def show(name, ranks):
    shares = "  ".join(f"{(ranks <= place).mean():.2f}" for place in (1, 3, 10))
    print(f"{name:32}{shares}  (first, top three, top ten of {len(ranks)})", flush=True)


def show_noise(name, firsts):
    commonest = firsts["target"].value_counts()
    print(
        f"Shuffles of {name}: a finding in {(firsts['fdr'] <= 0.05).sum() / SHUFFLES:.1%}; "
        f"most often first, in {commonest.iloc[0] / SHUFFLES:.1%}: {commonest.index[0]}",
        flush=True,
    )


def main():
    parts = ["ranking", "diem", "lab", "held_out", "noise", "study_noise", "lists", "speed"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("zscores", "diagnoses", "sources"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--db", default="default")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument(
        "--study", nargs=3, metavar=("RESULTS", "EFFECT", "WHERE"), help="for study_noise"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(options, folder)
        for part in options.only:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
