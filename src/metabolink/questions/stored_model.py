"""A run's fitted model: the stored one if it still fits this version, or else a new fit."""

from __future__ import annotations

from contextlib import suppress

from metabolink.errors import DatabaseError, NotReadyError
from metabolink.graphml.models.base import Model
from metabolink.graphml.serialization import load_model
from metabolink.notes import note
from metabolink.progress import announce
from metabolink.questions.workspace import Workspace
from metabolink.store.runs import Run


def fitted_model(workspace: Workspace, run: Run) -> Model:
    """The model, for fresh scores. A run whose sources have changed gives none."""
    run.require_current(workspace.graph)
    return workspace.cached(("model", run.id), lambda: _load(workspace, run))


def _load(workspace: Workspace, run: Run) -> Model:
    if stored := run.stored_model(workspace.graph):
        with suppress(NotReadyError):
            return load_model(stored)
    return _refit(workspace, run)


def _refit(workspace: Workspace, run: Run) -> Model:
    """The run's predicted links are replaced too, so that they agree with its fresh scores."""
    from metabolink.questions.train import fit_again, store

    announce(f"The stored {run.model} model does not suit this metabolink, and is fitted again.")
    fit = fit_again(workspace, run)
    try:
        store(workspace.graph, fit, in_place_of=run)
    except DatabaseError as error:
        note(
            f"The new fit is not stored, so its scores may differ from the stored links. "
            f"{str(error).splitlines()[0]}\nWith the right to write, run: {run.training_call}"
        )
    return fit.model
