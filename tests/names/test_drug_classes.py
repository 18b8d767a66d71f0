import pytest

from metabolink.errors import NameNotResolvedError
from metabolink.names.entities import drug_resolver
from metabolink.store.tables import table_of_rows

LIPOPHILIC = "HMG CoA reductase inhibitors-Lipophilic statin"
HYDROPHILIC = "HMG CoA reductase inhibitors-Hydrophilic statin"
CLASSES = [LIPOPHILIC, HYDROPHILIC, "Metformin", "Beta blockers", "Potassium-sparing agents"]
TABLE = table_of_rows("Drug", [{"id": f"C_{name}", "name": name} for name in CLASSES])
DRUGS = drug_resolver(TABLE, by_class=True)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Atorvastatin calcium 20 mg", LIPOPHILIC),
        ("Crestor", HYDROPHILIC),
        ("metformin XR", "Metformin"),
        ("atenolol", "Beta blockers"),
    ],
)
def test_a_drug_leads_to_its_class(text, name):
    assert DRUGS.one(text).name == name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("statins", "several drugs"),
        ("nystatin", "No drug matches 'nystatin'.$"),
        ("potassium", "No drug"),
        ("sitagliptin/metformin", "No drug"),
        ("simvastatine", "Did you mean: simvastatin"),
    ],
)
def test_no_class_is_guessed(text, message):
    with pytest.raises(NameNotResolvedError, match=message):
        DRUGS.one(text)


def test_a_link_to_one_drug_is_not_a_link_to_its_class():
    assert not drug_resolver(TABLE).match("atorvastatin").entities
