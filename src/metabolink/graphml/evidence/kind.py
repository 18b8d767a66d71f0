"""What a kind of evidence consists of. Each file in kinds/ makes one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.annotations import Annotations
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.neighbours import Resemblance
from metabolink.graphml.mechanism.effects import Effect
from metabolink.graphml.paths import Path

# A vote weighs each similarity to the fourth power, and the best is a norm of twice that.
_BEST_POWER = 8  # a norm this high is close to the maximum
_LEAST_VOTES = 1e-3  # so that faint neighbours alone do not make a whole vote

# By name. Values broadcast to rows x columns, and are scaled to lie roughly between 0 and 1.
Features = dict[str, Array]


@dataclass(frozen=True)
class Reason:
    sentence: str
    paths: tuple[Path, ...]
    weak: bool = False
    effect: Effect | None = None  # where it is a blocked reaction


# Of pairs in a block, given as rows and columns: the number of each that has a reason, and that.
Reasons = Iterator[tuple[int, Reason]]


def _none(_: object) -> Features:
    return {}


@dataclass(frozen=True, eq=False)
class Kind:
    """Features, by the links that they need, and the reason that is given where they count."""

    name: str
    # None for features that speak for no pair, but tell how much the others are worth.
    reasons: Callable[[Block, Array, Array], Reasons] | None

    direct: Callable[[Annotations], Features] = _none  # no link; sparse arrays will do too
    from_neighbours: Callable[[Block], Features] = _none  # the links of neither end
    from_markers: Callable[[Block], Features] = _none  # the column's links
    from_targets: Callable[[Block], Features] = _none  # the row's links
    from_both: Callable[[Block], Features] = _none
    # Each adds to the neighbourhoods, and gives two votes of the other end's links.
    row_resemblances: tuple[Resemblance, ...] = ()
    column_resemblances: tuple[Resemblance, ...] = ()
    more_marker_votes: Callable[[Block], Features] = _none
    more_target_votes: Callable[[Block], Features] = _none

    reads_text: bool = False  # whether `direct` does
    of_structure: bool = False  # whether a SMILES is all that `direct` needs of a metabolite
    # From its direct features, by name: how strongly they single a metabolite out for a disease.
    points_at: Callable[[Callable[[str], Array]], Array] | None = None
    implies: tuple["Kind", ...] = ()  # where it holds so do these, and it takes their credit
    always_listed: bool = False  # however little it counts
    comes_first: bool = False  # among a pair's reasons, however little it counts
    context_place: int | None = None  # among the paths shown for models that cannot explain


def marker_votes(block: Block, name: str, near: csr_array) -> Features:
    """How the row resembles the column's markers."""
    neighbours = block.neighbours["rows"]

    def powers() -> list[csr_array]:
        votes = sparse.powered(sparse.powered(neighbours.transposed(near), 2), 2)
        return [votes, sparse.powered(votes, 2)]

    votes, best = neighbours.remember(("powers", name), powers)
    linked = (block.links.row_degrees > 0).astype(np.float32)
    totals = block.of_rows.remember(("votes", name), lambda: linked @ votes + _LEAST_VOTES)
    return _roots(
        name,
        sparse.dense_product(block.markers, best).T,
        (sparse.dense_product(block.markers, votes) / totals).T,
    )


def target_votes(block: Block, name: str, near: csr_array) -> Features:
    """How the column resembles the row's targets."""
    votes = np.square(np.square(near.T.toarray(order="C")))
    totals = (block.links.column_degrees > 0).astype(np.float32) @ votes + _LEAST_VOTES
    return _roots(name, block.targets @ np.square(votes), block.damped_targets @ votes / totals)


def _roots(name: str, best: Array, votes: Array) -> Features:
    return {f"{name} best": sparse.root(best, _BEST_POWER), f"{name} vote": sparse.root(votes)}
