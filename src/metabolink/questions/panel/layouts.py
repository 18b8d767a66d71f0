"""Plain tables of samples by metabolites, either way round, and how to tell them from results."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import islice

from metabolink.errors import InputError
from metabolink.formats.numbers import is_number
from metabolink.formats.sheet import Sheet
from metabolink.ingest.readers import naming
from metabolink.ingest.readers.headings import SAMPLES
from metabolink.questions.panel.entries import HEADINGS, Entry, naming_columns, read_entries
from metabolink.questions.panel.measurements import Measurements, from_cells
from metabolink.wording import quoted

NAMES_TRIED = 60  # of each side of a table, to see which side holds the metabolites
CELLS_TRIED = 20  # of a column, to see whether it holds numbers
# So many columns of numbers, with no statistic among them, are samples.
MANY_SAMPLES = 8
NUMBERED_SAMPLES = 3  # where their headings differ only in a number

_SURE_HEADINGS = set(HEADINGS) - {"id", "name"}
VALUE_HEADINGS = ("value", "concentration", "result", "z", "z score", "intensity", "area")
Z_HEADING = re.compile(r"(.*[ _(])?(z.?scores?|z.?values?|sds)\b.*|z", re.IGNORECASE)
# Columns of numbers that describe a metabolite, and are no sample.
_ANNOTATION = re.compile(
    r"(comp|chem|chemical|lib|row|feature|peak|other|alignment)_?id|(\w+_)?sortorder|index|no"
    r"|r[it](_min|_sec)?|(\w+_)?retention_?(time|index)|(\w+_)?(mass|m_?z)|mass_to_charge|mw"
    r"|molecular_weight|charge|taxid|reliability|chemical_shift|database_version|type"
    r"|search_engine\w*|smallmolecule_\w+|l?lo[dq]|uloq|chemspider|msi_level"
)
STATISTIC = re.compile(
    r"^([pq]|fc|beta)$|(?<![a-z0-9])(fdr|vip|[pq].?(val|adj)|log2?.?fc|fold.?change)",
    re.IGNORECASE,
)

CountKnown = Callable[[Sequence[str]], int]  # how many of these names are metabolites


def read_crosswise(
    sheet: Sheet, column: str | None, attribute_names: Collection[str], count_known: CountKnown
) -> Measurements | None:
    """A table whose samples run down its rows, or None for any other."""
    if sheet.header_line is None or not sheet.rows:
        return None
    if column is None and _has_samples_in_rows(sheet, count_known):
        return from_sample_rows(sheet, attribute_names)
    samples, names = sheet.find(*SAMPLES), naming_columns(sheet, column)[-1]
    if samples is not None and _is_long(sheet, samples, names):
        return _from_long(sheet, column, samples)
    return None


def read_columns(
    sheet: Sheet, column: str | None, attribute_names: Collection[str], is_expected: bool
) -> Measurements | None:
    """A table with a column for each sample. Unless that `is_expected`, it has to look so."""
    columns = sample_columns(sheet, naming_columns(sheet, column))
    if columns and (is_expected or _are_samples([sheet.header[n] for n in columns])):
        return from_metabolite_rows(sheet, columns, column, attribute_names)
    return None


def from_metabolite_rows(
    sheet: Sheet,
    columns: Sequence[int],
    column: str | None = None,
    attribute_names: Collection[str] = (),
) -> Measurements:
    """`columns` are those of the samples, and `column` is the heading of the names."""
    entries = read_entries(sheet, column)[0]
    named = [(entry, row) for entry, row in zip(entries, sheet.rows, strict=True) if entry.name]
    return from_cells(
        sheet.name,
        [entry for entry, _ in named],
        [sheet.header[n] for n in columns],
        [[row.cells[n] for n in columns] for _, row in named],
        attribute_names,
    )


def from_sample_rows(sheet: Sheet, attribute_names: Collection[str] = ()) -> Measurements:
    samples = sheet.find(*sorted(SAMPLES, key=lambda heading: "sample" not in heading)) or 0
    columns = list(zip(*(row.cells for row in sheet.rows), strict=True))
    kept = [n for n in range(len(columns)) if n != samples and sheet.header[n]]
    return from_cells(
        sheet.name,
        [Entry(sheet.header_line or 1, sheet.header[n]) for n in kept],
        sheet.cells(samples),
        [columns[n] for n in kept],
        attribute_names,
    )


def _from_long(sheet: Sheet, column: str | None, samples: int) -> Measurements:
    """A row for each sample and metabolite, as laboratory systems export them."""
    entries, naming_at = read_entries(sheet, column)
    numeric = sample_columns(sheet, [*naming_at, samples])
    values = [n for n in numeric if sheet.is_under(n, VALUE_HEADINGS)] or numeric
    if len(values) != 1:
        found = [sheet.header[n] for n in values]
        raise InputError(
            f"{sheet.name} has a row for each sample and metabolite. It needs one column of "
            f"values, headed 'value', and has {quoted(found) or 'none'}."
        )
    first_rows: dict[str, list[str]] = {}
    table: dict[tuple[str, ...], tuple[Entry, dict[str, str]]] = {}
    for entry, (line, cells) in zip(entries, sheet.rows, strict=True):
        if entry.name:
            first_rows.setdefault(cells[samples], cells)
            by_sample = table.setdefault(tuple(entry.texts), (entry, {}))[1]
            if by_sample.setdefault(cells[samples], cells[values[0]]) != cells[values[0]]:
                raise InputError(
                    f"{sheet.name}, line {line}: {entry.name!r} has a second value for the sample "
                    f"{cells[samples]!r}. Keep one."
                )
    measured = from_cells(
        sheet.name,
        [entry for entry, _ in table.values()],
        list(first_rows),
        [[cells.get(sample, "") for sample in first_rows] for _, cells in table.values()],
    )
    for n in sheet.unused([*naming_at, samples, *values]):
        measured.attributes[sheet.header[n]] = [cells[n] for cells in first_rows.values()]
    measured.value_heading = sheet.header[values[0]]
    return measured


def _has_samples_in_rows(sheet: Sheet, count_known: CountKnown) -> bool:
    """Whether more of the headings than of the rows' names are metabolites."""
    columns = range(len(sheet.header))
    if any(sheet.is_under(n, _SURE_HEADINGS) for n in columns):
        return False
    has_heading = sheet.find(*SAMPLES) is not None
    # Short headings such as p, FC and SE are also the symbols of compounds.
    across = [
        heading
        for n, heading in enumerate(sheet.header)
        if n and (has_heading or len(heading) > 2) and _holds_numbers(sheet, n)
    ]
    down = next((sheet.cells(n) for n in columns if naming.can_name(sheet, n)), [])
    known_across, known_down = (_estimate_known(names, count_known) for names in (across, down))
    if has_heading:
        return bool(across) and known_across >= known_down
    return known_across > max(1, known_down)


