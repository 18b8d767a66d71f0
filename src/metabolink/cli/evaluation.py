"""Commands that compare and tune models."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from metabolink.cli.common import (
    FILE,
    Command,
    complete_models,
    connected,
    key_values,
    result_options,
    task_argument,
)
from metabolink.cli.messages import on_this_db
from metabolink.cli.output import for_people, show

if TYPE_CHECKING:
    import pandas as pd


def _pairs_option(*names: str, metavar: str, text: str) -> Callable[[Command], Command]:
    return click.option(*names, multiple=True, metavar=metavar, callback=key_values, help=text)


def _model_option(default: str) -> Callable[[Command], Command]:
    text = f"Repeatable, or `all`. Default: {default}."
    return click.option(
        "--model",
        multiple=True,
        type=str.lower,
        metavar="NAME",
        shell_complete=complete_models,
        help=text,
    )


def _protocol_options(command: Command) -> Command:
    options = [
        click.option("--links", multiple=True, metavar="NAME", help="Use these. Default: all."),
        click.option(
            "--exclude", multiple=True, metavar="TARGET", help="Leave out a disease or drug."
        ),
        _pairs_option(
            "--set", "settings", metavar="KEY=VALUE", text="A setting of each model that has it."
        ),
        click.option(
            "--split",
            type=click.Choice(["pairs", "diseases", "metabolites", "drugs"], case_sensitive=False),
            default="pairs",
            show_default=True,
            help="What to hide.",
        ),
        click.option("--test-links", metavar="NAME", help="Test on these links, without folds."),
        click.option("--folds", default=5, show_default=True),
        click.option("--repeats", default=1, show_default=True),
        click.option("--seed", default=0, show_default=True),
        click.option("--jobs", type=int, help="Processes. Default: one a core, at most 8."),
        click.option("--dask", metavar="ADDRESS", help="Run on this Dask scheduler's cluster."),
        click.option("--report", type=FILE, metavar="FILE.html", help="Write tables and figures."),
        click.option("--replace", is_flag=True, help="Allow it to overwrite files of your own."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@task_argument
@_model_option("evidence")
@_protocol_options
@click.option("--save-folds", type=FILE, metavar="FOLDER", help="Write the folds for other tools.")
@click.option("--scores", type=FILE, metavar="FOLDER", help="Assess scores on saved folds.")
@result_options
def evaluate(**options: Any) -> None:
    """Cross-validate models on the same folds. Nothing is written to the graph.

    \b
    Example:
      metabolink evaluate disease --model lmflnc --model wknn --report report.html
    """
    _show_figures(connected().evaluate(**options))


@click.command()
@task_argument
@_model_option("lmflnc for diseases, ilmf for drugs")
@_pairs_option("--grid", metavar="KEY=V1,V2", text="Values to try. Default: the papers' grids.")
@click.option(
    "--metric",
    type=click.Choice(["auc", "aupr", "f1", "hits_at_10", "mrr"], case_sensitive=False),
    default="aupr",
    show_default=True,
    help="What to choose by.",
)
@_protocol_options
@result_options
def tune(**options: Any) -> None:
    """Choose a model's settings, and test the choice on links that had no part in it.

    \b
    Example:
      metabolink tune disease --model lmflnc --grid l2=1,4 --grid graph=2,8
    """
    table = connected().tune(**options)
    _show_figures(table)
    if for_people():
        click.echo("\nTo train with the best setting:")
        for command in table["command"].unique():
            click.echo(f"  {on_this_db(command)}")


def _show_figures(table: pd.DataFrame) -> None:
    """People get each mean and its spread in one cell."""
    if for_people():
        table = table.drop(columns="command", errors="ignore")
        table = table.drop(
            columns=[
                c for c in table if "direction" in c and table[c.removesuffix("_sd")].isna().all()
            ]
        )
        for name in [column for column in table if f"{column}_sd" in table]:
            table[name] = [
                f"{mean:.3f} ±{spread:.3f}" if spread >= 0 else f"{mean:.3f}" * (mean >= 0)
                for mean, spread in zip(table[name], table.pop(f"{name}_sd"), strict=True)
            ]
    show(table)


COMMANDS = [evaluate, tune]
