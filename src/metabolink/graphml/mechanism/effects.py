"""From a gene to the metabolites that its defect should raise or lower.

A blocked enzyme raises its substrates and lowers its products. The rise spreads to what the
substrate comes from and to what else it turns into; the fall spreads to what the product becomes.
"""

from __future__ import annotations

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from metabolink.graphml.mechanism.network import Conversion, Network, Reactions, stays_in_cell

Role = Literal["substrate", "product", "transported", "precursor", "by-product", "downstream"]

ISOENZYME_POWER = 0.5  # of the gene's share of a reaction
HUB_POWER = 0.25  # of the number of other ways in or out that a compound has
PROMISCUITY_POWER = 0.25  # of the number of compounds that the gene acts on
PRODUCT = 0.7  # a product falls less surely than a substrate rises
TRANSPORTED = 0.7
STEP = {"precursor": 0.55, "by-product": 0.75, "downstream": 0.6}
REVERSIBLE_STEP = 0.8
SOLE_SOURCE_STEP = 0.9  # a fall goes on almost whole where nothing else makes the next compound
ACYL_FORM = 0.9
INSIDE_CELL = 0.2  # for an acyl-CoA itself, which no body fluid shows
ODD_CHAIN = 0.3  # a body has few fatty acids of an odd length, though the network lists them all
_IS_ODD = re.compile(r"(hept|non|undec|(tri|penta|hepta|nona)dec|(henei|tri)cos)[ae]\w*oyl-CoA")
CONTESTED = 0.65  # an opposite effect this strong, against the strongest, leaves the sign open
MOST_STEPS = 3  # but for those from a sole source
WEAKEST = 0.035


class Step(NamedTuple):
    reaction: str
    compound: str  # where the step leads
    role: Role


class Effect(NamedTuple):
    strength: float  # from 0 to 1
    sign: int  # 1 if raised, -1 if lowered, 0 if the network does not tell
    gene: str
    path: tuple[Step, ...]  # the blocked reaction first
    substrates: tuple[str, ...] = ()  # of the blocked reaction, in the way that it runs
    products: tuple[str, ...] = ()
    form: str = ""  # in which the last compound, an acyl-CoA, is seen

    @property
    def compound(self) -> str:
        return self.path[-1].compound

    @property
    def role(self) -> Role:
        return self.path[-1].role

    def times(self, factor: float) -> Effect:
        return Effect(self.strength * factor, *self[1:])


def gene_effects(reactions: Reactions, gene: str) -> dict[str, Effect]:
    """By metabolite id, the strongest effect of losing this gene. Empty for other genes."""

    if gene not in reactions.effects:
        reactions.effects[gene] = effects_down_to(reactions, gene, 0)
    effects: dict[str, Effect] = reactions.effects[gene]
    return effects


def effects_down_to(reactions: Reactions, gene: str, weakest: float) -> dict[str, Effect]:
    """As `gene_effects`, and quicker for leaving out what is faint."""
    found: dict[str, list[Effect]] = defaultdict(list)
    for effect in _spread(reactions.network, gene, weakest):
        if _IS_ODD.search(effect.compound):
            effect = effect.times(ODD_CHAIN)
        seen = effect.times(INSIDE_CELL) if stays_in_cell(effect.compound) else effect
        for metabolite, form in reactions.metabolites.get(effect.compound, {}).items():
            if not form:
                found[metabolite].append(seen)
            elif effect.sign >= 0:  # these forms are too scarce in health to be seen to fall
                found[metabolite].append(effect.times(ACYL_FORM)._replace(form=form))
    return {metabolite: strongest_of(effects) for metabolite, effects in found.items()}


def strongest_of(effects: list[Effect]) -> Effect:
    """It has no sign if a nearly as strong one goes the other way."""
    if len(effects) == 1:
        return effects[0]
    best = max(effects, key=lambda effect: effect.strength)
    rivals = (effect for effect in effects if effect.sign * best.sign < 0)
    contested = any(effect.strength > CONTESTED * best.strength for effect in rivals)
    return best._replace(sign=0) if contested else best


