"""A gene of the disease blocks a reaction, which raises or lowers the metabolite."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from metabolink.graphml.data import Array, Diseases, Genes
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.annotations import Annotations, defect_genes
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Features, Kind, Reason, Reasons
from metabolink.graphml.mechanism.defects import disease_effects, expected_chances
from metabolink.graphml.mechanism.effects import Effect
from metabolink.graphml.mechanism.network import Reaction
from metabolink.graphml.mechanism.wording import in_words, plain_name
from metabolink.graphml.paths import Node, Path

# The least strength that is given as a reason. A fall is less sure than a rise.
LEAST_RISE, LEAST_FALL = 0.1, 0.2
# The share of the network's score that a candidate without links keeps, as a reaction leads to it
# or none does.
_EXPLAINED, _UNEXPLAINED = 0.25, 0.05

_Expected = tuple[int, Effect, float]  # a column, its effect on a metabolite, and the link's chance


def direct(pairs: Annotations) -> Features:
    all_genes = pairs.rows.all_genes
    if not all_genes.reactions.reactions:
        return {}
    by_metabolite = pairs.columns.remember(
        "effects", lambda: _by_metabolite(pairs.columns, all_genes)
    )
    cells: list[dict[tuple[int, int], float]] = [{}, {}, {}, {}, {}]
    strength, raised, lowered, blocked, chance = cells
    for row, metabolite in enumerate(pairs.rows.ids):
        for column, effect, expected in by_metabolite.get(metabolite, ()):
            at = row, column
            strength[at], chance[at] = effect.strength, expected
            if effect.sign:
                (raised if effect.sign > 0 else lowered)[at] = effect.strength
            if len(effect.path) == 1:
                blocked[at] = effect.strength
    names = "strength", "raised", "lowered", "in the blocked reaction", "root of chance"
    shape = len(pairs.rows), len(pairs.columns)
    return {
        name: sparse.from_cells(own, shape).sqrt() for name, own in zip(names, cells, strict=True)
    }


def joined_with(block: Block, scores: Array) -> Array:
    """The network's scores for the block, changed in place by what the reactions alone say."""
    if block.data.candidates is not None:
        unlinked = np.append(block.data.candidates, False)[block.row_positions]
        explained = _feature(block, "strength")[unlinked] ** 2 >= LEAST_RISE
        scores[unlinked] *= np.where(explained, _EXPLAINED, _UNEXPLAINED)
    scores += (1 - scores) * chances(block)  # either may be right
    return scores


def signed_strengths(block: Block) -> Array:
    return np.asarray(_feature(block, "raised") ** 2 - _feature(block, "lowered") ** 2)


def chances(block: Block) -> Array:
    """Of each pair to be a link, by the reactions alone."""
    return _feature(block, "root of chance") ** 2


def reasons(block: Block, rows: Array, columns: Array) -> Reasons:
    used, places = np.unique_inverse(columns)
    effects = _effects(block.diseases.take(used), block.metabolites.all_genes)
    for pair, (row, place) in enumerate(zip(rows, places, strict=True)):
        effect = effects[place].get(block.rows.ids[row])
        if effect and effect.strength >= (LEAST_FALL if effect.sign < 0 else LEAST_RISE):
            paths = tuple(_paths(block, effect, row, used[place]))
            yield pair, Reason(in_words(effect), paths, effect=effect)


def _feature(block: Block, name: str) -> Array:
    values = block.direct.matrix(KIND, name)
    return np.broadcast_to(values, (len(block.rows), len(block.columns)))


def _effects(diseases: Diseases, all_genes: Genes) -> list[dict[str, Effect]]:
    genes = defect_genes(diseases)
    return [
        disease_effects(all_genes.reactions, [all_genes.ids[g] for g in sparse.members(genes, n)])
        for n in range(len(diseases))
    ]


def _by_metabolite(diseases: Diseases, all_genes: Genes) -> dict[str, list[_Expected]]:
    found: dict[str, list[_Expected]] = defaultdict(list)
    for column, effects in enumerate(_effects(diseases, all_genes)):
        chances = expected_chances(all_genes.reactions, effects)
        for metabolite, effect in effects.items():
            found[metabolite].append((column, effect, chances.get(metabolite, 0)))
    return found


def _paths(block: Block, effect: Effect, row: int, column: int) -> Iterator[Path]:
    """From the gene to the disease, and through the reactions to the metabolite.

    The way is broken at a compound that is no metabolite in the graph.
    """
    all_genes = block.metabolites.all_genes
    reactions, gene = all_genes.reactions, all_genes.position(effect.gene)
    yield block.from_gene(gene, column)
    path: Path = (block.gene(gene), "-[:CATALYSES]->")
    for step, following in zip(effect.path, (*effect.path[1:], None), strict=True):
        reaction = reactions.by_id[step.reaction]
        path += (Node("Reaction", reaction.id, reaction.id),)
        onward = f"-[:{_side(reaction, step.compound)}]->"
        forms = reactions.metabolites.get(step.compound, {})
        if following is None:
            yield (*path, "<-[:REFLECTS]-" if effect.form else onward, block.row(row))
        elif metabolite := next((one for one, form in forms.items() if not form), None):
            back = f"<-[:{_side(reactions.by_id[following.reaction], step.compound)}]-"
            path += (onward, Node("Metabolite", metabolite, plain_name(step.compound)), back)
        else:
            yield path
            path = ()


def _side(reaction: Reaction, compound: str) -> str:
    return "CONSUMES" if compound in reaction.substrates else "PRODUCES"


KIND = Kind(
    "reaction",
    reasons,
    direct=direct,
    points_at=lambda own: own("strength") ** 2,
    always_listed=True,
    comes_first=True,  # a cause says more than any company does
    context_place=1,
)
