"""What each disease expects of each marker in one fluid, from all that is known of it."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

# A marker's weight runs from 0 to 1, where 1 is a sign that defines the disease.
GRADED = 0.8  # of a link that its source grades as highly as `TOP_GRADE`
TOP_GRADE = 15  # dIEM's weight for a critical substrate
GRADE_POWER = 0.4
SIGNED = 0.55  # of a link with a direction, that every patient shows
USUAL_FREQUENCY = 0.6  # where none is given
UNSIGNED = 0.3
UNSIGNED_DOWN = 0.4  # most reported changes are rises
FEW_LINKS = 12  # a source that gives a disease more than this is less choosy
FAINTEST = 0.01  # a link of a disease with over ten thousand says nothing
OTHER_FLUID = 0.8
MECHANISM = 0.6  # times the strength of a gene's effect
MECHANISM_MASS = 1.5  # a promiscuous enzyme's effects shrink once their weights sum to more
PREDICTED = 0.3  # times the predicted link's score
WEAKEST_INFERRED = 0.08  # a weight below this is dropped, unless a source gives the link
EVERYDAY = 0.5  # of a change that diet, medicines or handling also cause
TREATMENT = 0.7  # of a treatment, against the finding that it is given for
SHARED_BY = 10  # diseases; a marker that far more have is often a side effect of illness
SHARED_POWER = 0.15
LEADING_MARKERS = 8  # a disease's further markers mostly repeat these, and weigh ever less
LIFT_POWER = 0.1  # of how far a disease's best marker falls short of a defining one

# What a normal value costs: for an indispensable marker, and for others by their weight.
INDISPENSABLE_PENALTY = 0.5
PENALTY = 0.25

# The prior, on the scale of the score.
PER_SOURCE = 0.5
IN_OMIM = 0.5
HAS_A_GENE = 1.0
MOST_GENES = 20  # a disease with more is no defect of one gene
PER_TENFOLD_INCIDENCE = 0.6
RAREST, COMMONEST = 1e-8, 1e-4  # incidences
USUAL_INCIDENCE = 1e-6  # where none is given for a gene's disease that several sources describe
PER_LOG_PHENOTYPES = 0.1
TIE_BREAK = 0.005  # of two diseases that are otherwise equal, the one with fewer links leads
IN_A_STUDY = 0.3  # of the part that sources and phenotypes give; the rest does not apply

SIGNS = {"up": 1, "down": -1}
DIRECTIONS = {1: "up", -1: "down"}
Change = tuple[str, int]  # a marker's id, and 1 for raised or -1 for lowered


class Link(NamedTuple):
    marker: str
    source: str
    direction: str | None = None  # up, down or both
    up_in: Sequence[str] | None = None  # fluids
    down_in: Sequence[str] | None = None
    frequency: float | None = None
    grade: float | None = None
    indispensable: bool | None = None

    def signs(self, fluid: str) -> dict[int, str | None]:
        """Which ways the marker moves, each with the fluid where that is not the one asked for."""
        fluids = {1: self.up_in or (), -1: self.down_in or ()}
        stated = [sign for name, sign in SIGNS.items() if self.direction in (name, "both")]
        if here := [sign for sign in stated if fluid in fluids[sign]]:
            return dict.fromkeys(here)
        return {sign: next(iter(fluids[sign]), None) for sign in stated}


@dataclass(frozen=True)
class Candidate:
    id: str
    name: str
    omim_id: str | None = None
    mondo_id: str | None = None
    genes: Sequence[str] = ()
    families: Sequence[str] = ()  # the ids of its own and of nearby broader concepts
    incidence: float | None = None
    phenotype_count: int = 0
    links: Sequence[Link] = ()


class Expectation(NamedTuple):
    weight: float
    basis: str  # link, mechanism, related disease, predicted or treatment
    detail: str = ""  # the sources, the gene, the predicted score or the finding that is treated
    penalty: float = 0.0
    fluid: str | None = None  # where it is known from another fluid alone
    is_signed: bool = True


Profile = dict[Change, Expectation]


def prior(disease: Candidate, is_study: bool) -> float:
    """Well-described diseases are the commoner ones. One person's outliers suggest a gene."""
    sources = len({link.source for link in disease.links})
    described = PER_SOURCE * sources + PER_LOG_PHENOTYPES * math.log1p(disease.phenotype_count)
    described -= TIE_BREAK * math.log1p(len(disease.links))
    if is_study:
        return IN_A_STUDY * described
    usual = USUAL_INCIDENCE if sources > 1 and disease.genes else RAREST
    incidence = min(max(disease.incidence or usual, RAREST), COMMONEST)
    return (
        described
        + IN_OMIM * bool(disease.omim_id)
        + HAS_A_GENE * (0 < len(disease.genes) <= MOST_GENES)
        + PER_TENFOLD_INCIDENCE * math.log10(incidence / RAREST)
    )


def from_links(links: Sequence[Link], fluid: str) -> Profile:
    """Sources that agree add up. A link without a direction takes one from another source."""
    counts = Counter(link.source for link in links)
    known_signs: dict[str, dict[int, str | None]] = defaultdict(dict)
    for link in links:
        if link.direction:
            known_signs[link.marker] |= link.signs(fluid)
    by_source: dict[str, Profile] = defaultdict(dict)
    for link in links:
        if (weight := _weight(link, counts[link.source])) < FAINTEST:
            continue
        signs = link.signs(fluid) if link.direction else known_signs.get(link.marker)
        for sign, elsewhere in (signs or {1: None, -1: None}).items():
            if not signs:
                share, penalty = (1, PENALTY * weight) if sign > 0 else (UNSIGNED_DOWN, 0)
            elif elsewhere or len(signs) > 1:
                share, penalty = OTHER_FLUID if elsewhere else 1, 0
            else:
                share, penalty = (
                    1,
                    INDISPENSABLE_PENALTY if link.indispensable else PENALTY * weight,
                )
            found = Expectation(
                weight * share, "link", link.source, penalty, elsewhere, bool(signs)
            )
            keep_stronger(by_source[link.source], (link.marker, sign), found)
    return combined(by_source.values())


