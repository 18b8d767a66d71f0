"""A small world of made-up diseases, for the panel's tests that need no database."""

import io

import pandas as pd
import pytest

from metabolink.errors import NameNotResolvedError
from metabolink.formats.grid import table_source
from metabolink.graphml.panel.markers import Candidate, Link
from metabolink.names.entities import measure_resolver, metabolite_resolver
from metabolink.names.measures import known_measures
from metabolink.questions.panel import answer
from metabolink.questions.panel.knowledge import Knowledge, Marker, Markers
from metabolink.questions.panel.matching import Matcher
from metabolink.questions.panel.options import Reading
from metabolink.questions.panel.reading import as_source
from metabolink.questions.panel.sets import NamedSet
from metabolink.questions.panel.verdicts import Predicted
from metabolink.store.tables import table

NAMES = [
    *("Leucine", "Valine", "Isoleucine", "Phenylalanine", "Tyrosine", "Citrulline", "Arginine"),
    *("Orotic acid", "Ammonia", "Phenylacetic acid", "Urea", "Lactic acid", "Glycine", "Serine"),
    *("Argininosuccinic acid", "Xanthine"),
]
FILLERS = [f"Filler {first}{second}" for first in "bcdfghjk" for second in "aeiou"]
IDS = {name: f"HMDB99{n:05}" for n, name in enumerate(NAMES + FILLERS)}


def link(name, direction=None, fluid="blood", source="book", **more):
    fluids = {f"{direction}_in": [fluid]} if direction else {}
    return Link(IDS.get(name, name), source, direction, **fluids, **more)


DISEASES = [
    Candidate("phe", "High Phe", "1", genes=["PAH"], links=[
        link("Phenylalanine", "up", grade=15, indispensable=True), link("ratio:phe/tyr", "up"),
    ]),
    Candidate("both", "High Phe and Tyr", links=[
        link("Phenylalanine", "up"), link("Tyrosine", "up"),
    ]),
    Candidate("cit-up", "High Cit", links=[link("Citrulline", "up"), link("Urea", "down")]),
    Candidate("asa", "High Cit and ASA", links=[
        link("Citrulline", "up"), link("Argininosuccinic acid", "up"),
    ]),
    Candidate("cit-down", "Low Cit", genes=["OTC"], links=[
        link("Citrulline", "down"), link("Orotic acid", "up", "urine"), link("Ammonia", "up"),
    ]),
    Candidate("ether", "Low plasmalogens", families=["f"], links=[
        link("class:plasmalogens", "down"),
    ]),
    Candidate("sibling", "Its sibling", families=["f"], links=[link("Serine", "up")]),
    Candidate("unsigned", "Odd Leu", links=[link("Leucine"), link("Valine")]),
    Candidate("enzyme", "Enzyme defect", genes=["XDH"]),
    *(Candidate(name, f"Disease of {name}", links=[link(name, "up")]) for name in FILLERS),
]  # fmt: skip


class World:
    """Stands in for the graph."""

    drugs = ([], [])
    pathways = (NamedSet("bcaa", "BCAA degradation", [IDS[name] for name in NAMES[:3]]),)

    def __init__(self):
        resolver = metabolite_resolver(
            table("Metabolite", {"id": list(IDS.values()), "name": list(IDS)})
        )
        markers = {
            "class:plasmalogens": Marker("Plasmalogens", ["class:plasmalogens"]),
            "ratio:phe/tyr": Marker("Phe/Tyr", [IDS["Phenylalanine"]], [IDS["Tyrosine"]]),
        }
        effects = {"XDH": [(IDS["Xanthine"], 1, 0.9)]}
        markers = Markers(markers, {one: name for name, one in IDS.items()})
        self.knowledge = Knowledge({d.id: d for d in DISEASES}, markers, effects, resolver)
        self.matcher = Matcher(resolver, measure_resolver(known_measures()), [])

    def run(self, model):
        return None

    def find_diseases(self, text):
        if found := [d.id for d in DISEASES if d.name.lower() == text.lower()]:
            return found
        raise NameNotResolvedError(text)

    def disease_facts(self, text, model):
        disease = self.knowledge.diseases[self.find_diseases(text)[0]]
        guesses = {"Glycine": "up", "Serine": "up", "Xanthine": None}
        predicted = [Predicted(IDS[n], n, 0.5, way, "Why", "m") for n, way in guesses.items()]
        return disease.name, disease.links, predicted

    def question(self, given, **options):
        """Text stands for a file that holds it."""
        own = {k: options.pop(k) for k in list(options) if k not in Reading.__annotations__}
        for key in ("groups", "diagnoses"):
            if "\n" in str(options.get(key, "")):
                options[key] = table_source(io.BytesIO(options[key].encode()))
        source = as_source(io.BytesIO(given.encode()) if isinstance(given, str) else given)
        return answer.Question(source, Reading(**options), **own)

    def prepare(self, given, **options):
        return answer.prepare(self, self.question(given, **options))

    def ask(self, given, **options):
        question = self.question(given, **options)
        result = answer.answer(self, question, answer.prepare(self, question))
        frame = pd.DataFrame(result.rows, columns=result.columns)
        frame.attrs = result.extras | {"notes": result.notes}
        return frame

    def sample(self, values, **options):
        """The diseases for one sample of z-scores, which are 0 unless given. None is no value."""
        z = dict.fromkeys(NAMES[:8] + NAMES[9:14] + FILLERS, 0.0) | values
        rows = self.ask(pd.Series(z, name="z", dtype=float), effect="z", top=100, **options)
        return rows[rows["kind"] == "disease"].set_index("target_id")


@pytest.fixture(scope="session")
def world():
    return World()


@pytest.fixture(scope="session")
def measured_names():
    return NAMES[:8] + FILLERS
