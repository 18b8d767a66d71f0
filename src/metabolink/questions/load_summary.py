"""What `ingest` says of the sources that it was given: counts that add up, and notes."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any

from metabolink.graph.connection import Graph
from metabolink.questions import status
from metabolink.store.schema import SLOTS
from metabolink.store.source_tables import Store
from metabolink.store.sources import stored_sources
from metabolink.wording import on_lines

REASONS_SHOWN = 3
TARGETS_SHOWN = 5

_COUNTS = ("release", "records", "nodes", "relationships", "links", "task", "unplaced")
_REPEATED = "repeated link under another name"


def summary_rows(graph: Graph, outcomes: dict[str, str]) -> list[dict[str, Any]]:
    """For a user's table, `records` is the sum of `links`, `unplaced` and `left_out`."""
    store, rows = Store(graph), []
    for source in status.sources(graph):
        if (slot := source["name"]) not in outcomes:
            continue
        left_out = [source["left_out"]]
        if repeats := len(store.table(slot, "repeated_rows")):
            left_out.append(f"{repeats:,} {_REPEATED}")
        rows.append(
            {"source": slot, "outcome": outcomes[slot]}
            | {column: source[column] for column in _COUNTS}
            | {"why_unplaced": _why_unplaced(store, slot)}
            | {"left_out": "; ".join(filter(None, left_out)) or None}
        )
    return rows


def summary_notes(graph: Graph, outcomes: dict[str, str]) -> list[str]:
    store, notes = Store(graph), []
    # Users' rows are matched afresh when the metabolites or measures change.
    is_rematched = any(outcomes.get(slot, "unchanged") != "unchanged" for slot in ("hmdb", "atlas"))
    for slot, source in stored_sources(graph).items():
        own = []
        if slot in outcomes:
            own += source.get("notes", [])
            if lines := store.table(slot, "repeated_rows")["line"].to_pylist():
                own.append(f"Left out, {_REPEATED}: {on_lines(lines)}.")
        if slot in outcomes or is_rematched:
            own += _inexact_matches(store, slot)
        notes += [f"{slot}: {note}" for note in own]
        if slot in outcomes and slot not in SLOTS and (targets := status.own_targets(graph, slot)):
            rest = len(targets) - TARGETS_SHOWN
            notes.append(
                f"Only {slot} has these diseases or drugs: {'; '.join(targets[:TARGETS_SHOWN])}"
                f"{f' and {rest:,} more' if rest > 0 else ''}. To add to a loaded one, "
                "use its name."
            )
    return notes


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
