"""From a table of samples to findings: each sample against controls, or two groups compared."""

from __future__ import annotations

from pathlib import PurePath

import numpy as np

from metabolink.errors import ChoiceError, InputError
from metabolink.graphml.data import Array
from metabolink.graphml.panel import standardize
from metabolink.graphml.panel.scoring import ALTERED_Z
from metabolink.graphml.panel.standardize import FEWEST_VALUES, MAD_TO_SD, nanmedian
from metabolink.questions.panel import groups
from metabolink.questions.panel.findings import Z_WORD, Findings
from metabolink.questions.panel.layouts import Z_HEADING
from metabolink.questions.panel.measurements import Measurements
from metabolink.questions.panel.options import ALL_SAMPLES, VALUE_KINDS, Reading
from metabolink.wording import counted, option, quoted

STUDY_FDR = 0.05
FEWEST_AS_THEIR_OWN_CONTROLS = 10
LARGEST_LOG = 100  # no logarithm of a measurement comes near it, or is that many times another
Z_SPREADS = (0.7, 1.5)  # most metabolites of a table of z-scores have a spread between these
Z_CENTRE = 0.5  # and a median nearer to zero than this
DILUTED = ("urine", "faeces")  # their water content varies, and moves all values together

_KIND_NAMES = {"z": "z-scores", "log": "logarithms", "raw": "raw concentrations or peak areas"}


def from_samples(
    measured: Measurements, reading: Reading, fluid: str | None, controls: Array | None = None
) -> Findings:
    """`controls` marks the samples to scale against, where `reading` has no groups."""
    notes = list(measured.notes)
    kind = reading.values or _certain_kind(measured)
    if reading.values is None:
        notes.append(f"Read the values as {_KIND_NAMES[kind]}.")
    values, undetected = _on_an_additive_scale(measured, kind)
    if kind != "z" and fluid in DILUTED and len(values) >= standardize.FEWEST_FOR_SPREAD:
        values = values - nanmedian(values - nanmedian(values, 1)[:, None], 0)
        notes.append("Corrected each sample for dilution, by its median quotient.")
    if missing := int(np.isnan(values).sum()):
        notes.append(f"Missing or below detection, and left out: {counted(missing, 'value')}.")

    cases = None
    if reading.groups is not None:
        cases, controls = _cases_and_controls(measured, reading)
        if reading.case is not None and reading.sample is None and reading.diagnoses is None:
            return _compared(measured, values[:, cases], values[:, controls], kind, notes)
    chosen = _chosen(measured, reading, cases)
    if kind != "z":
        if controls is None or not controls.any():
            controls = _their_own_controls(measured)
            notes.append(f"No controls were named, so all {len(controls):,} samples serve as such.")
        else:
            _check_size(controls, "controls")
            notes.append(f"Scaled against {counted(int(controls.sum()), 'control')}.")
        values = standardize.against_controls(values, controls, undetected)
    z = values[:, chosen]
    names: list[str | None] = [measured.samples[n] for n in chosen]
    return Findings(measured.entries, z, np.abs(z) >= ALTERED_Z, z, samples=names, notes=notes)


def _certain_kind(measured: Measurements) -> str:
    values = measured.values
    if measured.kind:
        return measured.kind
    if Z_HEADING.fullmatch(measured.value_heading) or all(
        map(Z_HEADING.fullmatch, measured.samples)
    ):
        return "z"
    if (values < 0).any():
        titles = f"{PurePath(measured.name).name} {measured.value_heading}"
        if (
            Z_WORD.search(titles)
            or all(map(Z_WORD.search, measured.samples))
            or _is_standard(values)
        ):
            return "z"
    elif (values > 0).any():
        low, high = np.percentile(values[values > 0], (5, 95))
        if np.nanmax(values) > LARGEST_LOG or high / low > LARGEST_LOG:
            return "raw"
    raise ChoiceError(
        f"The values of {measured.name} run from {np.fmin.reduce(values, None):.3g} to "
        f"{np.fmax.reduce(values, None):.3g}, which does not show what they are. Say it with "
        f"{option('values')}: z (z-scores), log (logarithms) or raw (concentrations or areas).",
        "values",
        VALUE_KINDS,
    )


