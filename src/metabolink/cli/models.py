"""Commands that train a model and ask it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from metabolink.cli.common import (
    FILE,
    complete_models,
    connected,
    key_values,
    result_options,
    task_argument,
)
from metabolink.cli.output import for_people, show

if TYPE_CHECKING:
    import pandas as pd


@click.command()
@task_argument
@click.option("--model", shell_complete=complete_models, help="Default: evidence.")
@click.option("--links", multiple=True, metavar="NAME", help="Train on these links. Default: all.")
@click.option("--exclude", multiple=True, metavar="TARGET", help="Leave out a disease or drug.")
@click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", callback=key_values, help="A setting."
)
@click.option("--top", default=50, show_default=True, help="Links to store for each target.")
@click.option("--seed", default=0, show_default=True)
@result_options
def train(**options: Any) -> None:
    """Fit a model and write its predictions to the graph.

    \b
    Example:
      metabolink train
      metabolink train disease --model lmflnc --set rank=30
    """
    show(connected().train(**options))


@click.command()
@click.option("--disease", help="Any disease: a name, a synonym or an id.")
@click.option("--gene", metavar="SYMBOL", help="A defect of this enzyme or transporter.")
@click.option("--drug", help="A drug class.")
@click.option("--metabolite", help="Any HMDB metabolite: a name or an id.")
@click.option("--measure", help="An NMR measure, to ask about drugs.")
@click.option("--smiles", help="A compound that HMDB lacks.")
@click.option(
    "--similar-to", type=FILE, help="A new drug's or measure's similarities to known ones."
)
@click.option("--top", type=int, help="How many new links. Default: 10, or 5 for a metabolite.")
@click.option("--known", is_flag=True, help="List the known links too.")
@click.option("--model", shell_complete=complete_models, help="Default: the task's latest run.")
@click.option(
    "--candidates",
    type=click.Choice(["linked", "all"]),
    default="linked",
    help="`all` adds the metabolites without a link or a reaction, ranked apart.",
)
@click.option("--biospecimen", help="Keep what HMDB lists for blood, urine and so on.")
@result_options
def predict(**options: Any) -> None:
    """List new links, best first. With no name, the best overall.

    \b
    Example:
      metabolink predict --disease "21-hydroxylase deficiency"
      metabolink predict --gene PAH
      metabolink predict --drug metformin --format csv
    """
    rows = connected().predict(**options, merge_near_copies=for_people())
    show_predictions(rows, {option for option, value in options.items() if value})


def show_predictions(rows: pd.DataFrame, asked: set[str]) -> None:
    """People are spared the columns that only repeat what they asked."""
    columns = [
        "rank",
        "metabolite",
        "metabolite_id",
        "target",
        "direction",
        "score",
        "known",
        "basis",
    ]
    columns += ["reason", "listed_under", "ctd_evidence", "pubmed_ids"]
    if asked & {"disease", "gene", "drug"} and rows["target"].nunique() == 1:
        columns.remove("target")
    elif asked & {"metabolite", "measure", "smiles"}:
        columns = [c for c in columns if c not in ("metabolite", "metabolite_id", "rank")]
    if not rows["known"].any():
        columns.remove("known")
    if (rows["basis"] == "links").all():
        columns.remove("basis")
    show(rows, columns)


COMMANDS = [train, predict]
