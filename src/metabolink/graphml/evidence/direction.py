"""Whether a metabolite is raised or lowered in a disease: a logistic regression on a few votes.

Its weights start from what a biochemist would assume, so it works where no link has a sign.
"""

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kinds import mention, reaction
from metabolink.graphml.evidence.kinds.phenotype import PHENOTYPES
from metabolink.graphml.evidence.links import rows_at
from metabolink.graphml.signs import Directions
from metabolink.graphml.solver import sigmoid

# Most markers rise, so it takes more to be sure of a rise than of a fall.
UP_FROM, DOWN_UP_TO = 0.9, 0.3

# Each feature's weight before any sign is seen.
_PRIOR_WEIGHTS = {
    "constant": 0.7,
    "raised by the defect": 4.0,
    "lowered by the defect": -3.5,
    "said to be raised or lowered": 2.0,
    "its other diseases": 1.0,
    "similar metabolites' diseases": 1.0,
    "similar markers": 1.0,
    "similar diseases": 1.0,
    "diseases with its phenotypes": 1.0,
}
_PRIOR_PRECISION = 2.0
_PRIOR_UP, _PRIOR_DOWN = 0.7, 0.3  # counts that every metabolite starts with
# A vote is shrunk as if neighbours of this much weight had abstained.
_ABSTAINING, _ABSTAINING_BY_PHENOTYPE = 0.005, 0.02


def fit_direction(block: Block, signs: csr_array) -> Array:
    """The features' weights. `block` holds all fitted pairs, and `signs` is 1 or -1 for some."""
    prior = np.array(list(_PRIOR_WEIGHTS.values()))
    if not signs.nnz:
        return prior
    rows, columns = (np.unique(positions) for positions in signs.nonzero())
    known = signs[rows][:, columns].toarray()
    features, labels = _features(block.take(rows, columns), signs), known[known != 0]
    table = np.column_stack([np.broadcast_to(v, known.shape)[known != 0] for v in features])

    from scipy.optimize import minimize  # slow to import, and needed only where links have signs

    def loss(weights: Array) -> tuple[float, Array]:
        margins, offset = labels * (table @ weights), weights - prior
        value = np.logaddexp(0, -margins).sum() + _PRIOR_PRECISION * offset @ offset / 2
        return value, _PRIOR_PRECISION * offset - (labels * sigmoid(-margins)) @ table

    return np.asarray(minimize(loss, prior, jac=True, method="L-BFGS-B").x)


def predict_direction(block: Block, signs: csr_array, weights: Array) -> Directions:
    """Rows x columns. It is unsure wherever it would contradict a reaction given as a reason."""
    log_odds = np.zeros((len(block.rows), len(block.columns)), np.float32)

    def add_up(columns: Array, part: Block) -> None:
        for weight, values in zip(weights, _features(part, signs), strict=True):
            log_odds[:, columns[0] : columns[-1] + 1] += weight * values

    block.map_parts(add_up)
    chances, effects = sigmoid(log_odds), reaction.signed_strengths(block)
    up = (chances >= UP_FROM) & (effects > -reaction.LEAST_FALL)
    down = (chances <= DOWN_UP_TO) & (effects < reaction.LEAST_RISE)
    return Directions(up.astype(np.int8) - down, chances)


def _features(block: Block, signs: csr_array) -> list[Array]:
    """In the order of the weights. A pair's own sign is in none of them."""
    of_rows = rows_at(signs, block.row_positions)
    of_columns = rows_at(csr_array(signs.T), block.column_positions)
    own = of_rows[:, block.column_positions].toarray() * (block.column_positions >= 0)
    count = abs(of_rows).sum(axis=1)[:, None] - np.abs(own)
    total = of_rows.sum(axis=1)[:, None] - own
    up, down = (count + total) / 2 + _PRIOR_UP, (count - total) / 2 + _PRIOR_DOWN

    def among_diseases(near: csr_array, abstaining: float) -> Array:
        """How far these diseases' vote departs from the metabolite's usual sign."""
        vote, weight = ((side @ near.T).toarray() for side in (of_rows, abs(of_rows)))
        return np.asarray((vote - weight * (up - down) / (up + down)) / (weight + abstaining))

    near_rows = sparse.powered(block.neighbours["rows"].overall, 2)
    near_columns, counts = block.neighbours["columns"], abs(signs).sum(axis=1)
    by_phenotype = near_columns.by_resemblance.get(PHENOTYPES.name, 0 * near_columns.overall)
    their_sign = near_rows @ (signs.sum(axis=1) / (counts + 1))
    their_sign /= near_rows @ (counts / (counts + 1)) + _ABSTAINING
    vote, weight = ((near_rows @ side.T).toarray() for side in (of_columns, abs(of_columns)))
    effects = reaction.signed_strengths(block)
    return [
        np.ones((1, 1)),
        np.sqrt(np.maximum(effects, 0)),
        np.sqrt(np.maximum(-effects, 0)),
        mention.signs(block),
        np.log(up / _PRIOR_UP) - np.log(down / _PRIOR_DOWN),
        their_sign[:, None] / (1 + count),
        vote / (weight + _ABSTAINING),
        among_diseases(sparse.powered(near_columns.overall, 2), _ABSTAINING),
        among_diseases(sparse.powered(by_phenotype, 3), _ABSTAINING_BY_PHENOTYPE),
    ]
