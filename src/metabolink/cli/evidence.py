"""Commands that give reasons: for one pair, and for a panel of altered metabolites."""

from __future__ import annotations

from typing import Any

import click

from metabolink.cli.common import FILE, complete_models, connected, result_options
from metabolink.cli.output import for_people, show
from metabolink.notes import note

model_option = click.option(
    "--model", shell_complete=complete_models, help="Default: the task's latest run."
)


@click.command()
@click.argument("metabolite")
@click.argument("target")
@model_option
@click.option("--top", default=5, show_default=True, help="How many reasons.")
@result_options
def explain(**options: Any) -> None:
    """Say why a metabolite and a disease, or a measure and a drug, score as they do.

    \b
    Example:
      metabolink explain cortisol "21-hydroxylase deficiency"
      metabolink explain pyruvate metformin --format json
    """
    reasons = connected().explain(**options)
    if not for_people():
        show(reasons)
        return
    pair = ["metabolite", "target", "score", "rank", "known", "model", "basis", "listed_under"]
    show(reasons.head(1), [*pair, "ctd_evidence", "pubmed_ids"])
    click.echo()
    show(reasons, ["contribution", "reason"])
    if reasons["model"][0] == "evidence":
        note("A contribution is what that kind of evidence adds to the log-odds of a typical pair.")
    else:
        note("These paths are context: this model does not say what its score rests on.")
    if queries := [q for query in reasons["cypher"].dropna() for q in query.split("\nUNION\n")]:
        click.echo("\nTo draw the paths, paste this into Neo4j Browser (metabolink browse):\n")
        click.echo("\nUNION\n".join(dict.fromkeys(queries)))


@click.command()
@click.argument("file", type=FILE)
@click.option("--column", help="The column of names or ids. Default: found by its heading.")
@click.option("--where", help="Which rows are altered. The whole table is then the background.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook that has several.")
@click.option("--background", type=FILE, help="Everything that was measured, for the p-values.")
@click.option("--background-sheet", metavar="NAME", help="The same as --sheet, for --background.")
@model_option
@click.option("--top", default=10, show_default=True, help="How many diseases, and drug classes.")
@click.option("--matches", is_flag=True, help="List how each entry is matched, and stop.")
@result_options
def panel(**options: Any) -> None:
    """Rank diseases, and drugs that could confound, for altered metabolites.

    FILE lists names or ids, one a line, or is a results table. For research, not diagnosis.

    \b
    Example:
      metabolink panel altered.txt --background measured.txt
      metabolink panel results.csv --where 'FDR<0.05 and abs(logFC)>1'
    """
    rows = connected().panel(**options)
    columns = ["kind", "rank", "target", "score", "p_value", "fdr", "metabolites"]
    show(rows, list(rows) if options["matches"] else columns)


COMMANDS = [explain, panel]
