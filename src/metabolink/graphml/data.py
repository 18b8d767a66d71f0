"""What a model is given: arrays that describe both sides of a link matrix, and the links.

Only `Dataset.links` depends on the known links, so replacing it is all that a fold has to do.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray
from scipy.sparse import csr_array

Array = NDArray[Any]


@dataclass(eq=False)
class Genes:
    """Every gene in the graph."""

    ids: list[str]
    go: csr_array  # genes x GO terms: direct annotations


@dataclass(eq=False)
class Terms:
    """The whole disease vocabulary."""

    ids: list[str]
    names: list[str]
    synonyms: list[str]  # each term's synonyms, joined by " | "
    definitions: list[str]
    ancestors: csr_array  # terms x terms; a term is its own ancestor
    genes: csr_array  # terms x genes: curated rows only
    own_counts: dict[str, Array]  # "genes" and "go", where loaded: pairs that name each term


@dataclass(eq=False)
class Side:
    """The entities along one axis of a link matrix."""

    ids: list[str]
    names: list[str]

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(eq=False)
class Metabolites(Side):
    smiles: list[str]  # "" where unknown, as in the next two
    formulas: list[str]
    classes: list[str]  # "super class | class | sub class"
    genes: csr_array  # metabolites x genes
    pathways: csr_array  # metabolites x pathways
    pathway_ids: list[str]
    pathway_names: list[str]
    all_genes: Genes


@dataclass(eq=False)
class Diseases(Side):
    terms: Array  # position in all_terms, or -1 if unmapped
    twins: Array  # diseases with the same OMIM id share a number
    all_terms: Terms


@dataclass(eq=False)
class Correlated(Side):
    """Measures or drug classes, known by the atlas's square matrices."""

    # Signed, with ones on the diagonal. Drugs: "correlation". Measures: "microbe", "pathway" too.
    networks: dict[str, Array]


@dataclass(eq=False)
class Resembling(Side):
    """New entities, known only by their similarity to those that a model was fitted on."""

    similarity: Array  # new x fitted; 0 where the user gave none


@dataclass(eq=False)
class Dataset:
    """Rows are metabolites or measures; columns, the targets, are diseases or drugs."""

    task: str  # "disease" or "drug"
    rows: Side
    columns: Side
    links: csr_array  # float32 ones
    sources: dict[str, str] = field(default_factory=dict)  # source name -> release
