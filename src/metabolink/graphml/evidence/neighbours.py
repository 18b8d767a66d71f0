"""Each entity's nearest neighbours, in each way in which two can resemble each other."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from metabolink.graphml.data import Array, Remembering
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.annotations import Annotations
from metabolink.graphml.threads import thread_map

NEIGHBOURS = 100
_REGRESSORS = 40
_REGRESSION_NOISE = 2
_REGRESSION_PARTS = 8  # with many more, SciPy would no longer bisect to look entries up

Nearest = Callable[[Annotations, Annotations, dict[str, csr_array]], csr_array]


@dataclass(frozen=True, eq=False)
class Resemblance:
    """One way to be alike, such as in structure."""

    name: str
    # From the asked entities, the fitted ones and the resemblances so far: asked x fitted, 0 to 1.
    nearest: Nearest
    wording: str = ""  # for reasons
    reads_text: bool = False
    of_structure: bool = False  # whether a SMILES is all that it needs
    reads_others: bool = False  # if so, it is worked out after them
    applies: Callable[[Annotations], bool] = lambda fitted: True  # false if its source is missing


@dataclass(eq=False)
class Neighbourhood(Remembering):
    """Matrices of asked x fitted entities."""

    by_resemblance: dict[str, csr_array]
    overall: csr_array
    regression: csr_array  # neighbours that resemble each other share their weight

    def take(self, positions: Array) -> "Neighbourhood":
        parts = {name: matrix[positions] for name, matrix in self.by_resemblance.items()}
        return Neighbourhood(parts, self.overall[positions], self.regression[positions])

    def transposed(self, matrix: csr_array) -> csr_array:
        """Fitted x asked, for one of its own matrices."""
        return self.remember(id(matrix), lambda: csr_array(matrix.T))


def by_cosine(vectors: Callable[[Annotations], csr_array], *, idf: bool = True) -> Nearest:
    """Neighbours by the cosine of these vectors. With `idf`, rare entries count for more."""

    def weighted(fitted: Annotations) -> tuple[csr_array, Array]:
        plain = vectors(fitted)
        weights = sparse.idf(plain) if idf else np.ones(plain.shape[1])
        return sparse.tf_idf(plain, weights), weights

    def nearest(asked: Annotations, fitted: Annotations, _: object) -> csr_array:
        if asked is fitted:
            theirs, _ = weighted(fitted)
            return sparse.nearest(theirs, theirs, NEIGHBOURS, same=True)
        theirs, weights = fitted.remember(weighted, lambda: weighted(fitted))
        ours = sparse.tf_idf(vectors(asked), weights)
        return sparse.nearest(ours, theirs, NEIGHBOURS, same=False)

    return nearest


def neighbourhood(near: dict[str, csr_array], fitted: Neighbourhood | None = None) -> Neighbourhood:
    """The regression is a Gaussian process's. New entities need the fitted ones' neighbourhood."""
    overall = csr_array(sum((sparse.powered(m, 2) for m in near.values()), start=0) / len(near))
    among = (
        fitted.remember("mutual", lambda: _mutual(fitted.overall)) if fitted else _mutual(overall)
    )
    noise = _REGRESSION_NOISE * np.eye(_REGRESSORS)

    def regress(rows: Array) -> csr_array:
        close = sparse.highest(overall[rows], _REGRESSORS)
        first, second = np.triu_indices(_REGRESSORS)
        kernel = np.zeros((len(rows), _REGRESSORS, _REGRESSORS))
        if len(rows):
            entries = among[close.indices[:, first].ravel(), close.indices[:, second].ravel()]
            kernel[:, first, second] = kernel[:, second, first] = entries.reshape(len(rows), -1)
        present = close.scores > 0
        kernel = kernel * (present[:, :, None] & present[:, None, :]) + noise
        return close.matrix(np.linalg.solve(kernel, close.scores[:, :, None])[:, :, 0])

    count = min(overall.shape[0] // sparse.ROWS_AT_ONCE + 1, _REGRESSION_PARTS)
    parts = thread_map(regress, np.array_split(np.arange(overall.shape[0]), count))
    return Neighbourhood(near, overall, csr_array(vstack(parts)))


def _mutual(near: csr_array) -> csr_array:
    return near.maximum(near.T).sorted_indices()


def mean_weights(similarity: csr_array, linked: Array) -> csr_array:
    """For a mean over each entity's linked neighbours, in which the nearest count most."""
    return sparse.l1_normalize(sparse.scale_columns(sparse.powered(similarity, 2), linked))
