"""Which way a metabolite goes in a disease, from the concentrations in its HMDB record."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from statistics import median
from typing import NamedTuple

from metabolink.formats.xml_records import Element, child_texts
from metabolink.names.disease_words import without_abbreviation
from metabolink.names.signs import DOWN, UP, parse_fluid

# Patients' and controls' values come from different studies, so a smaller change says little.
LEAST_FOLD_CHANGE = 1.5

_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_VALUE = re.compile(rf"([<>]?) *({_NUMBER})(?: *[-\u2013] *({_NUMBER}|[A-Za-z]))?")
_AGE_GROUP = re.compile(r"newborn|infant|children|adolescent|adult|elderly")


class Sign(NamedTuple):
    disease_id: str
    fluid: str
    direction: str


class _Concentration(NamedTuple):
    condition: str
    fluid: str
    unit: str
    age_group: str | None
    value: float
    bound: str  # "<" or ">" where the value is only a limit


def signs_of(sections: Mapping[str, Element], disease_ids: Collection[str]) -> list[Sign]:
    """For each of these diseases and each fluid, whether patients' values are high or low."""
    abnormal = list(_concentrations(sections, "abnormal", "patient_information", "patient_age"))
    if not abnormal:
        return []
    normal = defaultdict(list)
    for one in _concentrations(sections, "normal", "subject_condition", "subject_age"):
        if one.condition.lower() in ("normal", ""):
            normal[one.fluid, one.unit].append(one)
    diseases = {without_abbreviation(disease): disease for disease in disease_ids}
    fold_changes = defaultdict(list)
    for one in abnormal:
        disease = diseases.get(without_abbreviation(one.condition))
        if disease and (fold_change := _fold_change(one, normal[one.fluid, one.unit])) is not None:
            fold_changes[disease, one.fluid].append(fold_change)
    signs = []
    for (disease, fluid), of_studies in fold_changes.items():
        if (typical := median(of_studies)) >= LEAST_FOLD_CHANGE:
            signs.append(Sign(disease, fluid, UP))
        elif typical <= 1 / LEAST_FOLD_CHANGE:
            signs.append(Sign(disease, fluid, DOWN))
    return signs


def _fold_change(patients: _Concentration, normals: list[_Concentration]) -> float | None:
    """Against controls of the same age, where there are any."""
    peers = [one for one in normals if one.age_group == patients.age_group] or normals
    usual = median(one.value for one in peers) if peers else 0
    if not usual:
        return None
    fold_change = patients.value / usual
    says_nothing = patients.bound == ("<" if fold_change > 1 else ">")
    return None if says_nothing else fold_change


def _concentrations(
    sections: Mapping[str, Element], kind: str, condition: str, age: str
) -> Iterator[_Concentration]:
    for entry in map(child_texts, sections.get(f"{kind}_concentrations", ())):
        fluid = parse_fluid(entry.get("biospecimen", "") or entry.get("biofluid", ""))
        value = typical_value(entry.get("concentration_value", ""))
        unit = entry.get("concentration_units", "").lower()
        if fluid and unit and value:
            age_group = _AGE_GROUP.match(entry.get(age, "").lower())
            yield _Concentration(
                entry.get(condition, ""), fluid, unit, age_group and age_group[0], *value
            )


def typical_value(text: str) -> tuple[float, str] | None:
    """The mean of "7.7 +/- 1.9" or "10.9 (0.8-21)", or the middle of "0.8-21", and any < or >."""
    found = _VALUE.match(text)
    if not found or (found[3] or "").isalpha():  # "3-Oct" was a range until a spreadsheet met it
        return None
    ends = [float(end.replace(",", "")) for end in found.groups()[1:] if end]
    return sum(ends) / len(ends), found[1] if len(ends) == 1 else ""
