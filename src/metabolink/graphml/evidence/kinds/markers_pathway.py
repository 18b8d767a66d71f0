"""The metabolite shares a pathway with a known marker of the disease."""

from metabolink.graphml.data import Array
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Kind, Reason, Reasons
from metabolink.graphml.evidence.neighbours import Resemblance, by_cosine
from metabolink.graphml.evidence.shared_traits import shared_with_marker
from metabolink.graphml.paths import FROM_PATHWAY, LINKED_TO, TO_PATHWAY


def reasons(block: Block, rows: Array, columns: Array) -> Reasons:
    asked, fitted = block.metabolites.pathways, block.fitted_metabolites.pathways
    for pair, shared, marker in shared_with_marker(block, rows, columns, asked, fitted):
        pathway, other = block.pathway(shared), block.row(marker, fitted=True)
        sentence = f'it shares the pathway "{pathway.name}" with {other.name}, a known marker'
        path = (block.row(rows[pair]), TO_PATHWAY, pathway, FROM_PATHWAY, other, LINKED_TO)
        yield pair, Reason(sentence, ((*path, block.column(columns[pair])),))


PATHWAYS = Resemblance("pathways", by_cosine(lambda side: side.rows.pathways))
KIND = Kind("marker's pathway", reasons, row_resemblances=(PATHWAYS,), context_place=5)
