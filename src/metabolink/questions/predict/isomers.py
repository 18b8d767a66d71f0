"""Keeps a list for people from filling up with isomers of one lipid."""

import re

from metabolink.store.support import Row
from metabolink.wording import counted

SCORE_TOLERANCE = 0.05  # isomers share a row while their scores differ by less than this fraction


def merge_isomers(rows: list[Row]) -> list[Row]:
    """Lipids of one class and formula that score alike for a target share the first one's row."""
    merged: list[Row] = []
    leaders: dict[tuple[object, ...], Row] = {}
    for row in rows:
        lipid = re.match(r"([\w-]+) ?\(.*\d+:\d+", row["metabolite"])
        if not (lipid and row["formula"]):
            merged.append(row)
            continue
        kind = (lipid[1], *(row[c] for c in ("formula", "target_id", "known", "basis")))
        outside = (row["listed_under"], row["ctd_evidence"])
        leader = leaders.get((*kind, *outside))
        if leader and leader["score"] - row["score"] <= SCORE_TOLERANCE * abs(leader["score"]):
            leader["isomers"] = leader.get("isomers", 0) + 1
        else:
            leaders[(*kind, *outside)] = row
            merged.append(row)
    for row in merged:
        if count := row.pop("isomers", 0):
            row["metabolite"] += f" and {counted(count, 'isomer')}"
    return merged


def first_rows(rows: list[Row], top: int) -> list[Row]:
    """All known rows, and the first `top` new ones of each basis."""
    seen: dict[str, int] = {}
    kept = []
    for row in rows:
        seen[row["basis"]] = seen.get(row["basis"], 0) + (not row["known"])
        if row["known"] or seen[row["basis"]] <= top:
            kept.append(row)
    return kept
