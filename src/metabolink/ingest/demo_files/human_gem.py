"""The demo's reactions, in the layout of Human-GEM's workbook."""

from __future__ import annotations

import io
import re
from datetime import datetime

from xlsxwriter import Workbook

from metabolink.ingest.demo_files.facts import NOTICE, facts

_SIGNS = re.compile(r"( \+ | <?=> )")


def workbook() -> bytes:
    reactions = facts("reactions")
    genes = sorted({gene for row in reactions for gene in re.findall(r"[A-Z]\w+", row["genes"])})
    compounds = sorted(
        {name.removesuffix("[e]") for r in reactions for name in _SIGNS.split(r["equation"])[::2]}
    )
    sheets: dict[str, list[tuple[str, ...]]] = {
        "RXNS": [
            ("ID", "EQUATION", "GENE ASSOCIATION", "SUBSYSTEM"),
            *(
                (f"DEMO{n:02}", _in_cytosol(row["equation"]), row["genes"], row["subsystem"])
                for n, row in enumerate(reactions, 1)
            ),
        ],
        "METS": [("ID", "NAME", "MIRIAM"), *((f"{name}[c]", name, "") for name in compounds)],
        "GENES": [("NAME", "MIRIAM", "SHORT NAME"), *((gene, "", gene) for gene in genes)],
        "MODEL": [("ID", "NOTES"), ("Human-GEM", NOTICE)],
    }
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2020, 1, 1)})  # for the same bytes every time
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


def _in_cytosol(equation: str) -> str:
    parts = _SIGNS.split(equation)
    parts[::2] = [name if name.endswith("]") else f"{name}[c]" for name in parts[::2]]
    return "".join(parts)
