"""Fits models on folds: here, in worker processes or on a Dask cluster, with the same result."""

from __future__ import annotations

import copy
import pickle
import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from metabolink.errors import InputError, MetabolinkError
from metabolink.graphml.data import Array, Dataset
from metabolink.graphml.evaluation.metrics import Assessment, assess
from metabolink.graphml.evaluation.splits import Fold
from metabolink.graphml.models.base import Model, Scorer
from metabolink.graphml.scoring import fitted_pairs
from metabolink.graphml.threads import using_threads
from metabolink.progress import progress
from metabolink.wording import option

MOST_DEFAULT_JOBS = 8  # each holds its own copy of the data
_DASK_PATIENCE = 10  # seconds

Trial = tuple[Scorer, Fold]

_resident: dict[str, Dataset] = {}  # in a worker: the data of the current run


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # -1 is one for each core
    dask: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1 and self.jobs != -1:
            raise InputError(
                f"{option('jobs')} must be at least 1, or -1 for all cores, not {self.jobs}."
            )

    def processes(self) -> int:
        if self.jobs is None:
            return int(min(joblib.cpu_count(), MOST_DEFAULT_JOBS))
        return int(joblib.cpu_count()) if self.jobs == -1 else self.jobs


@dataclass(eq=False)
class Outcome:
    subsets: dict[str, Assessment]
    seconds: float


def name_of(model: Scorer) -> str:
    return str(getattr(model, "name", type(model).__name__))


def fitted_copy(model: Scorer, data: Dataset) -> Scorer:
    """It is fitted on a copy of the links."""
    model = copy.deepcopy(model)
    model.fit(data.with_links(data.links.copy()))
    return model


def checked_scores(model: Scorer, data: Dataset) -> Array:
    scores = np.asarray(model.scores())
    if scores.shape != data.links.shape:
        raise InputError(
            f"{name_of(model)}: scores() must give a dense array of shape {data.links.shape}, "
            f"not {scores.shape}."
        )
    if scores.dtype != np.float32:
        scores = scores.astype(np.float64)
    if np.isnan(scores).any():
        raise InputError(f"{name_of(model)} gave scores that are not numbers. Check its settings.")
    return scores


def run_trials(
    data: Dataset, trials: Sequence[Trial], workers: Workers, description: str
) -> list[Outcome]:
    # The only links that reach a model are its fold's.
    data = replace(data, links=data.links[:0], records=None, tested=None)
    outcomes = []
    with progress(f"{description}: {len(trials):,} fits", len(trials)) as advance:
        for outcome in _outcomes(data, trials, workers):
            outcomes.append(outcome)
            advance(1)
    return outcomes


def _outcomes(data: Dataset, trials: Sequence[Trial], workers: Workers) -> Iterator[Outcome]:
    processes = min(workers.processes(), len(trials))
    if processes <= 1 and not workers.dask:
        yield from (_run(data, *trial, workers.processes()) for trial in trials)
        return
    # As an array, the data is sent to each worker once, not with every trial.
    parcel, key = np.frombuffer(pickle.dumps(data), np.uint8), uuid.uuid4().hex
    with (
        _cluster(workers.dask, parcel)
        if workers.dask
        else joblib.parallel_config("loky", n_jobs=processes, inner_max_num_threads=1)
    ):
        # The last trials share the cores of the workers that have none left.
        last = 0 if workers.dask else len(trials) % workers.processes()
        threads = [1] * (len(trials) - last) + [workers.processes() // max(last, 1)] * last
        calls = (
            joblib.delayed(_run_in_worker)(key, parcel, *trial, count)
            for trial, count in zip(trials, threads, strict=True)
        )
        try:
            yield from joblib.Parallel(return_as="generator", batch_size=1)(calls)
        except pickle.PicklingError as error:
            raise InputError(
                f"A model cannot be sent to other processes. Use {option('jobs', 1)}."
            ) from error
        except BrokenExecutor as error:
            raise MetabolinkError(
                f"A worker ended early, perhaps for lack of memory. Try fewer {option('jobs')}."
            ) from error


@contextmanager
def _cluster(address: str, parcel: Array) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A cluster needs Dask. Run: pip install 'metabolink[dask]'") from None
    try:
        client = Client(address, timeout=_DASK_PATIENCE)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one, or check tcp://HOST:PORT."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * _DASK_PATIENCE)
        except TimeoutError:
            raise InputError(f"The Dask cluster at {address} has no workers. Add one.") from None
        with joblib.parallel_config("dask", n_jobs=-1, scatter=[parcel]):
            yield


def _run_in_worker(key: str, parcel: Array, model: Scorer, fold: Fold, threads: int) -> Outcome:
    # One Dataset serves all of a worker's trials, and so do the similarities that it remembers.
    data = _resident.get(key)
    if data is None:
        _resident.clear()
        data = _resident[key] = pickle.loads(parcel.tobytes())
    return _run(data, model, fold, threads)


def _run(data: Dataset, model: Scorer, fold: Fold, threads: int) -> Outcome:
    if isinstance(model, Model):
        model = replace(model, seed=model.seed + fold.repeat - 1)
    with threadpool_limits(1), using_threads(threads):
        start = time.perf_counter()
        data = replace(data, links=fold.train, records=fold.records)
        model = fitted_copy(model, data)
        scores, signs = checked_scores(model, data), None
        seconds = time.perf_counter() - start
        if isinstance(model, Model) and fold.hidden_signs is not None and fold.hidden_signs.nnz:
            pairs = fitted_pairs(model, scores)
            predicted = pairs.predicted_directions(*fold.hidden.nonzero())
            signs = None if np.isnan(predicted.chances).all() else predicted.signs
        return Outcome(assess(scores, fold, signs), seconds)
