"""Answers `panel`: reads the table, matches its names, and ranks or compares."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from metabolink.errors import ChoiceError, InputError
from metabolink.graphml.panel.scoring import lacks_normal_values
from metabolink.graphml.threads import together
from metabolink.names.signs import parse_fluid
from metabolink.questions.panel import diagnoses, groups, reading, results, sets, verdicts
from metabolink.questions.panel.diagnoses import Diagnosed
from metabolink.questions.panel.facts import Facts
from metabolink.questions.panel.findings import Findings
from metabolink.questions.panel.matching import MATCH_COLUMNS, Matches, Panel
from metabolink.questions.panel.measurements import Measurements
from metabolink.questions.panel.options import Reading, Source
from metabolink.questions.panel.ranking import Ranker, Scored
from metabolink.questions.panel.samples import from_samples
from metabolink.wording import counted, option

COLUMNS = (
    *("kind", "target_id", "target", "score", "rank", "metabolites", "p_value", "fdr"),
    *("model", "sample", "omim_id", "mondo_id", "genes", "against", "measure_next"),
)
FINDING_FDR = 0.05
USUAL_FLUID = "blood"
FLUIDS = ("blood", "urine", "csf", "faeces", "saliva", "sweat", "cells", "tissue")
PLOTS = 10  # diseases of each sample
MOST_PLOTTED_SAMPLES = 20  # unless a report asks for all

Row = dict[str, Any]


@dataclass(frozen=True)
class Question:
    source: Source
    reading: Reading = field(default_factory=Reading)
    biospecimen: str | None = None
    rename: Mapping[str, str | None] | None = None
    disease: str | None = None
    model: str | None = None
    top: int = 10
    for_report: bool = False


@dataclass
class Answer:
    columns: Sequence[str]
    rows: list[Row]
    notes: list[str]
    # What a page needs besides: the table's samples and groups, and the markers to plot.
    extras: dict[str, Any] = field(default_factory=dict)
    page: dict[str, Any] = field(default_factory=dict)  # and what only a report needs


@dataclass
class Prepared:
    """A table, read and matched."""

    findings: Findings
    matches: Matches
    fluid: str
    diagnosed: Diagnosed | None
    notes: list[str]
    extras: dict[str, Any]

    def match_rows(self) -> list[Row]:
        return self.matches.rows([bool(row.any()) for row in self.findings.altered])


def list_matches(facts: Facts, question: Question) -> Answer:
    """How each entry is matched. That needs no choice of sample, or of the kind of values."""
    table = reading.read_panel(question.source, question.reading, facts.matcher.count_known)
    matches = facts.matcher.match(table.entries, question.rename)
    if isinstance(table, Measurements):
        rows, extras = matches.rows([None] * len(table.entries)), _layout(table)
    else:
        rows, extras = matches.rows(table.altered[:, 0].tolist()), {"columns": table.headings}
    extras["sheets"] = reading.sheet_names(question.source)
    return Answer(MATCH_COLUMNS, rows, table.notes, extras)


def prepare(facts: Facts, question: Question) -> Prepared:
    options = question.reading
    table = reading.read_panel(question.source, options, facts.matcher.count_known)
    matches = facts.matcher.match(table.entries, question.rename)
    if isinstance(table, Findings) and table.effect is None:
        notes = matches.notes(np.flatnonzero(table.altered).tolist(), "altered entries")
        if table.has_background and len(others := np.flatnonzero(~table.altered).tolist()):
            found = sum(map(matches.is_found, others))
            notes.append(f"Matched {found:,} of {len(others):,} background entries.")
    else:
        notes = matches.notes(range(len(table.entries)), "entries")

    fluid, diagnosed, extras = _fluid(question.biospecimen, table), None, {}
    if isinstance(table, Measurements):
        reading.require_choice(table, options)
        extras, controls = _layout(table), None
        if options.diagnoses is not None:
            diagnosed = diagnoses.read_diagnoses(
                options.diagnoses, table, facts.knowledge, facts.find_diseases
            )
            notes += diagnosed.notes
            controls = diagnosed.is_control(table.samples)
        table = from_samples(table, options, fluid, controls)
    else:
        results.require_read(table, str(question.source))
    if question.biospecimen is None and table.effect is not None:
        notes.append(f"Taken to be {fluid}. For another fluid, give {option('biospecimen')}.")
    extras |= {"fluid": fluid, "unit": table.unit if table.effect is not None else None}
    return Prepared(table, matches, fluid, diagnosed, table.notes + notes, extras)


def answer(facts: Facts, question: Question, prepared: Prepared) -> Answer:
    panel = Panel(prepared.findings, prepared.matches)
    if question.disease is not None and prepared.diagnosed is not None:
        raise InputError(f"Give {option('disease')} or {option('diagnoses')}, not both.")
    if question.disease is not None:
        result = _verdicts(facts, question, prepared, panel)
    elif prepared.diagnosed is not None:
        result = _found_diagnoses(_ranker(facts, question, prepared, panel), prepared)
    else:
        result = _ranking(facts, question, prepared, panel)
    result.notes += [*prepared.notes, "For research, not diagnosis."]
    result.extras |= prepared.extras
    return result


def _ranker(facts: Facts, question: Question, prepared: Prepared, panel: Panel) -> Ranker:
    findings = prepared.findings
    # Predictions help a list, which has little else. With values they gained nothing.
    run = facts.run(question.model) if question.model or not panel.is_signed else None
    knowledge, predicted, notes = together(
        lambda: facts.knowledge,
        lambda: (run.id, facts.predictions(run)) if run else (),
        lambda: facts.describe(run) if run else [],
    )
    known = knowledge.expectations(prepared.fluid, findings.is_study, *predicted)
    prepared.extras["model"] = run and run.model
    prepared.notes += notes
    return Ranker(knowledge, known, panel)


def _ranking(facts: Facts, question: Question, prepared: Prepared, panel: Panel) -> Answer:
    findings, ranker = prepared.findings, _ranker(facts, question, prepared, panel)
    enrichments = [sets.of_drugs(*facts.drugs, findings, prepared.matches)]
    if findings.has_background:
        enrichments.insert(0, sets.of_pathways(facts.pathways, panel))
    is_plotted = question.for_report or len(findings.samples) <= MOST_PLOTTED_SAMPLES
    rows, markers, passing = [], [], []
    for n, sample in enumerate(findings.samples):
        scored = ranker.score(n)
        own = [
            row | {"model": prepared.extras["model"]} for row in ranker.rows(scored, question.top)
        ]
        for row, place in zip(own[: PLOTS * is_plotted], scored.order, strict=False):
            whose = {"sample": sample, "target_id": row["target_id"]}
            markers += [whose | point for point in ranker.marker_points(scored, place)]
        own += [row for enrichment in enrichments for row in enrichment.rows(n, question.top)]
        rows += [row | {"sample": sample} for row in own]
        passing.append(_passing(scored))

    notes = [_headline(findings, passing, any(row["kind"] == "disease" for row in rows))]
    if findings.is_study:
        notes.append(
            "The sources describe rare diseases far better than common ones. To compare a study "
            f"with its own disease, give {option('disease')}."
        )
    if facts.drugs[0]:
        altered = np.flatnonzero(findings.altered.any(axis=1)).tolist()
        covered = sum(prepared.matches.measures[n] in facts.drugs[1] for n in altered)
        prepared.notes.append(
            f"The atlas covers {covered:,} of the {len(altered):,} altered entries."
        )
    extras = {"markers": markers, "headline": notes[0], "fdr_limit": FINDING_FDR}
    return Answer(COLUMNS, rows, notes, extras)


def _passing(scored: Scored) -> int:
    """How many diseases beat chance."""
    return 0 if scored.rates is None else int((scored.rates[scored.order] <= FINDING_FDR).sum())


def _headline(findings: Findings, passing: list[int], has_rows: bool) -> str:
    if not has_rows:
        return "No disease is ranked: nothing that is altered is known to point at one."
    if not findings.has_background:
        return (
            "No p-values, since what was measured is not known. "
            f"Give {option('background')}, or {option('where')}."
        )
    if not any(passing) and lacks_normal_values(findings.z).all():
        return (
            "Nearly every value is abnormal, so chance cannot be ruled out. The ranking does not "
            "need the normal results, but the p-values do."
        )
    if not any(passing):
        return (
            f"No disease beats chance (FDR {FINDING_FDR}), so the ranking is no more than a hint."
        )
    if len(passing) > 1:
        return (
            f"A disease beats chance (FDR {FINDING_FDR}) in {sum(map(bool, passing)):,} of "
            f"{len(passing):,} samples. In the others, the ranking is no more than a hint."
        )
    verb = "beats" if passing[0] == 1 else "beat"
    return f"{counted(passing[0], 'disease')} {verb} chance (FDR {FINDING_FDR})."


def _found_diagnoses(ranker: Ranker, prepared: Prepared) -> Answer:
    assert prepared.diagnosed
    rows = []
    passing: dict[bool, list[bool]] = {True: [], False: []}  # by whether it has a diagnosis
    for n, sample in enumerate(prepared.findings.samples):
        diagnosis = prepared.diagnosed.by_sample.get(sample or "")
        if diagnosis or sample in prepared.diagnosed.controls:
            scored = ranker.score(n)
            passing[bool(diagnosis)].append(bool(_passing(scored)))
            if diagnosis:
                rows.append({"sample": sample} | diagnoses.place_of(ranker, scored, diagnosis))
    if not rows:
        raise InputError("None of the chosen samples has a known diagnosis.")
    shares = diagnoses.shares_found(rows)
    headline = (
        f"Of {counted(len(rows), 'diagnosed sample')}, the right disease is first in "
        f"{shares['first']:.0%}, in the top three in {shares['top_three']:.0%} and in the top ten "
        f"in {shares['top_ten']:.0%}."
    )
    beaten = f"A disease beats chance (FDR {FINDING_FDR}) in {sum(passing[True]):,} of them"
    if controls := passing[False]:
        beaten += f", and in {sum(controls):,} of {counted(len(controls), 'control')}"
    return Answer(
        diagnoses.COLUMNS, rows, [headline, beaten + "."], {"found": shares, "headline": headline}
    )


def _verdicts(facts: Facts, question: Question, prepared: Prepared, panel: Panel) -> Answer:
    assert question.disease is not None
    name, links, predicted = facts.disease_facts(question.disease, question.model)
    samples, markers = prepared.findings.samples, facts.knowledge.markers
    rows = [
        row | {"sample": sample}
        for n, sample in enumerate(samples)
        for row in verdicts.verdicts(panel, n, links, predicted, markers, prepared.fluid)
    ]
    counts = Counter(row["verdict"] for row in rows)
    tally = ", ".join(f"{verdict} {counts[verdict]:,}" for verdict in verdicts.VERDICTS)
    notes = [f"Against {name}: {tally}."]
    if not predicted:
        notes.append("Nothing is predicted for it. Predictions need a trained model.")
    columns = (*verdicts.COLUMNS, *["sample"] * (len(samples) > 1))
    return Answer(columns, rows, notes, {"disease": name, "headline": notes[0]})


def _fluid(given: str | None, table: Findings | Measurements) -> str:
    if given is not None:
        if (fluid := parse_fluid(given)) not in FLUIDS:
            raise ChoiceError(
                f"{option('biospecimen')} is one of {', '.join(FLUIDS)}, not {given!r}. Plasma "
                "and serum count as blood.",
                "biospecimen",
                FLUIDS,
            )
        return str(fluid)
    stated = groups.stated_fluid(table.attributes) if isinstance(table, Measurements) else []
    fluids = {fluid for fluid in map(parse_fluid, stated) if fluid in FLUIDS}
    if len(fluids) > 1:
        raise ChoiceError(
            f"The samples are of several fluids. Choose one with {option('biospecimen')}.",
            "biospecimen",
            sorted(map(str, fluids)),
        )
    return str(fluids.pop()) if fluids else USUAL_FLUID


def _layout(measured: Measurements) -> dict[str, Any]:
    return {"samples": measured.samples, "groups": groups.group_choices(measured.attributes)}
