import numpy as np
import pytest
from support import cli, cli_rows

from metabolink.errors import InputError
from metabolink.graphml.evidence import reasons
from metabolink.graphml.models import make_model
from metabolink.graphml.scoring import score_pairs
from metabolink.questions.stored_model import fitted_model
from metabolink.store.drawing import drawing, literal
from metabolink.store.extraction import extract
from metabolink.store.runs import find_run

CAH = "21-hydroxylase deficiency"


def test_a_gene_is_named_with_its_path(demo_kg):
    rows = cli_rows(demo_kg, "explain", "11-deoxycortisol", CAH)
    [gene] = [row for row in rows if row["kind"] == "gene"]
    assert gene["reason"] == "its associated protein CYP21A2 is implicated in this disease"
    assert not gene["weak"]
    [(path,), (link,)] = demo_kg.graph.read(gene["cypher"])
    assert link.relationships[0].type == "PREDICTED"
    assert [node["id"] for node in path.nodes] == ["HMDB0000015", "CYP21A2", CAH]


@pytest.mark.parametrize(
    ("metabolite", "disease", "reactions"),
    [
        ("cortisol", CAH, 2),
        ("pregnenolone", CAH, 2),
        ("glutarylcarnitine", "glutaric aciduria type I", 1),
        ("succinylacetone", "tyrosinemia type I", 2),
    ],
)
def test_a_reaction_comes_first_and_all_its_paths_exist(demo_kg, metabolite, disease, reactions):
    rows = demo_kg.explain(metabolite, disease).query("kind != 'known link'")
    assert rows["kind"].iloc[0] == "reaction"
    queries = rows["cypher"].iloc[0].split("\nUNION\n")
    paths = [path for query in queries for (path,) in demo_kg.graph.read(query)]
    assert len(paths) == len(queries)
    nodes = {node["id"] for path in paths for node in path.nodes if "Reaction" in node.labels}
    assert len(nodes) == reactions


@pytest.mark.parametrize(
    "asked",
    [
        {"disease": CAH},
        {"drug": "metformin"},
        {"disease": "CPS1 deficiency"},
        {"metabolite": "L-Tryptophan"},
    ],
)
def test_it_agrees_with_predict(demo_kg, asked):
    predicted = demo_kg.predict(**asked).iloc[0]
    explained = demo_kg.explain(predicted["metabolite_id"], predicted["target_id"]).iloc[0]
    assert explained["score"] == pytest.approx(predicted["score"], rel=1e-4)
    assert list(explained[["reason", "basis"]]) == list(predicted[["reason", "basis"]])


def test_a_cofactors_gene_is_weak(demo_kg):
    [gene] = demo_kg.explain("water", "phenylketonuria").query("kind == 'gene'").itertuples()
    assert gene.weak
    assert "PAH" in gene.reason
    assert "cofactor" in gene.reason


def test_a_known_link_says_so_and_is_not_its_own_reason(demo_kg):
    rows = demo_kg.explain("androstenedione", CAH)
    assert (rows["known"][0], rows["reason"][0]) == (True, "a known link")
    assert len(rows) > 1
    assert not rows["reason"].str.contains("Androstenedione|21-Hydroxylase").any()


def test_people_get_a_query_that_runs(demo_kg):
    printed = cli(demo_kg, "explain", "cortisol", CAH).stdout
    query = printed[printed.index("MATCH path") :]
    assert len(demo_kg.graph.read(query)) == query.count("MATCH path") > 2


@pytest.mark.parametrize("task", ["disease", "drug"])
def test_every_kind_of_reason_is_a_path_in_the_graph(demo_kg, task):
    model = fitted_model(demo_kg.workspace, find_run(demo_kg.graph, task, "evidence"))
    weighing = reasons.weigh(score_pairs(model), *np.nonzero(model.scores() > 0.01))
    if task == "disease":  # the demo has no pathway that is named after a disease
        names = weighing.block.rows.pathway_names = list(weighing.block.rows.pathway_names)
        names[names.index("Steroid hormone synthesis")] = CAH
    for kind in weighing.weights:
        found = [reason for _, reason in weighing.reasons(kind, np.arange(len(weighing.rows)))]
        assert found, kind
        for reason in found[:: len(found) // 4 + 1]:
            assert len(demo_kg.graph.read(drawing(reason.paths))) == len(reason.paths), reason


def test_other_models_get_context(demo_kg):
    data = extract(demo_kg.graph, "disease", None)
    model = make_model("lmflnc", "disease").fit(data)
    pair = np.array([data.rows.ids.index("HMDB0000015")]), np.array([data.columns.ids.index(CAH)])
    [sentence] = reasons.best_reasons(score_pairs(model), *pair)
    assert (
        sentence
        == "context: CYP21A2 turns 17-hydroxyprogesterone into 11-deoxycortisol; a defect lowers it"
    )
    found = reasons.all_reasons(score_pairs(model), pair[0][0], pair[1][0], 5)
    assert {one.contribution for one in found} == {None}


@pytest.mark.parametrize(
    "text", ["Crohn's", "a\\", "\\u0027 RETURN 1 //", "\\\\u0027", "a\nUNION\nb", '$x `é` "q"']
)
def test_names_stay_text(demo_kg, text):
    assert demo_kg.graph.read(f"RETURN {literal(text)}")[0][0] == text


@pytest.mark.parametrize(
    ("pair", "message"),
    [
        ((CAH, "cortisol"), "Give the metabolite first"),
        (("pyruvate", "metformine"), "the drug Metformin"),
    ],
)
def test_mistakes_are_named(demo_kg, pair, message):
    with pytest.raises(InputError, match=message):
        demo_kg.explain(*pair)