def _estimate_known(names: list[str], count_known: CountKnown) -> float:
    tried = names[:: max(1, len(names) // NAMES_TRIED)]
    wordy = [name for name in tried if name and not is_number(name)]
    return count_known(wordy) * len(names) / len(tried) if wordy else 0


def _is_long(sheet: Sheet, samples: int, names: int) -> bool:
    pairs = set(zip(sheet.cells(samples), sheet.cells(names), strict=True))
    return len(pairs) > len(set(sheet.cells(names)))


def sample_columns(sheet: Sheet, used: Collection[int]) -> list[int]:
    """The columns that could each hold a sample, where the metabolites are the rows."""
    return [
        n
        for n, heading in enumerate(sheet.header)
        if n not in used
        and (heading or n)
        and not sheet.is_under(n, HEADINGS)
        and not _ANNOTATION.fullmatch("_".join(re.findall(r"[a-z0-9]+", heading.casefold())))
        and _holds_numbers(sheet, n)
    ]


def _are_samples(headings: list[str]) -> bool:
    if any(map(STATISTIC.search, headings)):
        return False
    stems = Counter(re.sub(r"\d+", "0", heading) for heading in headings if heading)
    return len(headings) >= MANY_SAMPLES or max(stems.values(), default=0) >= NUMBERED_SAMPLES


def _holds_numbers(sheet: Sheet, column: int) -> bool:
    """A few of its first cells will do: rows of groups, or a run of ND, may come first."""
    first = list(islice(filter(None, (row.cells[column] for row in sheet.rows)), CELLS_TRIED))
    needed = max(1, len(first) // 4)
    numbers = (cell for cell in first if cell.startswith("<") or is_number(cell))
    return len(list(islice(numbers, needed))) == needed
