"""The reactions as loaded, and as a network of main compounds in which each runs one way."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

# These take part in so many reactions that no single enzyme sets their level.
CURRENCY = frozenset(
    {"H+", "H2O", "O2", "H2O2", "CO2", "HCO3-", "Pi", "PPi", "Na+", "K+", "chloride", "sulfate"}
    | {"ATP", "ADP", "AMP", "GTP", "GDP", "UTP", "UDP", "CTP", "CMP", "PAP", "PAPS", "CoA"}
    | {"NAD+", "NADH", "NADP+", "NADPH", "FAD", "FADH2", "ubiquinone", "ubiquinol"}
)
# These hand a group over. They are main compounds only where their side has no other.
DONORS = frozenset(
    {"SAM", "SAH", "AKG", "GSH", "GSSG", "L-carnitine", "acetyl-CoA", "malonyl-CoA", "thiamin-PP"}
    | {"tetrahydrobiopterin", "dihydrobiopterin", "4alpha-hydroxytetrahydrobiopterin", "THF"}
    | {"UDP-glucose", "UDP-galactose", "UDP-glucuronate", "UDP-N-acetylglucosamine", "ascorbate"}
    | {"UDP-N-acetyl-D-galactosamine", "CMP-N-acetylneuraminate", "GDP-L-fucose", "lipoamide"}
    | {"dihydrolipoamide", "acyl-CoA pool", "fatty acid pool", "CDP-choline", "CDP-ethanolamine"}
)
# What 2-oxoglutarate becomes in transaminases and dioxygenases.
_SPENT_AKG = frozenset({"glutamate", "succinate"})
# A cell spends the first and releases the second, which tells the way of a reversible reaction.
_SPENT = frozenset({"ATP", "GTP", "UTP", "CTP", "SAM", "O2", "FAD", "NADPH", "PAPS"})
_RELEASED = frozenset({"Pi", "PPi", "CO2", "NH3"})
_OF_PHOSPHORYLASES = frozenset({"ribose-1-phosphate", "2-deoxy-D-ribose-1-phosphate"})
_OUTSIDE = "e"
# The network's bookkeeping for flux models, which is no chemistry of one enzyme.
_BOOKKEEPING = frozenset(
    {"Artificial reactions", "Pool reactions", "Peptide metabolism", "Aminoacyl-tRNA biosynthesis"}
    | {"Protein assembly", "Protein degradation", "Dietary fiber binding"}
)


@dataclass(frozen=True)
class Reaction:
    id: str
    substrates: tuple[str, ...]  # compounds, by the network's names
    products: tuple[str, ...]
    reversible: bool
    compartments: tuple[str, ...]
    subsystem: str
    genes: dict[str, float]  # the share of the reaction that each gene carries


@dataclass(eq=False)
class Reactions:
    reactions: list[Reaction] = field(default_factory=list)
    # Each compound's metabolites, of which a pool of lipids has many. With each comes "", or the
    # form in which it shows an acyl-CoA, such as "carnitine ester".
    metabolites: dict[str, dict[str, str]] = field(default_factory=dict)
    effects: dict[str, Any] = field(default_factory=dict, init=False)  # by gene, once worked out

    @cached_property
    def network(self) -> Network:
        return Network(self.reactions)

    @cached_property
    def by_id(self) -> dict[str, Reaction]:
        return {reaction.id: reaction for reaction in self.reactions}

    @cached_property
    def representatives(self) -> set[str]:
        """One metabolite for each compound and form that a body fluid can show.

        For a pool of lipids, that is its commonest species.
        """
        first: dict[tuple[str, str], str] = {}
        for compound, metabolites in self.metabolites.items():
            for metabolite, form in metabolites.items():
                if form or not (stays_in_cell(compound) or compound in CURRENCY):
                    first.setdefault((compound, form), metabolite)
        return set(first.values())


@dataclass(eq=False)
class Conversion:
    """All reactions between the same main compounds, in whatever compartment."""

    substrates: tuple[str, ...]
    products: tuple[str, ...]
    reversible: bool
    reaction: str
    genes: dict[str, tuple[float, str]]  # each gene's largest share, and in which reaction
    oriented: bool = True  # False if nothing tells which way it runs in the body


@dataclass(frozen=True)
class Transport:
    compounds: tuple[str, ...]
    share: float
    reaction: str
    inside_cell: bool  # between organelles, and not across the cell's own membrane


class Network:
    def __init__(self, reactions: Iterable[Reaction]) -> None:
        self.transports: dict[str, list[Transport]] = defaultdict(list)  # by gene
        self.by_gene: dict[str, list[Conversion]] = defaultdict(list)
        self.consumers: dict[str, list[Conversion]] = defaultdict(list)  # by compound
        self.producers: dict[str, list[Conversion]] = defaultdict(list)
        self._conversions: dict[tuple[tuple[str, ...], ...], Conversion] = {}
        self._sides: dict[Conversion, tuple[set[str], set[str]]] = {}  # of the two-way ones
        for reaction in sorted(reactions, key=lambda one: one.reversible):
            if reaction.subsystem not in _BOOKKEEPING:
                self._add(reaction)
        self._orient()
        for conversion in self._conversions.values():
            for gene in conversion.genes:
                self.by_gene[gene].append(conversion)
            for compound in conversion.substrates:
                self.consumers[compound].append(conversion)
            for compound in conversion.products:
                self.producers[compound].append(conversion)

    def _add(self, reaction: Reaction) -> None:
        left, right = set(reaction.substrates), set(reaction.products)
        if {"O2", "NADPH"} <= right:  # no oxygenase runs that way
            left, right = right, left
        substrates, products = _main(left - right, right), _main(right - left, left)
        if not substrates and not products:
            moved = tuple(sorted((left & right) - CURRENCY))
            inside = _OUTSIDE not in reaction.compartments
            for gene, share in reaction.genes.items() if moved else ():
                self.transports[gene].append(Transport(moved, share, reaction.id, inside))
            return
        conversion = self._conversions.get((substrates, products))
        if conversion is None and reaction.reversible:
            conversion = self._conversions.get((products, substrates))
        if conversion is None:
            conversion = Conversion(substrates, products, reaction.reversible, reaction.id, {})
            self._conversions[substrates, products] = conversion
            if reaction.reversible:
                self._sides[conversion] = (left - right, right - left)
        conversion.reversible |= reaction.reversible
        for gene, share in reaction.genes.items():
            if share > conversion.genes.get(gene, (0, ""))[0]:
                conversion.genes[gene] = (share, reaction.id)

    def _orient(self) -> None:
        """A reversible reaction is written either way round, so its usual way is inferred.

        Its cofactors decide. Failing that, it uses up what one-way reactions only make, or else it
        splits a compound.
        """
        one_way = [c for c in self._conversions.values() if c not in self._sides]
        made = Counter(compound for c in one_way for compound in c.products)
        used = Counter(compound for c in one_way for compound in c.substrates)

        def surplus(compounds: tuple[str, ...]) -> int:
            return sum((compound in made) - (compound in used) for compound in compounds)

        for conversion, sides in self._sides.items():
            flow = surplus(conversion.substrates) - surplus(conversion.products)
            way = _downhill(*sides) or flow or _splitting(*sides)
            conversion.oriented = way != 0
            if way < 0:
                conversion.substrates, conversion.products = (
                    conversion.products,
                    conversion.substrates,
                )


def stays_in_cell(compound: str) -> bool:
    return compound.endswith(("CoA", "Coenzyme A"))


def _main(side: set[str], other_side: set[str]) -> tuple[str, ...]:
    compounds = side - CURRENCY
    donors = DONORS | _SPENT_AKG if "AKG" in other_side else DONORS
    return tuple(sorted(compounds - donors or compounds))


def _downhill(left: set[str], right: set[str]) -> int:
    """Positive if the cofactors drive the reaction from left to right."""
    spent = len(left & _SPENT) - len(right & _SPENT)
    cut_off = len(right & _OF_PHOSPHORYLASES) - len(left & _OF_PHOSPHORYLASES)
    return (
        spent or cut_off * ("Pi" in left | right) or len(right & _RELEASED) - len(left & _RELEASED)
    )


def _splitting(left: set[str], right: set[str]) -> int:
    """Positive if the reaction cuts one compound into several from left to right."""
    before, after = (len(side - {"H+", "H2O"}) for side in (left, right))
    return (before == 1) - (after == 1)
