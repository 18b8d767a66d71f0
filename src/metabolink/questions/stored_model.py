"""A run's fitted model: the stored one if it still fits this version, or else a new fit."""

from __future__ import annotations

from contextlib import suppress

from metabolink.errors import DatabaseError, NotReadyError
from metabolink.graph import blobs
from metabolink.graph.connection import Graph
from metabolink.graphml.models.base import Model
from metabolink.graphml.serialization import load_model
from metabolink.progress import announce
from metabolink.store.runs import Run

# The latest refit of each task that could not be stored, with the id of its run.
_in_memory: dict[str, tuple[str, Model]] = {}


def fitted_model(graph: Graph, run: Run) -> Model:
    if not run.outdated and _is_stored(graph, run):
        with suppress(NotReadyError):
            return load_model(blobs.get(graph, run.blob))
    run_id, model = _in_memory.get(run.task, (None, None))
    return model if model and run_id == run.id else _refit(graph, run)


def _is_stored(graph: Graph, run: Run) -> bool:
    query = "MATCH (b:_Blob) WHERE b.id STARTS WITH $key RETURN 1 LIMIT 1"
    return bool(graph.read(query, key=f"{run.blob}/"))


def _refit(graph: Graph, run: Run) -> Model:
    """The run's predicted links are replaced too, so that they agree with its fresh scores."""
    from metabolink.questions.train import fit_again, store

    announce(f"The stored {run.model} model does not suit this metabolink, and is fitted again.")
    fit = fit_again(graph, run)
    try:
        store(graph, fit, in_place_of=run)
    except DatabaseError as error:
        announce(
            f"The new fit is not stored, so its scores may differ from the stored links. "
            f"{str(error).splitlines()[0]}\nWith the right to write, run: {run.command}"
        )
        _in_memory[run.task] = (run.id, fit.model)
    return fit.model
