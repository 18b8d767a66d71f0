"""Markers borrowed from related diseases.

Sources describe one disorder under several names and subtypes, each with a part of its markers.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence

from metabolink.graphml.panel.markers import (
    MOST_GENES,
    WEAKEST_INFERRED,
    Candidate,
    Change,
    Expectation,
    Profile,
)

SAME_GENE = 0.6  # of the lender's weight, where it has all of the borrower's genes
FEWEST_SHARED = 0.2  # of the borrower's genes
SAME_FAMILY = 0.6  # where every other described member of the family has the marker
REPEAT = 0.6  # of the weights of a group or a clinical form, so that they do not crowd the top
LARGEST_FAMILY = 30  # diseases


def with_relatives(diseases: Sequence[Candidate], profiles: Sequence[Profile]) -> list[Profile]:
    """Each profile, with the markers of its relatives where those weigh more than its own."""
    lendable = [_lendable(profile) for profile in profiles]
    offers: list[dict[Change, float]] = [defaultdict(float) for _ in diseases]
    _by_gene(diseases, lendable, offers)
    _by_family(diseases, lendable, offers)
    results = []
    for profile, offered in zip(profiles, offers, strict=True):
        result = dict(profile)
        for (marker, sign), weight in offered.items():
            change = marker, sign or 1
            own, opposite = result.get(change), profile.get((marker, -change[1]))
            if weight < WEAKEST_INFERRED or (own and own.weight >= weight):
                continue
            if own:
                result[change] = own._replace(weight=weight)
            elif not (opposite and opposite.is_signed):
                result[change] = Expectation(weight, "related disease", is_signed=bool(sign))
        results.append(result)
    return results


def repeats(diseases: Sequence[Candidate]) -> list[bool]:
    """Which are groups or clinical forms of others: OMIM has each of their genes elsewhere."""
    in_omim = {gene for disease in diseases if disease.omim_id for gene in disease.genes}
    return [not d.omim_id and bool(d.genes) and in_omim.issuperset(d.genes) for d in diseases]


def _lendable(profile: Profile) -> dict[Change, float]:
    """The weights, with the sign 0 for a marker that has no direction."""
    return {
        (marker, sign * found.is_signed): found.weight
        for (marker, sign), found in profile.items()
        if found.weight > WEAKEST_INFERRED and (found.is_signed or sign > 0)
    }


def _by_gene(
    diseases: Sequence[Candidate],
    lendable: Sequence[dict[Change, float]],
    offers: list[dict[Change, float]],
) -> None:
    lenders = defaultdict(list)
    for position, disease in enumerate(diseases):
        if lendable[position] and len(disease.genes) <= MOST_GENES:
            for gene in disease.genes:
                lenders[gene].append(position)
    for borrower, disease in enumerate(diseases):
        for lender in {other for gene in disease.genes for other in lenders[gene]} - {borrower}:
            share = len(set(disease.genes) & set(diseases[lender].genes)) / len(disease.genes)
            if share >= FEWEST_SHARED:
                offered, factor = offers[borrower], SAME_GENE * math.sqrt(share)
                for change, weight in lendable[lender].items():
                    offered[change] = max(offered[change], factor * weight)


def _by_family(
    diseases: Sequence[Candidate],
    lendable: Sequence[dict[Change, float]],
    offers: list[dict[Change, float]],
) -> None:
    """A marker weighs by its root mean square over the family's other described members."""
    families = defaultdict(list)
    for position, disease in enumerate(diseases):
        for family in disease.families:
            families[family].append(position)
    for members in families.values():
        if not 1 < len(members) <= LARGEST_FAMILY:
            continue
        squares: dict[Change, float] = defaultdict(float)
        for member in members:
            for change, weight in lendable[member].items():
                squares[change] += weight**2
        described = sum(bool(lendable[member]) for member in members)
        least = (WEAKEST_INFERRED / SAME_FAMILY) ** 2 * (described - 1)
        common = {change: total for change, total in squares.items() if total >= least}
        for member in members:
            own, offered = lendable[member], offers[member]
            if others := described - bool(own):
                for change, total in common.items():
                    mean = max(total - own.get(change, 0) ** 2, 0) / others
                    offered[change] = max(offered[change], SAME_FAMILY * math.sqrt(mean))
