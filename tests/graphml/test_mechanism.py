"""Effects of blocked enzymes, on small networks written here."""

import pytest

from metabolink.graphml.mechanism.defects import disease_effects, expected_chances
from metabolink.graphml.mechanism.effects import gene_effects
from metabolink.graphml.mechanism.network import Reaction, Reactions
from metabolink.graphml.mechanism.wording import in_words


def network(*lines, metabolites=None):
    """Each line is "GENES: a + b => c". Every compound is the metabolite of the same name."""
    reactions = []
    for number, line in enumerate(lines):
        genes, equation = line.split(": ")
        sides = [tuple(s.split(" + ")) for s in equation.replace("<=>", "=>").split(" => ")]
        shares = dict.fromkeys(genes.split(), 1 / len(genes.split()))
        reactions.append(Reaction(f"R{number}", *sides, "<=>" in line, ("c",), "", shares))
    own = {name: {name: ""} for r in reactions for name in r.substrates + r.products}
    return Reactions(reactions, own | (metabolites or {}))


def signs(reactions, gene):
    return {name: effect.sign for name, effect in gene_effects(reactions, gene).items()}


PHENYLALANINE = network(
    "PAH: phenylalanine + tetrahydrobiopterin + O2 => tyrosine + dihydrobiopterin + H2O",
    "GOT1: phenylalanine + AKG => phenylpyruvate + glutamate",
    "TH: tyrosine + O2 => dopa",
    "PEP: peptide + H2O => phenylalanine",
)


def test_a_block_raises_what_lies_before_and_beside_it_and_lowers_what_follows():
    assert signs(PHENYLALANINE, "PAH") == {
        "phenylalanine": 1,
        "phenylpyruvate": 1,
        "peptide": 1,
        "tyrosine": -1,
        "dopa": -1,
    }
    effects = gene_effects(PHENYLALANINE, "PAH")
    assert effects["phenylalanine"].strength > effects["phenylpyruvate"].strength
    assert [step.reaction for step in effects["phenylpyruvate"].path] == ["R0", "R1"]
    assert gene_effects(PHENYLALANINE, "TP53") == {}


def test_effects_in_words():
    words = {name: in_words(e) for name, e in gene_effects(PHENYLALANINE, "PAH").items()}
    start = "PAH turns phenylalanine into tyrosine; a defect "
    assert words["tyrosine"] == start + "lowers it"
    assert (
        words["phenylpyruvate"]
        == start + "raises phenylalanine, and so phenylpyruvate, which is made from it"
    )
    assert words["peptide"] == start + "raises phenylalanine, and so peptide, from which it is made"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["G: b + SAH <=> a + SAM"], {"a": 1, "b": -1}),
        (["G: b + Pi <=> a"], {"a": 1, "b": -1}),
        (["G: b + ribose-1-phosphate <=> a + Pi"], {"a": 1, "b": -1}),
        (["G: b + c <=> a"], {"a": 1, "b": -1}),
        (["G: b <=> a", "H: source => a"], {"a": 1, "b": -1}),
        (["G: b <=> a"], {"a": 0, "b": 0}),
    ],
)
def test_a_reversible_reaction_is_oriented_where_anything_tells_its_way(lines, expected):
    found = signs(network(*lines), "G")
    assert {name: found[name] for name in expected} == expected


def test_isoenzymes_and_further_genes_weaken_an_effect():
    reactions = network("A: a => b", "B C: c => d")
    alone = gene_effects(reactions, "A")["a"].strength
    assert gene_effects(reactions, "B")["c"].strength < alone
    assert disease_effects(reactions, ["A"])["a"].strength == alone
    assert disease_effects(reactions, ["A", "TP53"])["a"].strength < alone


def test_a_fall_follows_an_unbranched_chain_to_its_end():
    chain = [f"G{n}: c{n} => c{n + 1}" for n in range(8)]
    assert signs(network(*chain), "G0")["c8"] == -1
    assert "c0" not in signs(network(*chain), "G7")


def test_an_acyl_coa_is_seen_in_its_forms_and_only_when_it_rises():
    forms = {"a-CoA": {"a-CoA": "", "C5": "carnitine ester"}, "b-CoA": {"C5:1": "carnitine ester"}}
    effects = gene_effects(network("G: a-CoA => b-CoA", metabolites=forms), "G")
    assert set(effects) == {"a-CoA", "C5"}
    assert effects["C5"].strength > effects["a-CoA"].strength
    assert in_words(effects["C5"]).endswith("raises a-CoA, seen as its carnitine ester")


def test_a_transporter_has_a_sign_only_inside_the_cell():
    moves = [
        Reaction(
            "R0", ("a", "Na+"), ("a", "Na+"), False, ("c", "e"), "", {"OUTER": 1, "BOTH": 0.5}
        ),
        Reaction("R1", ("a",), ("a",), False, ("c", "l"), "", {"INNER": 1, "BOTH": 1}),
    ]
    reactions = Reactions(moves, {"a": {"a": ""}, "Na+": {"sodium": ""}})
    assert (signs(reactions, "OUTER"), signs(reactions, "INNER")) == ({"a": 0}, {"a": 1})
    assert signs(reactions, "BOTH") == {"a": 0}


def test_genes_of_one_disease_that_disagree_leave_the_sign_open():
    effects = disease_effects(network("MAKES: a => b", "USES: b => c"), ["MAKES", "USES"])
    assert (effects["a"].sign, effects["b"].sign, effects["c"].sign) == (1, 0, -1)


def test_every_species_of_a_pool_is_affected_and_the_first_stands_for_it():
    reactions = network("G: x pool => y", metabolites={"x pool": {"x16": "", "x24": ""}})
    assert signs(reactions, "G") == {"x16": 1, "x24": 1, "y": -1}
    assert reactions.representatives == {"x16", "y"}
    assert list(expected_chances(reactions, gene_effects(reactions, "G"))) == ["x16"]


def test_an_odd_chain_counts_for_less_than_an_even_one():
    forms = {f"{chain}-CoA": {chain: "carnitine ester"} for chain in ("octanoyl", "nonanoyl")}
    lines = ("ACADM: octanoyl-CoA => octenoyl-CoA", "ACADM: nonanoyl-CoA => nonenoyl-CoA")
    effects = gene_effects(network(*lines, metabolites=forms), "ACADM")
    assert effects["octanoyl"].strength > 3 * effects["nonanoyl"].strength


def test_many_substrates_share_their_chance():
    def chances(count):
        reactions = network(*(f"ENZ: in{n} => out{n}" for n in range(count)))
        return [*expected_chances(reactions, gene_effects(reactions, "ENZ")).values()]

    assert chances(1) == pytest.approx([0.06])
    assert chances(10) == pytest.approx([0.015] * 10)
