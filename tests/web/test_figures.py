"""What the figures choose to show, which needs no browser."""

from lxml import etree

from metabolink.figures import source_names
from metabolink.figures.markers import MOST_VERDICTS, verdict_plot
from metabolink.figures.reasons import reason_drawing
from metabolink.ingest.sources import SOURCES


def texts(svg, element):
    return [" ".join(one.itertext()) for one in etree.fromstring(svg).iter(f"{{*}}{element}")]


def test_many_confirmations_do_not_crowd_a_contradiction_out_of_the_plot():
    known = {"source": "hmdb", "score": None, "expected": "up"}
    rows = [known | {"metabolite": f"M{n}", "verdict": "confirms", "effect": 3} for n in range(40)]
    rows.append(known | {"metabolite": "Urea", "verdict": "contradicts", "effect": -6})
    rows.append(known | {"metabolite": "X", "verdict": "unexpected", "effect": 9, "source": None})
    plot = verdict_plot(rows, "z", "Gout")
    markers = texts(plot, "title")
    assert len(markers) == MOST_VERDICTS and markers[-1] == "Urea: the other way"
    assert f"({MOST_VERDICTS} of 41," in " ".join(" ".join(texts(plot, "text")).split())
    assert verdict_plot(rows[-1:], "z", "Gout") is None


def test_a_disease_and_its_term_of_the_same_name_are_one_box():
    def boxes(term):
        steps = [("gene", "XDH"), ("disease term", term), ("disease", "Gout")]
        nodes = [{"kind": k, "name": name, "id": None, "is_asked": False} for k, name in steps]
        links = [{"type": "IMPLICATED_IN", "direction": 1}, {"type": "MAPS_TO", "direction": -1}]
        drawing = {"reaction": None, "paths": [{"nodes": nodes, "links": links}]}
        return texts(reason_drawing(drawing, "title"), "text")

    assert boxes("GOUT") == ["implicated in", "GENE", "XDH", "DISEASE", "Gout"]
    assert "Arthritis" in boxes("Arthritis")


def test_every_public_source_has_a_name_for_readers():
    assert set(source_names.SOURCES) == {name for name, one in SOURCES.items() if one.publication}