def from_effects(effects: Iterable[tuple[str, str, int, float]], gene_count: int) -> Profile:
    """From the gene, marker, sign (0 if unknown) and strength of each effect of a defect."""
    profile: Profile = {}
    for gene, marker, sign, strength in effects:
        # A patient has a defect in only one of the disease's genes.
        weight = MECHANISM * strength * gene_count**-0.25
        for way, share in {sign: 1.0}.items() if sign else ((1, 1.0), (-1, UNSIGNED_DOWN)):
            found = Expectation(weight * share, "mechanism", gene, is_signed=bool(sign))
            if found.weight >= WEAKEST_INFERRED:
                keep_stronger(profile, (marker, way), found)
    mass = sum(found.weight for found in profile.values())
    return scaled(profile, math.sqrt(MECHANISM_MASS / mass)) if mass > MECHANISM_MASS else profile


def from_predictions(predicted: Iterable[tuple[str, float, str | None]]) -> Profile:
    """From the marker, score and direction of each predicted link."""
    return {
        (marker, SIGNS.get(direction or "", 1)): Expectation(
            PREDICTED * min(score, 1), "predicted", f"{score:.2f}", is_signed=direction in SIGNS
        )
        for marker, score, direction in predicted
        if score > 0
    }


def combined(profiles: Iterable[Profile]) -> Profile:
    """Noisy-or of the weights. The first profile that has a marker says what it rests on."""
    total: Profile = {}
    for profile in profiles:
        for change, new in profile.items():
            if (old := total.get(change)) is None:
                total[change] = new
                continue
            is_alike = old.basis == new.basis
            total[change] = old._replace(
                weight=1 - (1 - old.weight) * (1 - new.weight),
                detail=f"{old.detail}, {new.detail}" if is_alike else old.detail,
                penalty=max(old.penalty, new.penalty),
                fluid=old.fluid and new.fluid if is_alike else old.fluid,
            )
    return total


def in_daily_life(
    profiles: Sequence[Profile],
    everyday: Iterable[Change],
    treatments: Mapping[Change, Sequence[str]],
    names: Mapping[str, str],
) -> list[Profile]:
    """The profiles, allowing for what moves a marker besides the disease that it is a marker of.

    `everyday` are the changes that diet, medicines or handling cause, and `treatments` the
    markers that rise when a finding is treated.
    """
    shared = Counter(
        change
        for profile in profiles
        for change, found in profile.items()
        if found.basis == "link" and found.is_signed
    )
    factors = {change: (1 + n / SHARED_BY) ** -SHARED_POWER for change, n in shared.items()}
    factors |= {change: EVERYDAY * factors.get(change, 1) for change in everyday}
    adjusted = []
    for profile in profiles:
        result = dict(profile)
        for change in profile.keys() & factors.keys():
            result[change] = Expectation(profile[change][0] * factors[change], *profile[change][1:])
        for change in sorted(profile.keys() & treatments.keys()):
            found = profile[change]
            weight = TREATMENT * found.weight * (1 + shared[change] / SHARED_BY) ** -SHARED_POWER
            if found.basis == "link" and found.is_signed and weight >= WEAKEST_INFERRED:
                treated = f"{'raised' if change[1] > 0 else 'lowered'} {names[change[0]]}"
                for given in treatments[change]:
                    keep_stronger(result, (given, 1), Expectation(weight, "treatment", treated))
        adjusted.append(result)
    return adjusted


def balanced(profile: Profile, scale: float) -> Profile:
    """Evens out how fully diseases are described: by a long list, or by one ungraded marker."""
    ranked = sorted(profile.items(), key=lambda pair: -pair[1].weight)
    lift = scale * (GRADED / ranked[0][1].weight) ** LIFT_POWER if ranked else 1
    result, place, last = {}, 0, math.inf
    for position, (change, found) in enumerate(ranked, 1):
        place, last = position if found.weight < last else place, found.weight  # ties share a place
        factor = lift * math.sqrt(min(LEADING_MARKERS / place, 1))
        result[change] = Expectation(found.weight * factor, *found[1:])
    return result


def keep_stronger(profile: Profile, change: Change, found: Expectation) -> None:
    if change not in profile or profile[change].weight < found.weight:
        profile[change] = found


def scaled(profile: Profile, factor: float) -> Profile:
    return {
        change: found._replace(weight=found.weight * factor)
        for change, found in profile.items()
        if found.weight * factor >= WEAKEST_INFERRED
    }


def _weight(link: Link, links_in_source: int) -> float:
    if link.grade:
        return float(GRADED * min(link.grade / TOP_GRADE, 1) ** GRADE_POWER)
    choosiness = math.sqrt(min(FEW_LINKS / links_in_source, 1))
    if link.direction is None:
        return UNSIGNED * choosiness
    frequency = USUAL_FREQUENCY if link.frequency is None else link.frequency
    return SIGNED * math.sqrt(frequency) * choosiness
