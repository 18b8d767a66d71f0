"""Ontologies in the OBO format."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from metabolink.errors import InputError
from metabolink.formats.stream import head_text, pieces

OPENING = re.compile(r"^(format-version:|\[Term\])", re.MULTILINE)
_TAGS = ("id", "name", "alt_id", "is_a", "is_obsolete")
_RELEASE = re.compile(r"^data-version: *(?:\S*releases/)?([^\s/]+)", re.MULTILINE)
_EXACT_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)" EXACT\b *(\w*)')
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
_WITHDRAWN_SYNONYMS = {"DEPRECATED", "EXCLUDE", "DUBIOUS", "AMBIGUOUS", "obsolete_synonym"}
_ESCAPE = re.compile(r"\\(.)")


@dataclass
class Term:
    tags: dict[str, list[str]]  # each tag's values, as written

    @cached_property
    def id(self) -> str:
        return next(iter(self.ids("id")), "")

    @property
    def obsolete(self) -> bool:
        return self.ids("is_obsolete") == ["true"]

    def text(self, tag: str) -> str | None:
        return _unescaped(self.tags.get(tag, [""])[0]) or None

    def definition(self) -> str | None:
        found = _QUOTED.match(self.tags.get("def", [""])[0])
        return _ESCAPE.sub(r"\1", found[1].replace("\\n", " ")) if found else None

    def ids(self, tag: str) -> list[str]:
        """The tag's values without their qualifiers and comments."""
        return [value.partition(" ")[0] for value in self.tags.get(tag, ())]

    def exact_synonyms(self) -> list[str]:
        found = filter(None, map(_EXACT_SYNONYM.match, self.tags.get("synonym", ())))
        texts = (_unescaped(m[1]) for m in found if m[2] not in _WITHDRAWN_SYNONYMS)
        name = self.text("name")
        return [text for text in dict.fromkeys(texts) if text != name]


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(r"\1", text) if "\\" in text else text


def is_ontology(head: str, prefix: str) -> bool:
    """Whether a file that starts like this is the ontology whose ids have this prefix."""
    if named := re.search(r"^ontology: *([A-Za-z]+)\b(?!:)", head, re.MULTILINE):
        return named[1].upper() == prefix
    return bool(OPENING.search(head)) and f"\nid: {prefix}:" in head


def release(path: Path) -> str | None:
    found = _RELEASE.search(head_text(path))
    return found[1] if found else None


def read_terms(path: Path, prefix: str, *more_tags: str) -> tuple[dict[str, Term], int]:
    """The terms whose id has this prefix, and the number of all terms, imported ones included."""
    tag_line = re.compile(rf"\n[ \t]*(\[|(?:{'|'.join(_TAGS + more_tags)}):) *(.*)")
    stanzas: list[dict[str, list[str]]] = []
    tags: dict[str, list[str]] = defaultdict(list)
    has_typedefs = False
    for piece in pieces(path):
        for tag, value in tag_line.findall("\n" + piece.decode()):
            if tag == "[":
                tags = defaultdict(list)
                if value.startswith("Term]"):
                    stanzas.append(tags)
                has_typedefs |= value.startswith("Typedef]")
            else:
                tags[tag[:-1]].append(value.strip())
    terms = {term.id: term for term in map(Term, stanzas) if term.id.startswith(f"{prefix}:")}
    if stanzas and not terms:
        raise InputError(f"{path} is another ontology than {prefix}.")
    # An ontology ends with its [Typedef] stanzas: without them, a missing parent was cut off.
    if not has_typedefs:
        known = {one for term in terms.values() for one in (term.id, *term.ids("alt_id"))}
        parents = {parent for term in terms.values() for parent in term.ids("is_a")}
        if any(parent.startswith(f"{prefix}:") for parent in parents - known):
            raise InputError(
                f"{path} is cut off: some terms' parents are missing. Download it again."
            )
    return terms, len(stanzas)


def former_ids(terms: Mapping[str, Term]) -> dict[str, list[str]]:
    """For each term, its alternative ids and those of the obsolete terms that it alone replaces."""
    found = {term.id: term.ids("alt_id") for term in terms.values()}
    for term in terms.values():
        if term.obsolete and len(successors := term.ids("replaced_by")) == 1:
            found.get(successors[0], []).append(term.id)
    return {term_id: list(dict.fromkeys(ids)) for term_id, ids in found.items()}
