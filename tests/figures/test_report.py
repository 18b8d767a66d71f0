import re
from xml.etree import ElementTree

import pytest
from matplotlib.colors import to_rgb

from metabolink.figures.report_figures import grid
from metabolink.graphml.evaluation.tuning import Point


def points(settings, values):
    return [Point(0, one, None, {"auc": v}) for one, v in zip(settings, values, strict=True)]


def brightness(element):
    fill = re.search(r"fill: (#\w+)", element.get("style", ""))
    return sum(to_rgb(fill[1] if fill else "black")) / 3


@pytest.mark.parametrize("values", [[0.6, 0.7, 0.9], [0.8, 0.8, 0.8], [0.8]])
def test_a_grid_over_one_setting_has_coloured_cells_that_its_figures_stand_out_from(values):
    svg = ElementTree.fromstring(
        grid(points([{"l2": n} for n, _ in enumerate(values)], values), ["auc"])
    )
    cells = svg.findall(".//{*}g[@id='QuadMesh_1']/{*}path")
    labels = [text for text in svg.findall(".//{*}text") if re.fullmatch(r"0\.\d{3}", text.text)]
    assert len(cells) == len(values)
    for cell, label in zip(cells, labels, strict=True):
        heights = [float(number) for number in re.findall(r"[\d.]+", cell.get("d"))[1::2]]
        assert max(heights) - min(heights) > 15
        assert abs(brightness(cell) - brightness(label)) > 0.4


def test_a_grid_over_three_settings_says_that_cells_are_maxima():
    settings = [{"l2": 1, "graph": 2, "rank": rank} for rank in (4, 8)]
    texts = set(ElementTree.fromstring(grid(points(settings, [0.9, 0.6]), ["auc"])).itertext())
    assert {"AUC, best over rank", "0.900"} < texts