def _spread(network: Network, gene: str, weakest: float) -> Iterator[Effect]:
    """Each compound's strongest effect of each sign, the strongest first."""
    first = [*_of_enzyme(network, gene), *_of_transporter(network, gene)]
    damping = max(len({effect.compound for effect in first}) / 2, 1) ** -PROMISCUITY_POWER
    first = [effect.times(damping) for effect in first]
    products = {effect.compound for effect in first if effect.sign < 0}
    queue = [(-effect.strength, order, effect) for order, effect in enumerate(first)]
    heapq.heapify(queue)
    reached, order = set(), len(queue)
    while queue:
        effect = heapq.heappop(queue)[2]
        if effect.strength < weakest:
            return
        if (effect.compound, effect.sign) in reached:
            continue
        reached.add((effect.compound, effect.sign))
        yield effect
        for further in _next_steps(network, gene, effect, max(weakest, WEAKEST)):
            if further.sign < 0 or further.compound not in products:
                order += 1
                heapq.heappush(queue, (-further.strength, order, further))


def _of_enzyme(network: Network, gene: str) -> Iterator[Effect]:
    for conversion in network.by_gene.get(gene, ()):
        share, reaction = conversion.genes[gene]
        sides: tuple[tuple[Role, int, tuple[str, ...], dict[str, list[Conversion]]], ...] = (
            ("substrate", 1, conversion.substrates, network.consumers),
            ("product", -1, conversion.products, network.producers),
        )
        for role, sign, compounds, ways in sides:
            weight = (1 if sign > 0 else PRODUCT) if conversion.oriented else (1 + PRODUCT) / 2
            for compound in compounds:
                others = sum(gene not in way.genes for way in ways[compound])
                yield Effect(
                    weight * share**ISOENZYME_POWER * (1 + others) ** -HUB_POWER,
                    sign * conversion.oriented,
                    gene,
                    (Step(reaction, compound, role),),
                    conversion.substrates,
                    conversion.products,
                )


def _of_transporter(network: Network, gene: str) -> Iterator[Effect]:
    """What cannot reach or leave an organelle builds up. At the cell's membrane, it depends."""
    transports = network.transports.get(gene, ())
    mentions = Counter(compound for transport in transports for compound in transport.compounds)
    most = max(mentions.values(), default=1)
    at_surface = {c for one in transports if not one.inside_cell for c in one.compounds}
    for transport in transports:
        for compound in transport.compounds:
            weight = transport.share**ISOENZYME_POWER * (mentions[compound] / most) ** HUB_POWER
            path = (Step(transport.reaction, compound, "transported"),)
            yield Effect(TRANSPORTED * weight, int(compound not in at_surface), gene, path)


def _next_steps(network: Network, gene: str, effect: Effect, weakest: float) -> Iterator[Effect]:
    ways: list[tuple[Role, bool]] = [("by-product", True), ("precursor", False)]
    if effect.sign < 0:
        ways = [("downstream", True)]
    elif effect.role == "transported" and not effect.sign:
        return
    for role, forward in ways:
        leaving, arriving = network.consumers, network.producers
        if not forward:
            leaving, arriving = arriving, leaving
        # An isoenzyme may still run the gene's other reactions, but they are no way round it.
        open_ways = [way for way in leaving.get(effect.compound, ()) if gene not in way.genes]
        for way in open_ways:
            for compound in way.products if forward else way.substrates:
                if effect.sign < 0 and len(arriving[compound]) == len(way.substrates) == 1:
                    step = SOLE_SOURCE_STEP * len(open_ways) ** -HUB_POWER
                elif len(effect.path) <= MOST_STEPS:
                    hubs = len(open_ways) * len(arriving[compound])
                    step = max(STEP[role], REVERSIBLE_STEP * way.reversible) * hubs**-HUB_POWER
                else:
                    continue
                if (strength := effect.strength * step) >= weakest:
                    path = (*effect.path, Step(way.reaction, compound, role))
                    yield effect._replace(strength=strength, path=path)
