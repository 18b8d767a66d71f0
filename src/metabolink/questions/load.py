"""Around a load: the files that `build` and `demo` give it, and what `ingest` says afterwards."""

from __future__ import annotations

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from metabolink.errors import DownloadError, InputError
from metabolink.folders import data_folder
from metabolink.graph.connection import Graph
from metabolink.graph.server import LocalServer
from metabolink.notes import note
from metabolink.questions import status
from metabolink.store.mappings import targets_only_in
from metabolink.store.schema import SLOTS
from metabolink.store.source_tables import USER, Store
from metabolink.store.sources import stored_sources
from metabolink.store.support import Row
from metabolink.wording import call, first_few, on_lines

DEMO_PREFIX = "metabolink-demo-"
DEMO_DISEASE = "21-hydroxylase deficiency"
REASONS_SHOWN = 3
TARGETS_SHOWN = 5

_COUNTS = ("release", "records", "nodes", "relationships", "links", "task", "unplaced")
_REPEATED = "repeated link under another name"
_MERGED = "repeated link (its direction and fluid are merged)"


def download(sources: list[str], folder: Path | None, replace: bool) -> list[Row]:
    from metabolink.ingest.download import download

    return download(sources, folder or data_folder() / "downloads", replace=replace)


def fetched_files(downloads: list[Row]) -> list[str]:
    if files := [row["file"] for row in downloads if row.get("file")]:
        return files
    problems = "\n".join(row["message"] for row in downloads if row.get("message"))
    raise DownloadError(f"No source could be fetched.\n{problems}")


@contextmanager
def demo_folder(graph: Graph | None) -> Iterator[Path]:
    """The demo's files, unless the graph holds other data."""
    from metabolink.ingest.demo_files import write_demo_files

    loaded = stored_sources(graph) if graph else {}
    files = {name: source["file"] for name, source in loaded.items() if name != USER}
    if other := [name for name, file in files.items() if not file.startswith(DEMO_PREFIX)]:
        raise InputError(
            f"This database holds other data ({', '.join(other)}), which the demo would mix "
            f"with.\nGive it one of its own: {call('demo', db='NEW_NAME')}"
        )
    with tempfile.TemporaryDirectory() as folder:
        write_demo_files(Path(folder))
        for file in list(Path(folder).iterdir()):
            file.rename(file.with_name(DEMO_PREFIX + file.name.removeprefix("demo_")))
        yield Path(folder)


def create_demo(server: LocalServer) -> dict[str, str]:
    """Each slot's outcome, or none if another command made the database first."""
    with server.making(small=True) as start:
        if not start:
            return {}
        # Imported and read while the server starts.
        from metabolink.ingest.load import fill, read_all
        from metabolink.ingest.plan import plan
        from metabolink.ingest.source import ReadOptions

        for needed_later in ("metabolink.questions.train", "scipy.optimize"):
            import_module(needed_later)
        with demo_folder(None) as folder:
            loads = plan([folder], None, None, ReadOptions())
            fill(server, start, read_all(loads))
    return {load.slot: "loaded" for load in loads}


def summary(graph: Graph, outcomes: dict[str, str]) -> list[Row]:
    """A row of counts for each source that was given, and notes on what was left out."""
    rows = _summary_rows(graph, outcomes)
    for text in _summary_notes(graph, outcomes):
        note(text)
    if any(row["unplaced"] for row in rows):
        note(f"To list the rows that were not placed: {call('status', 'unplaced')}")
    return rows


def _summary_rows(graph: Graph, outcomes: dict[str, str]) -> list[Row]:
    """For a user's table, `records` is the sum of `links`, `unplaced` and `left_out`."""
    store, rows = Store(graph), []
    for source in status.sources(graph):
        if (slot := source["name"]) not in outcomes:
            continue
        left_out = [source["left_out"]]
        left_out += [f"{len(lines):,} {why}" for why, lines in _repeats(store, slot).items()]
        rows.append(
            {"source": slot, "outcome": outcomes[slot]}
            | {column: source[column] for column in _COUNTS}
            | {"why_unplaced": _why_unplaced(store, slot)}
            | {"left_out": "; ".join(filter(None, left_out)) or None}
        )
    return rows


def _summary_notes(graph: Graph, outcomes: dict[str, str]) -> list[str]:
    store, notes = Store(graph), []
    # Users' rows are matched afresh when the metabolites or measures change.
    is_rematched = any(outcomes.get(slot, "unchanged") != "unchanged" for slot in ("hmdb", "atlas"))
    for slot, source in stored_sources(graph).items():
        own = []
        if slot in outcomes:
            own += source.get("notes", [])
            if lines := _repeats(store, slot).get(_REPEATED):
                own.append(f"Left out, {_REPEATED}: {on_lines(lines)}.")
        if slot in outcomes or is_rematched:
            own += _inexact_matches(store, slot)
        notes += [f"{slot}: {text}" for text in own]
        if slot in outcomes and slot not in SLOTS and (targets := targets_only_in(graph, slot)):
            described = [
                f"{name} (on the same term as {min(others)})" if others else name
                for name, others in targets
            ]
            listing = first_few(described, TARGETS_SHOWN, "; ")
            notes.append(
                f"Only {slot} has these diseases or drugs: {listing}. To add to a loaded one, "
                "use its name."
            )
    return notes


def _repeats(store: Store, slot: str) -> dict[str, list[int]]:
    lines = defaultdict(list)
    for row in store.table(slot, "repeated_rows").to_pylist():
        lines[_MERGED if row["adds_sign"] else _REPEATED].append(row["line"])
    return lines


def _why_unplaced(store: Store, slot: str) -> str | None:
    reasons = Counter(store.table(slot, "unplaced_rows")["reason"].to_pylist())
    commonest = reasons.most_common(REASONS_SHOWN)
    if rest := reasons.total() - sum(count for _, count in commonest):
        commonest.append(("for other reasons", rest))
    return "; ".join(f"{count:,} {reason}" for reason, count in commonest) or None


def _inexact_matches(store: Store, slot: str) -> list[str]:
    lines = defaultdict(list)
    for row in store.table(slot, "inexact_rows").to_pylist():
        lines[f"{row['value']!r} is {row['match']}, by {row['method']}"].append(row["line"])
    return [f"{match} ({on_lines(found)})." for match, found in lines.items()]
