"""A source as a contributor would add it: a lab's notebook of graded markers."""

from metabolink.formats.stream import head_text
from metabolink.ingest.source import Publication, Source, Step
from metabolink.store.schema import COUNT, TEXT
from metabolink.store.tables import Tables, table_of_rows

LINKS = "Metabolite-ASSOCIATED_WITH-Disease"


def read_notebook(path, options):
    lines = head_text(path).splitlines()[1:]
    entries = [line.split(" | ") for line in lines]
    rows = [{"compound": name, "end": ill, "grade": int(grade)} for name, ill, grade in entries]
    diseases = [{"id": name} for name in sorted({row["end"] for row in rows})]
    tables = {"notebook_rows": rows, "Disease": diseases}
    return Tables({name: table_of_rows(name, rows) for name, rows in tables.items()}, len(lines))


def place_markers(store):
    ids = {node["name"]: node["id"] for node in store.nodes("Metabolite").to_pylist()}
    rows = store.table("notebook", "notebook_rows").to_pylist()
    links = [row | {"start": ids[row["compound"]]} for row in rows if row["compound"] in ids]
    return {("notebook", LINKS): table_of_rows(LINKS, links)}


SOURCE = Source(
    name="notebook",
    publication=Publication("A lab's notebook", "http://127.0.0.1/notebook.txt", megabytes=0.1),
    licence="CC0",
    recognise=lambda head: head.text.startswith("!notebook"),
    read=read_notebook,
    tables={
        "notebook_rows": {"compound": TEXT, "end": TEXT, "grade": COUNT},
        LINKS: {"grade": COUNT},
    },
    steps=(Step("notebook", place_markers, {"Metabolite", "notebook_rows"}),),
    task="disease",
)
