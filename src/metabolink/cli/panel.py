"""The command that ranks diseases for a sample, a list or a study."""

from __future__ import annotations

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
from metabolink.cli.output import for_people, show

if TYPE_CHECKING:
    import pandas as pd

SETS_SHOWN = 3  # pathways, and drug classes, of those that do not beat chance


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
        show(diseases, ["sample", "rank", "target", "score", "fdr", "metabolites"])
    else:
        _show_ranking(rows)


def _show_ranking(rows: pd.DataFrame) -> None:
    """A disease's three lists go in one cell, since side by side they fit no terminal."""
    for n, (kind, own) in enumerate(rows.groupby("kind", sort=False)):
        if kind == "disease":
            reasons = own["metabolites"] + (". Against: " + own["against"].astype("string")).fillna(
                ""
            )
            reasons += (". Measure next: " + own["measure_next"].astype("string")).fillna("")
            own = own.assign(metabolites=reasons)
        else:
            own = own[(own["rank"] <= SETS_SHOWN) | (own["fdr"] <= 0.05)]
        if n:
            click.echo()
        show(own.rename(columns={"target": kind}), ["rank", kind, "score", "fdr", "metabolites"])


def _show_verdicts(rows: pd.DataFrame, top: int) -> None:
    listed = rows[rows["verdict"] != "unchanged"]
    shown = listed.groupby([c for c in ("sample", "verdict") if c in rows], sort=False).head(top)
    show(shown, ["sample", "verdict", "metabolite", "effect", "expected", "score", "reason"])
    if len(shown) < len(rows):
        click.echo(f"\n{len(shown):,} of {len(rows):,} rows. For all: --format csv, or --report")


COMMANDS = [panel]