def _is_standard(values: Array) -> bool:
    """Whether nearly every metabolite lies about 0 with a spread near 1."""
    values = values[np.isfinite(values).sum(axis=1) >= standardize.FEWEST_FOR_SPREAD]
    centre = nanmedian(values, 1)
    spread = MAD_TO_SD * nanmedian(np.abs(values - centre[:, None]), 1)
    standard = (np.abs(centre) < Z_CENTRE) & (Z_SPREADS[0] < spread) & (spread < Z_SPREADS[1])
    return bool(len(values) >= standardize.FEWEST_FOR_SPREAD and standard.mean() > 3 / 4)


def _on_an_additive_scale(measured: Measurements, kind: str) -> tuple[Array, Array]:
    """The values, and which are below detection."""
    if kind != "raw":
        return measured.values, measured.undetected
    negative = measured.values < 0
    # A blank's subtraction leaves the odd negative value, and no more.
    if negative.sum() > np.isfinite(measured.values).sum() / 10:
        raise ChoiceError(
            f"{measured.name} has {counted(int(negative.sum()), 'negative value')}, so it holds "
            f"no raw values. For {option('values')}, choose z or log.",
            "values",
            VALUE_KINDS[:2],
        )
    return standardize.log2_values(measured.values), measured.undetected | (measured.values <= 0)


def _cases_and_controls(measured: Measurements, reading: Reading) -> tuple[Array, Array]:
    if isinstance(reading.groups, str):
        labels = groups.named_groups(measured, reading.groups)
    else:
        assert reading.groups is not None
        wanted = [label for label in (reading.case, reading.control) if label is not None]
        attributes = groups.read_attributes(reading.groups, measured)
        labels = groups.groups_among(attributes, str(reading.groups), wanted)
    if reading.case is None:
        controls = groups.group_members(labels, reading.control, "control")
        return ~controls, controls
    cases = groups.group_members(labels, reading.case, "case")
    others = {label for label, is_case in zip(labels, cases, strict=True) if label and not is_case}
    control = reading.control or (others.pop() if len(others) == 1 else None)
    controls = groups.group_members(labels, control, "control")
    if (cases & controls).any():
        raise InputError(f"{option('case')} and {option('control')} must be different groups.")
    return cases, controls


def _compared(
    measured: Measurements, cases: Array, controls: Array, kind: str, notes: list[str]
) -> Findings:
    for group, name in ((cases, "cases"), (controls, "controls")):
        _check_size(np.ones(group.shape[1], bool), name)
    test = standardize.compare_groups(cases, controls)
    altered = test.fdr < STUDY_FDR
    notes.append(
        f"Compared {cases.shape[1]:,} cases with {controls.shape[1]:,} controls by Welch's t-test: "
        f"{altered.sum():,} of {np.isfinite(test.t).sum():,} entries differ at FDR {STUDY_FDR}."
    )
    effect = np.where(np.isfinite(test.t), test.difference, np.nan)
    return Findings(
        measured.entries,
        test.t[:, None],
        altered[:, None],
        effect[:, None],
        unit="log2 fold change" if kind == "raw" else "difference",
        is_study=True,
        notes=notes,
    )


def _chosen(measured: Measurements, reading: Reading, cases: Array | None) -> list[int]:
    places = {name: n for n, name in enumerate(measured.samples)}
    wanted = reading.sample
    if wanted is None or (wanted == [ALL_SAMPLES] and ALL_SAMPLES not in places):
        # Asked for by name, all means the controls too, unless the cases are named.
        everyone = cases is None or (wanted is not None and reading.case is None)
        chosen = [n for n in places.values() if everyone or (cases is not None and cases[n])]
        if not chosen:
            raise InputError(f"Every sample of {measured.name} is a control.")
        return chosen
    for name in wanted:
        if name not in places:
            raise ChoiceError(
                f"{measured.name} has no sample {name!r}. It has {quoted(places)}.",
                "sample",
                [*places, ALL_SAMPLES],
            )
    return [places[name] for name in dict.fromkeys(wanted)]


def _their_own_controls(measured: Measurements) -> Array:
    if len(measured.samples) < FEWEST_AS_THEIR_OWN_CONTROLS:
        raise ChoiceError(
            f"Values that are not z-scores need controls to be compared with, and {measured.name} "
            f"has only {counted(len(measured.samples), 'sample')}. Name the controls with "
            f"{option('groups')} and {option('control')}.",
            "groups",
            list(groups.group_choices(measured.attributes)),
        )
    return np.ones(len(measured.samples), bool)


def _check_size(members: Array, name: str) -> None:
    if members.sum() < FEWEST_VALUES:
        raise InputError(
            f"At least {FEWEST_VALUES} {name} are needed, and there are {members.sum()}."
        )
