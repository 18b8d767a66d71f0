"""Platforms' own ways of naming lipids, rewritten as the shorthand that Goslin reads."""

from __future__ import annotations

import re

from metabolink.names import acyls
from metabolink.names.spelling import plain

_BIOCRATES = re.compile(
    r"(lysopc|pc|sm)[ ._]*(aa|ae|a|e|\(?oh\)?|)[ ._]*c(\d+)[:._](\d+)", re.IGNORECASE
)
_SPHINGOSINE_CARBONS = 18  # Biocrates names a sphingomyelin by what is left beside d18:1
# Words for a class, the most particular first.
_CLASS_WORDS = {
    r"gpc\b|glycerophosphocholine|phosphatidylcholine|plasmenylcholine": "PC",
    r"gpe\b|glycerophosphoethanolamine|phosphatidylethanolamine|plasmenylethanolamine": "PE",
    r"gpi\b|glycerophosphoinositol|phosphatidylinositol": "PI",
    r"gps\b|glycerophosphoserine|phosphatidylserine": "PS",
    r"gpg\b|glycerophosphoglycerol|phosphatidylglycerol": "PG",
    r"gpa\b|glycerophosphate|phosphatidic acid": "PA",
    r"sphingomyelin": "SM",
    r"^lactosyl.*(ceramide|sphing[a-z]+)": "LacCer",
    r"^(glycosyl|hexosyl).*(ceramide|sphing[a-z]+)": "HexCer",
    r"^glucosyl.*(ceramide|sphing[a-z]+)": "GlcCer",
    r"^galactosyl.*(ceramide|sphing[a-z]+)": "GalCer",
    r"^(dihydro)?ceramide|^n-.+yl-[a-z]*sphing[ao][a-z]+": "Cer",
    r"^triacylglycerol|^triglyceride": "TG",
    r"^diglyceride|yl[- ]?glycerol": "DG",
    r"^cholester(yl|ol) ester": "CE",
}
_WITH_ONE_CHAIN = {
    "DG": "MG",
    **{head: f"L{head}" for head in ["PC", "PE", "PI", "PS", "PG", "PA"]},
}
_CHAINS = re.compile(r"(?:[op]-|[dt])?\d+:\d+(?:\(2?oh\))?(?:[/_](?:[op]-)?\d+:\d+(?:\(2?oh\))?)*")
_BESIDE_CHAINS = re.compile(r"(n\d+|, | or | ?\[\d\])*\)( ?[\[(]\d[)\]])?")
_MODIFIED = re.compile(r"methyl|oxo|oxidi|deoxy|sulf|azela|glutar|osyl.*glycerol|\bd\d")
_RADICAL = re.compile(r"(?:(\d)-|(1,[23])-di)?(\(1-enyl-)?((?:dihomo-)?[a-z]+?yl)\)?[- ]?")
_BRACKETED_CHAINS = re.compile(r" \((?=(?:[op]-|[dt])?\d+:\d)")
_CLASS_LAST = re.compile(r"C(\d+):(\d+)[ -](\w+)(?:( plasmalogen)| \(d18:1\))?(?:-[AB])?")
_RUN_TAG = re.compile(r"(?<=\))_\w+$|\*+$")  # as in "CE(18:1)_b"


def as_shorthand(text: str) -> list[str]:
    """One name, or several where the platform cannot tell them apart."""
    text = re.sub(r" \([12]-mono[a-z]+in\)", "", without_run_tag(text))  # says the same again
    if kit := _BIOCRATES.fullmatch(text):
        return _biocrates(kit[1].lower(), kit[2].lower().strip("()"), int(kit[3]), int(kit[4]))
    # "C16:0 SM" and "C34:1 PC plasmalogen" put the class last.
    if last := _CLASS_LAST.fullmatch(text):
        return [_class_last(int(last[1]), int(last[2]), last[3], bool(last[4]))]
    ester = re.fullmatch(r"cholester(?:yl|ol) (\w+ate)", plain(text))
    if ester and (acid := acyls.of_acid(ester[1])) and not acid.is_dicarboxylic:
        return [] if acid.hydroxyls else [f"CE {acid.carbons}:{acid.double_bonds}"]
    spelt = _spelt_out(plain(text))
    if spelt or not re.search(r"\d:\d", text):
        return spelt
    text = re.sub(r"^Hex-Cer", "HexCer", text)
    text = re.sub(r"^(\w+)-([OP])[ (](\d[^()]*)\)?$", r"\1 \2-\3", text)  # PC-O(34:1)
    text = re.sub(r"^(Hex\d?Cer|Cer)([ (]d\d+:\d)_", r"\1\2/", text)
    return [re.sub(r"^(TA?G) ?\((\d+:\d+_\d+:\d+)\)$", r"\1 \2", text)]


