"""The two prediction tasks. Whatever differs between them is said here."""

from __future__ import annotations

from dataclasses import dataclass

from metabolink.errors import InputError


@dataclass(frozen=True)
class Task:
    name: str
    row_label: str  # the graph's labels of a link's two ends
    target_label: str
    marker_noun: str  # what a row that is linked to a target is called
    papers_model: str  # what `tune` takes by default
    splits: tuple[str, ...]
    relationships: tuple[str, ...]  # those that its models read, as TYPE-End
    # Whether one study tested all pairs. Folds then hide cells and not just links, and no target
    # has a longer list for having been studied more.
    screened: bool
    # Whether the graph says enough of an entity to score it without a link: genes, terms and so on.
    annotated: bool


DISEASE = Task(
    name="disease",
    row_label="Metabolite",
    target_label="Disease",
    marker_noun="marker",
    papers_model="lmflnc",
    splits=("pairs", "diseases", "metabolites"),
    relationships=(
        *("ASSOCIATED_WITH-Disease", "MAPS_TO-DiseaseTerm", "IS_A-DiseaseTerm"),
        *("INTERACTS_WITH-Gene", "IN_PATHWAY-Pathway", "ANNOTATED_WITH-GOTerm"),
        *("IMPLICATED_IN-DiseaseTerm", "INVOLVED_IN-DiseaseTerm"),
        *("CATALYSES-Reaction", "CONSUMES-Metabolite", "PRODUCES-Metabolite", "REFLECTS-Reaction"),
        *("IMPLICATED_IN-Disease", "HAS_PHENOTYPE-Phenotype", "IS_A-Phenotype"),
    ),
    screened=False,
    annotated=True,
)
DRUG = Task(
    name="drug",
    row_label="Measure",
    target_label="Drug",
    marker_noun="measure",
    papers_model="ilmf",
    splits=("pairs", "drugs", "metabolites"),
    relationships=("ASSOCIATED_WITH-Drug", "CORRELATES_WITH-Drug", "CORRELATES_WITH-Measure"),
    screened=True,
    annotated=False,
)
TASKS = {task.name: task for task in (DISEASE, DRUG)}


def task_named(name: str) -> Task:
    if name not in TASKS:
        raise InputError(f"There is no task '{name}'. Choose {' or '.join(TASKS)}.")
    return TASKS[name]


def task_of(label: str) -> Task:
    """The task that a node with this label belongs to. A term stands for a disease."""
    return DRUG if label in (DRUG.row_label, DRUG.target_label) else DISEASE
