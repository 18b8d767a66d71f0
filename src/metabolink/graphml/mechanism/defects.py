"""What the genes of a disease, taken together, should do to metabolites."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from metabolink.graphml.mechanism.effects import Effect, gene_effects, strongest_of
from metabolink.graphml.mechanism.network import Reactions

# A disease of very many genes is no defect of one enzyme, and each gene would say next to nothing.
MOST_GENES = 30

# The chance of a link for what a defect raises most. It falls steeply for weaker effects: against
# the disease's strongest, and against the strength from which an effect counts in full.
HIGHEST_CHANCE = 0.06
_RELATIVE_POWER = 3
_FULL_STRENGTH, _ABSOLUTE_POWER = 0.3, 2
# An enzyme of many substrates says less of each, so their chances add up to no more than this.
_ALL_CHANCES = 0.15


def disease_effects(reactions: Reactions, genes: Sequence[str]) -> dict[str, Effect]:
    """By metabolite id, the strongest effect of any of the genes. The more genes, the weaker."""
    if len(genes) == 1:
        return gene_effects(reactions, genes[0])
    found: dict[str, list[Effect]] = defaultdict(list)
    for gene in genes if len(genes) <= MOST_GENES else ():
        for metabolite, effect in gene_effects(reactions, gene).items():
            found[metabolite].append(effect)
    return {m: strongest_of(effects).times(len(genes) ** -0.5) for m, effects in found.items()}


def expected_chances(reactions: Reactions, effects: Mapping[str, Effect]) -> dict[str, float]:
    """For what builds up, its chance to be a link if nothing else were known.

    It is not learnt from the links, since they lack just the metabolites that are seldom measured.
    """
    rising = {
        metabolite: effect.strength
        for metabolite, effect in effects.items()
        if effect.sign >= 0 and metabolite in reactions.representatives
    }
    strongest = max(rising.values(), default=1)
    chances = {
        metabolite: HIGHEST_CHANCE
        * (strength / strongest) ** _RELATIVE_POWER
        * min(strength / _FULL_STRENGTH, 1) ** _ABSOLUTE_POWER
        for metabolite, strength in rising.items()
    }
    share = _ALL_CHANCES / max(sum(chances.values()), _ALL_CHANCES)
    return {metabolite: share * chance for metabolite, chance in chances.items()}
