"""Answers `map`: the user's own word on which term a disease has."""

from metabolink.errors import NameNotResolvedError
from metabolink.ingest.load import correct
from metabolink.questions.workspace import Workspace
from metabolink.store.support import Row


def map_diseases(workspace: Workspace, names: list[str], term: str | None) -> list[Row]:
    diseases = {text: workspace.finder.disease(text) for text in names}
    for text, found in diseases.items():
        if found.label != "Disease":
            raise NameNotResolvedError(f"'{text}' is a term, and no source has links for it.")
    to = None if term is None else workspace.finder.term(term)
    for found in diseases.values():
        correct(workspace.graph, found.id, to.id if to else None)
    mapped = {"term_id": to and to.id, "term": to and to.name}
    return [{"disease": found.name} | mapped for found in diseases.values()]
