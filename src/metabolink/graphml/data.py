"""What a model is given: arrays that describe both sides of a link matrix, and the links.

`Dataset.with_links` replaces all that depends on the known links.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from itertools import compress
from threading import Lock
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from metabolink.graphml.mechanism.network import Reactions

Array = NDArray[Any]
Axis = Literal["rows", "columns"]
T = TypeVar("T")


class Remembering:
    """Keeps what was derived from an object that never changes, so that folds share the work."""

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        memory = vars(self).setdefault("_memory", {})
        if key not in memory:
            with memory.setdefault((Lock, key), Lock()):  # a second thread waits for the first
                if key not in memory:
                    memory[key] = compute()
        return cast(T, memory[key])

    def __getstate__(self) -> dict[str, Any]:
        """Another process works it out again."""
        return {name: value for name, value in vars(self).items() if name != "_memory"}


Keeper = TypeVar("Keeper", bound=Remembering)


class remembered(Generic[Keeper, T]):
    """A cached property. Python 3.11's own makes threads take turns, even on different objects."""

    def __init__(self, compute: Callable[[Keeper], T]) -> None:
        self._compute = compute

    def __get__(self, keeper: Keeper, _: object = None) -> T:
        return keeper.remember(self._compute.__name__, lambda: self._compute(keeper))


@dataclass(eq=False)
class Genes(Remembering):
    """Every gene in the graph."""

    ids: list[str]
    go: csr_array  # genes x GO terms: direct annotations
    reactions: Reactions = field(default_factory=Reactions)

    def position(self, gene: str) -> int:
        return self.remember("positions", lambda: {one: n for n, one in enumerate(self.ids)})[gene]


@dataclass(eq=False)
class Terms(Remembering):
    """The whole disease vocabulary."""

    ids: list[str]
    names: list[str]
    synonyms: list[str]  # each term's synonyms, joined by " | "
    definitions: list[str]
    ancestors: csr_array  # terms x terms; a term is its own ancestor
    genes: csr_array  # terms x genes: curated rows only
    own_counts: dict[str, Array]  # "genes" and "go", where loaded: pairs that name each term
    phenotype_ids: list[str] = field(default_factory=list)  # the clinical ones, never the chemical
    phenotype_names: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Side(Remembering):
    """The entities along one axis of a link matrix."""

    ids: list[str]
    names: list[str]

    per_entity: ClassVar[tuple[str, ...]] = ()  # further fields with one entry for each entity

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, positions: Array) -> Self:
        """The entities at these positions."""
        parts: dict[str, Any] = {}
        for name in ("ids", "names", *self.per_entity):
            whole = getattr(self, name)
            parts[name] = (
                [whole[i] for i in positions] if isinstance(whole, list) else whole[positions]
            )
        part = replace(self, **parts)
        vars(part)["_origin"] = (self, positions)
        return part

    @property
    def origin(self) -> tuple[Self, Array] | None:
        """The side that this one was taken from, and the positions in it."""
        return vars(self).get("_origin")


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
    synonyms: list[str] = field(default_factory=list)  # each one's, joined by " | "

    per_entity = ("smiles", "formulas", "classes", "genes", "pathways", "synonyms")

    def __post_init__(self) -> None:
        self.synonyms = self.synonyms or [""] * len(self)


@dataclass(eq=False)
class Diseases(Side):
    terms: Array  # position in all_terms, or -1 if unmapped
    twins: Array  # names of one disease share a number (see twins.py)
    all_terms: Terms
    genes: csr_array = None  # diseases x genes: those that cause it. None stands for no entry
    phenotypes: csr_array = None  # diseases x phenotypes, with the broader ones
    label: str = "Disease"  # of the nodes; a term or a gene can stand for a disease
    # Beside those of its term. Several are joined by " | ".
    synonyms: list[str] = field(default_factory=list)
    definitions: list[str] = field(default_factory=list)
    lineages: list[str] = field(default_factory=list)  # Mondo's label, then the groups above it

    per_entity = ("terms", "twins", "genes", "phenotypes", "synonyms", "definitions", "lineages")

    def __post_init__(self) -> None:
        blank = [""] * len(self)
        self.synonyms, self.definitions = self.synonyms or blank, self.definitions or blank
        self.lineages = self.lineages or blank
        vocabulary = self.all_terms
        if self.genes is None:
            self.genes = csr_array((len(self), vocabulary.genes.shape[1]), dtype=np.float32)
        if self.phenotypes is None:
            self.phenotypes = csr_array(
                (len(self), len(vocabulary.phenotype_ids)), dtype=np.float32
            )


@dataclass(eq=False)
class Correlated(Side):
    """Measures or drug classes, known by the atlas's square matrices."""

    # Signed, with ones on the diagonal. Drugs: "correlation". Measures: "microbe", "pathway" too.
    networks: dict[str, Array]

    def take(self, positions: Array) -> Self:
        part = super().take(positions)
        part.networks = {kind: m[positions][:, positions] for kind, m in self.networks.items()}
        return part


@dataclass(eq=False)
class Resembling(Side):
    """New entities, known only by their similarity to those that a model was fitted on."""

    similarity: Array  # new x fitted; 0 where the user gave none

    per_entity = ("similarity",)


@dataclass(eq=False)
class LinkRecords:
    """One entry for each link and source that lists it."""

    rows: Array
    columns: Array
    attributes: dict[str, list[Any]]  # "source" and every other property; None where it is missing

    def take(self, chosen: Array) -> LinkRecords:
        attributes = {name: list(compress(v, chosen)) for name, v in self.attributes.items()}
        return LinkRecords(self.rows[chosen], self.columns[chosen], attributes)


@dataclass(eq=False)
class Dataset(Remembering):
    """Rows are metabolites or measures; columns, the targets, are diseases or drugs."""

    task: str  # "disease" or "drug"
    rows: Side
    columns: Side
    links: csr_array  # float32 ones
    sources: dict[str, str] = field(default_factory=dict)  # source name -> release
    tested: Array | None = None  # rows x columns: True where a missing link is a negative result
    records: LinkRecords | None = None
    candidates: Array | None = None  # True for a row without links that is here for its reactions

    def with_links(self, links: csr_array) -> Dataset:
        """Links that are left out lose their records, and so no pair counts as tested."""
        records = self.records
        if records and len(records.rows):
            # SciPy cannot index by an array that was unpickled, as in a worker, but can by a copy.
            listed = links[records.rows.copy(), records.columns.copy()]
            records = records.take(np.asarray(listed) > 0)
        return replace(self, links=links, tested=None, records=records)

    def take_rows(self, positions: Array) -> Dataset:
        tested, records = None if self.tested is None else self.tested[positions], self.records
        if records:
            places = np.full(len(self.rows), -1)
            places[positions] = np.arange(len(positions))
            records = replace(records, rows=places[records.rows]).take(places[records.rows] >= 0)
        rows, links = self.rows.take(positions), self.links[positions]
        candidates = None if self.candidates is None else self.candidates[positions]
        return replace(
            self, rows=rows, links=links, tested=tested, records=records, candidates=candidates
        )

    def side(self, axis: Axis) -> Side:
        return self.rows if axis == "rows" else self.columns

    def profiles(self, axis: Axis) -> csr_array:
        """The links, with one row for each entity on that axis."""
        return self.links if axis == "rows" else self.links.T.tocsr()

    def degrees(self, axis: Axis) -> Array:
        return np.asarray(self.links.sum(axis=1 if axis == "rows" else 0), dtype=np.int64)