def without_run_tag(text: str) -> str:
    return _RUN_TAG.sub("", " ".join(text.split()))


def _biocrates(head: str, bonds: str, carbons: int, double_bonds: int) -> list[str]:
    if head != "sm":
        ether = "O-" if bonds.endswith("e") else ""
        return [f"{'PC' if head == 'pc' else 'LPC'} {ether}{carbons}:{double_bonds}"]
    total = carbons + _SPHINGOSINE_CARBONS
    if bonds != "oh":
        return [f"SM {total}:{double_bonds + 1};O2"]
    # The kit also sees the isobar with one more carbon. HMDB files its name under a d18:0 base.
    hydroxylated = [f"SM {total}:{double_bonds + extra};O3" for extra in (1, 0)]
    return [*hydroxylated, f"SM {total + 1}:{double_bonds};O2"]


def _class_last(carbons: int, double_bonds: int, head: str, is_plasmalogen: bool) -> str:
    if sphingolipid := {"sm": "SM", "cer": "Cer", "ceramide": "Cer"}.get(head.lower()):
        return f"{sphingolipid} d18:1/{carbons}:{double_bonds}"
    return f"{head} {'O-' * is_plasmalogen}{carbons}:{double_bonds}"


def _spelt_out(name: str) -> list[str]:
    """As Metabolon writes them: "1-palmitoyl-2-oleoyl-GPC (16:0/18:1)", with or without digits."""
    words, *digits = _BRACKETED_CHAINS.split(name, maxsplit=1)
    found = next(((h, m) for w, h in _CLASS_WORDS.items() if (m := re.search(w, words))), None)
    if not found or found[1].end() < len(words) or _MODIFIED.search(words):
        return []
    head, word = found
    if not digits:
        written = _chains_named(words[: word.start()], head, "plasmenyl" in words)
    elif _BESIDE_CHAINS.fullmatch(_CHAINS.sub("", digits[0])):
        written = _CHAINS.findall(digits[0])
    else:
        return []
    if "hydroxy" in words and not all("oh" in chains for chains in written):
        return []
    return [_joined(head, chains, words) for chains in written]


def _chains_named(radicals: str, head: str, is_plasmalogen: bool) -> list[str]:
    rest = radicals + "yl" * (head == "DG")  # the word for that class starts within the last one
    is_saturated_base = rest.endswith("dihydro")
    rest = re.sub(r"(dihydro|sn-)$", "", rest)
    chains: list[str] = []
    while rest:
        radical = _RADICAL.match(rest)
        if not radical or not (chain := acyls.of_radical(radical[4])):
            return []
        ether = "p-" if radical[3] or (is_plasmalogen and not chains) else ""
        chains += [f"{ether}{chain.carbons}:{chain.double_bonds}"] * (2 if radical[2] else 1)
        rest = rest[radical.end() :]
    base = [f"d18:{int(not is_saturated_base)}"] if head == "SM" else []
    return ["/".join(base + chains)] if chains else []


def _joined(head: str, chains: str, words: str) -> str:
    chains = re.sub(r"\(2?oh\)", "(OH)", re.sub(r"\b[op]-", lambda m: m[0].upper(), chains))
    names_one_chain = re.match(r"[12]-|lyso|mono", words) or re.match(r"[a-z]+oyl", words)
    if head in _WITH_ONE_CHAIN and chains.count(":") == 1 and names_one_chain:
        head = _WITH_ONE_CHAIN[head]
        if words[:2] in ("1-", "2-"):
            chains = f"{chains}/0:0" if words[0] == "1" else f"0:0/{chains}"
            chains += "/0:0" * (head == "MG")
    elif head == "DG" or (not words.startswith("1") and head in _WITH_ONE_CHAIN):
        chains = chains.replace("/", "_")  # no position is claimed
    return f"{head}({chains})"
