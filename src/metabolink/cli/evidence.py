"""The command that gives the reasons for one pair."""

from __future__ import annotations

from typing import Any

import click

from metabolink.cli.common import complete_models, connected, result_options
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
    pair = ["metabolite", "target", "direction", "score", "rank", "known", "model", "basis"]
    show(reasons.head(1), [*pair, "listed_under", "ctd_evidence", "pubmed_ids"])
    click.echo()
    show(reasons, ["contribution", "reason"])
    if reasons["model"][0] == "evidence":
        note("A contribution is what that kind of evidence adds to the log-odds of a typical pair.")
    else:
        note("These paths are context: this model does not say what its score rests on.")
    if queries := [q for query in reasons["cypher"].dropna() for q in query.split("\nUNION\n")]:
        click.echo("\nTo draw the paths, paste this into Neo4j Browser (metabolink browse):\n")
        click.echo("\nUNION\n".join(dict.fromkeys(queries)))


COMMANDS = [explain]
