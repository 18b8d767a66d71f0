"""The benchmarks take too long for the tests, but a rename in the package must not break them."""

import runpy

import pytest
from support import ROOT

BENCHMARKS = ROOT / "benchmarks"


@pytest.mark.parametrize("script", sorted(BENCHMARKS.glob("*.py")), ids=lambda script: script.name)
def test_a_benchmark_finds_all_that_it_imports(script, monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    runpy.run_path(str(script))
