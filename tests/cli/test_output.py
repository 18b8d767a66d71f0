import sys

import pytest

from metabolink.cli.output import _print_table

HEADER = ["metabolite", "score", "reason"]
ROWS = [["[bold]Urea :pill:", 0.5, "shares a gene with a known marker " * 4]]


@pytest.mark.parametrize("width", [40, 80])
def test_a_table_fits_the_terminal_and_keeps_its_text(capsys, monkeypatch, width):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setenv("TERM", "dumb")
    _print_table(HEADER, ROWS)
    printed = capsys.readouterr().out
    assert max(map(len, printed.splitlines())) <= width
    assert printed.count("marker") == 4
    assert all(text in printed for text in ("[bold]Urea", ":pill:", "0.500"))


def test_piped_output_has_one_line_a_row(capsys):
    _print_table(HEADER, ROWS)
    assert capsys.readouterr().out.splitlines()[2:] == [
        f"{ROWS[0][0]}  0.500  {ROWS[0][2].strip()}"
    ]
