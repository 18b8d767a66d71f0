"""For a rare disease, the network that sees no known marker has a say too.

Such a disease's short list comes from a few case reports, each of which measured one panel. A
hidden link therefore resembles the known ones more than a link from any other report would.
"""

import math

import numpy as np

from metabolink.graphml.data import Array, Dataset, Diseases
from metabolink.graphml.evidence.calibration import platt_scaling
from metabolink.graphml.evidence.examples import MISSING
from metabolink.graphml.evidence.network import Examples, Network

RARE = "rare disease"
_SHORT_LIST = 50
_SHARE = 0.3  # of the log-odds


def are_rare(data: Dataset) -> Array:
    """The columns that have a causal gene and a short list."""
    degrees = data.degrees("columns")
    has_gene = isinstance(data.columns, Diseases) and data.columns.genes.sum(axis=1) > 0
    return np.asarray(has_gene & (degrees > 0) & (degrees <= _SHORT_LIST))


def for_rare_diseases(
    warm: Network, new_column: Network, log_odds: Array, examples: Examples
) -> Network:
    """Both as one. `log_odds` are of these examples, by a warm network that has not seen them."""
    other = new_column.reading(warm.names).rescaled(1, math.log(MISSING))
    mixed = (1 - _SHARE) * log_odds + _SHARE * other.log_odds(examples.features)
    return warm.mixed_with(other, _SHARE).rescaled(*platt_scaling(mixed, examples))
