"""One key for the many spellings of a compound's name. Both a text and HMDB's names get theirs."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.names.spelling import GREEK, L_SUGAR, SUGAR

_SYSTEMATIC = {
    **{"propion": "propan", "butyr": "butan", "valer": "pentan", "capryl": "octan"},
    **{"laur": "dodecan", "myrist": "tetradecan", "palmit": "hexadecan", "stear": "octadecan"},
    **{"margar": "heptadecan", "behen": "docosan", "lignocer": "tetracosan", "cerot": "hexacosan"},
}
_OXYLIPINS = {
    "epetre|eet": "epoxyeicosatrienoate",
    "dihetre|dhet": "dihydroxyeicosatrienoate",
    "hete": "hydroxyeicosatetraenoate",
    "hpete": "hydroperoxyeicosatetraenoate",
    "hode": "hydroxyoctadecadienoate",
    "epome": "epoxyoctadecenoate",
    "dihome": "dihydroxyoctadecenoate",
}
# In RE2's syntax, applied in order to names in lower case.
_REWRITES = [
    *GREEK.items(),
    (
        r"^(\w*(?:ethyl|propyl|butyl|phenyl)) ([^ps]\w+ate|p[^h]\w+ate|s.[^l]\w+ate)$",
        r"\1 ester \2",
    ),
    ("phenyl acetate$", "phenyl ester acetate"),
    (r"ic acid\b", "ate"),
    ("sulph", "sulf"),
    ("desoxy", "deoxy"),
    ("keto", "oxo"),
    (r"\bicos", "eicos"),
    (r"\boh\b", "hydroxy"),
    ("coenzyme a", "coa"),
    ("myo-?inositol", "inositol"),
    (r"^(.+) (reduced|oxidized)$", r"\2 \1"),
    *((rf"-(?:{short})$", f"-{name}") for short, name in _OXYLIPINS.items()),
    (r"(epoxy|hydroxy)-(?:\d+[ez]?,?)+-(eicosa|octadec)", r"\1\2"),
    (r"(\b|\d)(?:(a)lpha|(b)eta|(g)amma)\b", r"\1\2\3\4"),
    (r"^a-((?:oxo|hydroxy|amino).*ate)$", r"2-\1"),
    (
        r"^(\([rs]\)-|[dl]-)?b-((?:oxo|hydroxy|amino|ureido|guanidino|methyl).*(?:ate|ine))$",
        r"\13-\2",
    ),
    (r"^g-((?:hydroxy|amino|guanidino).*ate)$", r"4-\1"),
    (r"^(?:ortho|o)-(hydroxy|cres|coumar|amino)", r"2-\1"),
    (r"^(?:meta|m)-(hydroxy|cres|coumar|amino|tyr)", r"3-\1"),
    (r"^(?:para|p)-(hydroxy|cres|coumar|amino|acetam|ethyl|vinyl)", r"4-\1"),
    (r"\bn-?\(?(\d)\)?", r"\1"),
    (r"^(\d)(?:,\d)+-((?:di|tri)methyl(?:lysine|guanosine))$", r"\1-\2"),
    (r"^n-([^md])|^o-(.*carnitine)$", r"\1\2"),
    (r"\bo-phospho", "phospho"),
    (r"^n?-?(?:epsilon|e)-(.+lysine)$", r"6-\1"),
    (r"^2'-deoxy", "deoxy"),
    (r"(ine)[ -]5'?-((?:mono|di|tri)phosphate)", r"\1 \2"),
    ("monophosphate", "phosphate"),
    (r"-o-(sulfate|glucuronide)", r"-\1"),
    ("caproate", "hexanoate"),
    ("caprate", "decanoate"),
    *((rf"{trivial}o?(ate|yl)", rf"{stem}o\1") for trivial, stem in _SYSTEMATIC.items()),
    (r"([^zn]|len|don)oyl", r"\1yl"),  # benzoyl is not benzyl, nor retinoyl retinyl
    ("asparagyl", "asparaginyl"),
    (r"(^|[- ])(?:dl|d,l|\(\x{b1}\)|\(\+/-\)|sn)-", r"\1"),
]
_HANDS = (
    r"(^|[- ])(?:(?:[ab]-)?[dl]|\((?:\d*[rs],?)+\)|\([+-]\)|(?:\d+[dl],?)+)-|\([rs]\)",
    r"\1",
)
_GEOMETRY = (r"(?:all-)?\b(?:cis|trans)\b[-,]|^\([ez]\)-|(\d)[ez]\b", r"\1")
_PUNCTUATION = [(r"(\d)'?[,_. ] ?(\d)", r"\1.\2")] * 2 + [(r"[^\pL\d.+/:]|\.$", "")]
_RESIDUES = {
    **{"ala": "alanine", "arg": "arginine", "asn": "asparagine", "asp": "aspartate"},
    **{"cys": "cysteine", "gln": "glutamine", "glu": "glutamate", "gly": "glycine"},
    **{"his": "histidine", "ile": "isoleucine", "leu": "leucine", "lys": "lysine"},
    **{"met": "methionine", "phe": "phenylalanine", "pro": "proline", "ser": "serine"},
    **{"thr": "threonine", "trp": "tryptophan", "tyr": "tyrosine", "val": "valine"},
    "hyp": "hydroxyproline",
}
_RADICALS = {code: re.sub(r"(ine|ate|an)$", "yl", name) for code, name in _RESIDUES.items()} | {
    "asn": "asparaginyl",
    "cys": "cysteinyl",
    "gln": "glutaminyl",
}
_PEPTIDE_CODE = re.compile(rf"(gamma-|g-|)({'|'.join(_RESIDUES)})-({'|'.join(_RESIDUES)})")
DIPEPTIDE = re.compile(
    rf"(gamma-|)(l-)?({'|'.join(_RADICALS.values())})-?(l-)?"
    rf"({'|'.join(_RESIDUES.values())}|aspartic acid|glutamic acid)"
)


def spelt_peptide(name: str) -> str:
    """Leucylglycine for leu-gly; anything else as it is."""
    code = _PEPTIDE_CODE.fullmatch(re.sub("(hydroxy|oh)-?pro$", "hyp", name))
    return f"{code[1] and 'gamma-'}{_RADICALS[code[2]]}{_RESIDUES[code[3]]}" if code else name


class Keys:
    """The keys of some names, at three levels of strictness."""

    def __init__(self, names: pa.Array) -> None:
        self._rewritten = _rewrite(pc.utf8_lower(names), _REWRITES)

    @cached_property
    def strict(self) -> pa.Array:
        """The natural hand goes unsaid: the D- of a sugar and the L- of anything else."""
        names = self._rewritten
        is_d = pc.and_not(
            *(pc.match_substring_regex(names, kind.pattern) for kind in (SUGAR, L_SUGAR))
        )
        d_less, l_less = (_rewrite(names, [(rf"(^|[- ]){hand}-", r"\1")]) for hand in "dl")
        return _rewrite(pc.if_else(is_d, d_less, l_less), _PUNCTUATION)

    @cached_property
    def of_either_hand(self) -> pa.Array:
        return _rewrite(self._rewritten, [_HANDS, _HANDS, *_PUNCTUATION])

    @cached_property
    def of_any_stereo_form(self) -> pa.Array:
        return _rewrite(self._rewritten, [_HANDS, _HANDS, _GEOMETRY, *_PUNCTUATION])


def rows_by_text(texts: Iterable[str], keys: pa.Array, rows: pa.Array) -> dict[str, set[int]]:
    """For each text, the `rows` whose key is the text's strict key."""
    texts = list(texts)
    wanted = Keys(pa.array(map(spelt_peptide, texts), pa.string())).strict
    hits = pc.is_in(keys, wanted)
    by_key = defaultdict(set)
    for key, row in zip(keys.filter(hits).to_pylist(), rows.filter(hits).to_pylist(), strict=True):
        by_key[key].add(row)
    pairs = zip(texts, wanted.to_pylist(), strict=True)
    return {text: by_key[key] for text, key in pairs if key and key in by_key}


def _rewrite(names: pa.Array, rewrites: list[tuple[str, str]]) -> pa.Array:
    for pattern, replacement in rewrites:
        names = pc.replace_substring_regex(names, pattern, replacement)
    return names
