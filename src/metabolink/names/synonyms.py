"""When a synonym that HMDB lists is not to be trusted."""

from __future__ import annotations

import re

import pyarrow as pa

from metabolink.names import abbreviations
from metabolink.names.resolver import entity_at
from metabolink.names.spelling import plain

# Short, and yet precise: 15-HETE.
OXYLIPIN = re.compile(r"\d.*-(di|tri|ep|oxo)?(h?p?[eo][dt]r?e|hepe|h?ome|eet|dhet|hdha)")
_CHAIN = re.compile(r"[1-9]\d*:\d+")
_CLASS_OF_LIPIDS = re.compile(
    r"(lyso)?(phosphatid(yl[a-z]+|ic acid|ate)|lecithin|cephalin)|[a-z]*ceramide|sphingomyelin"
    r"|(mono|di|tri)(acylglycerol|glyceride)|cardiolipin|sulfatide|cholester(ol|yl) ester"
    r"|(ganglioside )?g[amdtq]\d[abc]?( ganglioside)?"
)
_CLASS_OF_SUGARS = re.compile(r"(d-)?(tetr|pent|hex)(ose|itol|osamine)s?([ -].*phosphate)?")
# HMDB's synonyms include MeSH's entry terms, which file derivatives under their parent.
_SUBSTITUENT = re.compile("hydroxy|methyl|acetyl|oxo|keto|dehydro|dihydro|glucuronide")
_ELEMENTS = {"sul(f|ph)at": r"S(?![a-z])", "phosphat": r"P(?![a-z])", "seleno": "Se"}


def doubt(metabolites: pa.Table, text: str, row: int) -> str | None:
    """Why the record that lists `text` as a synonym may be another compound."""
    entity, name = entity_at(metabolites, row), plain(text)
    is_short = abbreviations.is_short(text) and not OXYLIPIN.fullmatch(name)
    chains_named, chains = len(_CHAIN.findall(name)), len(_CHAIN.findall(entity.name))
    if chains and _CLASS_OF_LIPIDS.fullmatch(name):
        return f"a class of lipids, of which {entity} is only one. Give its chains"
    if _CLASS_OF_SUGARS.fullmatch(name):
        return f"a class of sugars, of which {entity} is only one"
    if chains and chains_named and (chains_named < chains or is_short):
        return f"a group of isomers, of which {entity} is only one. Give its full name or its id"
    if is_short:
        return abbreviations.unlisted(entity)
    formula = metabolites["formula"][row].as_py()
    lacks_element = formula and any(
        re.search(word, name) and not re.search(element, formula)
        for word, element in _ELEMENTS.items()
    )
    is_mirrored = {name[:2], entity.name[:2].lower()} == {"d-", "l-"}
    if lacks_element or is_mirrored or _differ_by_substituent(name, entity.name.lower()):
        return f"not {entity}, though HMDB lists it as a synonym"
    return None


def _differ_by_substituent(one: str, other: str) -> bool:
    """As "vitamin D" and "24,25-dihydroxyvitamin D" do."""
    shorter, longer = sorted((one, other), key=len)
    return shorter in longer and bool(_SUBSTITUENT.search(longer.replace(shorter, " ")))
