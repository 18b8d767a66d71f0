"""Measures how names resolve in a loaded database: platforms' compounds, drugs, diseases.

python benchmarks/name_matching.py DATABASE PLATFORM_NAMES.tsv

The table has the columns platform, name and hmdb_ids, with ids joined by ";". A checksum of each
name puts it in the half that the rules were developed on, or in the half that was held out.
"""

import hashlib
import random
import re
import sys
import time
from collections import Counter
from pathlib import Path

import pandas as pd

import metabolink
from metabolink.errors import NameNotResolvedError
from metabolink.questions.finder import Finder

NAMES_TIMED = 10_000


def half(name):
    return "held out" if hashlib.sha256(name.lower().encode()).digest()[0] % 2 else "development"


def outcomes(resolver, table):
    """Each platform's names are one list, and their ids are not shown to the resolver."""
    loaded = set(resolver.entities["id"].to_pylist())
    for platform, rows in table.groupby("platform"):
        analytes = resolver.identify([[name] for name in rows["name"]])
        for name, ids, analyte in zip(rows["name"], rows["hmdb_ids"], analytes, strict=True):
            listed = set(ids.split(";"))
            is_right = not listed.isdisjoint(analyte.ids)
            yield {
                "platform": platform,
                "half": half(name),
                "loaded": not listed.isdisjoint(loaded),
                "right": is_right,
                "other compound": bool(analyte.ids) and not is_right,
            }


def platforms(resolver, table):
    rows = pd.DataFrame(outcomes(resolver, table))
    parts = [rows, rows.assign(half="all"), rows[rows["loaded"]].assign(half="all, id loaded")]
    groups = pd.concat(parts).groupby(["platform", "half"])
    print(groups[["right", "other compound"]].mean().round(3).assign(names=groups.size()))


def drugs(resolver):
    table = pd.read_csv(Path(__file__).with_name("drug_names.tsv"), sep="\t", comment="#")
    right = wrong = 0
    for typed, expected in zip(table["typed"], table["class"], strict=True):
        found = resolver.match(typed).stands_for
        is_right = bool(found) and expected != "-" and expected in found[0].name
        right, wrong = right + is_right, wrong + (bool(found) and not is_right)
    in_atlas = (table["class"] != "-").sum()
    print(f"Drugs: {right} of {in_atlas} reach their class; {wrong} of {len(table)} another.")


def diseases(finder):
    table = pd.read_csv(Path(__file__).with_name("disease_names.tsv"), sep="\t", comment="#")
    counts = Counter()
    for typed, pattern in zip(table["typed"], table["disease"], strict=True):
        try:
            found = finder.disease_or_term(typed)
        except NameNotResolvedError:
            counts["are asked about or not found"] += 1
            continue
        is_right = all(re.search(pattern, one.name, re.IGNORECASE) for one in found)
        counts["reach their disease" if is_right else "reach another"] += 1
    print(f"Diseases: {', '.join(f'{count} {what}' for what, count in counts.items())}.")


def speed(resolver, table):
    """The platforms' names, and HMDB's with two letters swapped, which mostly need suggestions."""
    chance, names = random.Random(0), set(table["name"])
    known = resolver.entities["name"].to_pylist()
    plain = [name for name in known if ":" not in name]
    while len(names) < NAMES_TIMED:
        name = chance.choice(plain if len(names) % 4 else known)
        at = chance.randrange(len(name) - 1)
        names.add(name[:at] + name[at + 1] + name[at] + name[at + 2 :])
    start = time.process_time()
    missed = [one.match for one in resolver.identify([[name] for name in names]) if not one.ids]
    helped = sum("Did you mean" in resolver.problem(match) for match in missed)
    seconds = time.process_time() - start
    print(
        f"{len(names):,} names: {seconds:.1f} s of CPU; {len(missed):,} missed, {helped:,} helped."
    )


if __name__ == "__main__":
    names_table = pd.read_csv(sys.argv[2], sep="\t", keep_default_na=False)
    with metabolink.connect(sys.argv[1]) as kg:
        speed(Finder(kg.graph).metabolites, names_table)
        finder = Finder(kg.graph)
        platforms(finder.metabolites, names_table)
        drugs(finder.drugs)
        diseases(finder)
