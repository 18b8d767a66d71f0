"""The rule by which dIEM ranks diseases (Haijes et al. 2020), without its ratios.

A sample's positive z-scores are ranked from the top and its negative ones from the bottom. A
disease scores the sum of weight * z / (0.9 * rank) over its markers, each counted once by its
largest weight. It scores 0 if an indispensable marker has not moved far enough.
"""

import re

import numpy as np
import pandas as pd

RISEN, FALLEN = 1.6, -1.2


def read_library(path):
    """One row for each disease and marker."""
    rows = pd.read_csv(path, sep=";", encoding="latin-1", dtype={"OMIM": str})
    rows = rows[rows["HMDB.code"].str.fullmatch(r"HMDB\d+", na=False)]
    rows["needed"] = rows["Dispensability"] == "Indispensable"
    rows["needed"] = rows.groupby(["Disease", "HMDB.code"])["needed"].transform("any")
    rows = rows.sort_values("Absolute_Weight", ascending=False, kind="stable")
    return rows.drop_duplicates(["Disease", "HMDB.code"])


def genes_of(library, genes_by_omim):
    """Each disease's genes: those that the library names, and those of its OMIM entries."""
    first = library.drop_duplicates("Disease").fillna({"Gene": "", "OMIM": ""})
    return {
        disease: set(re.findall(r"[\w-]+", genes)).union(
            *(genes_by_omim.get(omim, ()) for omim in re.findall(r"\d{6}", omims))
        )
        for disease, genes, omims in first[["Disease", "Gene", "OMIM"]].to_numpy()
    }


def scores(library, z, row_of):
    """Diseases x samples. `row_of` gives the row of `z` for each HMDB code that was measured."""
    ranks = np.where(z > 0, z.rank(ascending=False), z.rank())
    values = np.nan_to_num(z.to_numpy() / (0.9 * ranks))
    result = pd.DataFrame(0.0, library["Disease"].unique(), z.columns)
    vetoed = result > 0
    columns = ["Disease", "HMDB.code", "Total_Weight", "needed"]
    for disease, code, weight, needed in library[columns].to_numpy():
        if code in row_of:
            result.loc[disease] += weight * values[row_of[code]]
            if needed:
                own = z.iloc[row_of[code]]
                vetoed.loc[disease] |= own <= RISEN if weight > 0 else own >= FALLEN
    return result.mask(vetoed, 0)
