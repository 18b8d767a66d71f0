"""The command that ranks diseases for a sample, a list or a study."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import click

from metabolink.cli.common import (
    FILE,
    biospecimen_option,
    complete_models,
    connected,
    result_options,
    values_option,
)
from metabolink.cli.output import for_people, show, show_paragraph

if TYPE_CHECKING:
    import pandas as pd

SHOWN_P = 0.05  # a pathway or drug class with a larger p-value is left to other formats
_LISTS = {
    "genes": "Genes",
    "metabolites": "For",
    "against": "Against",
    "measure_next": "Measure next",
}


@click.command()
@click.argument("file", type=FILE)
@click.option("--sample", multiple=True, metavar="NAME|all", help="Which samples to rank.")
@values_option
@click.option("--groups", metavar="COLUMN|FILE", help="Where each sample's group is.")
@click.option("--control", metavar="GROUP", help="The group that samples are scaled against.")
@click.option("--case", metavar="GROUP", help="The group to compare with the controls.")
@click.option("--where", help="Which rows of a table of results are altered.")
@click.option("--effect", metavar="COLUMN", help="A signed value for each row, such as log2FC.")
@click.option("--background", type=FILE, help="For a list, everything that was measured.")
@biospecimen_option
@click.option("--disease", help="Compare the findings with this disease, and rank nothing.")
@click.option("--diagnoses", type=FILE, help="Say how well these known diagnoses are found.")
@click.option("--matches", is_flag=True, help="List how each entry is matched, and stop.")
@click.option("--report", type=FILE, metavar="FILE.html", help="Write one page, with plots.")
@click.option("--replace", is_flag=True, help="Allow the report to overwrite a file of your own.")
@click.option("--top", default=10, show_default=True, help="How many rows of each kind.")
@click.option("--column", help="The column of names or ids. Default: found by its heading.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook that has several.")
@click.option("--background-sheet", metavar="NAME", help="The same, for --background.")
@click.option("--model", shell_complete=complete_models, help="Whose predicted links count.")
@result_options
def panel(**options: Any) -> None:
    """Rank diseases for a sample, a list of altered metabolites or a study.

    FILE is a list, a table of results or of samples, or a vendor's workbook. For research, not
    diagnosis.

    \b
    Example:
      metabolink panel zscores.csv --values z --sample P17 --report P17.html
      metabolink panel plate.xlsx --groups Group --control healthy --sample all
      metabolink panel results.csv --effect logFC --where 'FDR<0.05' --disease gout
      metabolink panel altered.txt --background measured.txt
    """
    options["sample"] = options["sample"] or None
    rows = connected().panel(**options)
    rows.attrs.clear()  # pandas would copy the plots' data for every slice
    if not for_people() or rows.empty:
        show(rows)
    elif options["matches"]:
        ids = rows["metabolite_id"].str.replace(r";.*", ";...", regex=True)
        show(rows.assign(metabolite_id=ids), [c for c in rows if c != "measure_id"])
    elif options["disease"] is not None:
        _show_verdicts(rows, options["top"])
    elif options["diagnoses"] is not None:
        show(rows, ["sample", "diagnosis", "rank", "fdr", "ranked_first"])
    elif rows["sample"].nunique() > 1:
        diseases = rows[rows["kind"] == "disease"]
        listed = diseases if len(diseases) else rows
        first_two = listed["metabolites"].str.split("; ").str[:2].str.join("; ")
        show(listed.assign(strongest=first_two), ["sample", "rank", "target", "fdr", "strongest"])
    else:
        _show_ranking(rows)


def _show_ranking(rows: pd.DataFrame) -> None:
    """A paragraph for each disease, since its three lists side by side fit no terminal."""
    diseases = rows[rows["kind"] == "disease"].astype(dict.fromkeys(_LISTS, "string"))
    for row in diseases.fillna(dict.fromkeys(_LISTS, "")).itertuples():
        rate = "" if math.isnan(row.fdr) else f", FDR {row.fdr:.2g}"
        show_paragraph(f"{row.rank:>2}. ", f"{row.target} (score {row.score:.1f}{rate})")
        for column, label in _LISTS.items():
            if text := getattr(row, column):
                show_paragraph(f"    {label + ':':14}", text)
    for kind in ("pathway", "drug"):
        own = rows[(rows["kind"] == kind) & ~(rows["p_value"] > SHOWN_P)]
        if len(own):
            click.echo()
            show(own.rename(columns={"target": kind}), ["rank", kind, "fdr", "metabolites"])


def _show_verdicts(rows: pd.DataFrame, top: int) -> None:
    listed = rows[rows["verdict"] != "unchanged"]
    shown = listed.groupby([c for c in ("sample", "verdict") if c in rows], sort=False).head(top)
    show(shown, ["sample", "verdict", "metabolite", "effect", "expected", "score", "reason"])
    if len(shown) < len(rows):
        click.echo(f"\n{len(shown):,} of {len(rows):,} rows. For all: --format csv, or --report")


COMMANDS = [panel]
