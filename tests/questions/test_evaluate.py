"""`evaluate` and `tune` as users run them, on the demo and on the real data."""

import shlex
import shutil
import socket
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from support import cli, cli_rows, db_of, snapshot
from synthetic import drug_data

from metabolink.errors import InputError
from metabolink.figures.report import write_report
from metabolink.files import OutputFile
from metabolink.graphml.evaluation.comparison import compare, contenders
from metabolink.graphml.evaluation.splits import make_folds
from metabolink.graphml.evaluation.study import Study
from metabolink.graphml.evaluation.trials import Workers
from metabolink.graphml.models import MODEL_NAMES, make_model

METRICS = ["auc", "aupr", "f1", "hits_at_10", "mrr"]


def evaluate(kg, line):
    rows = cli_rows(kg, "evaluate", *shlex.split(line), "--jobs", 1)
    return {(row["model"], row["subset"]): row for row in rows}


class Popularity:
    def fit(self, data):
        self.links = data.links

    def scores(self):
        return np.outer(self.links.sum(axis=1) + 1, self.links.sum(axis=0) + 1)


def test_all_models_run_and_the_graph_stays_as_it_was(demo_kg):
    before = snapshot(demo_kg)
    rows = cli_rows(demo_kg, "evaluate", "--model", "all", "--folds", 2, "--jobs", 1)
    every = [*METRICS, "direction_balanced_accuracy", "direction_answered"]
    spread = [column for metric in every for column in (metric, f"{metric}_sd")]
    assert list(rows[0]) == ["task", "model", "split", "subset", *spread, "seconds"]
    assert len(rows) == 2 * (2 * len(MODEL_NAMES) - 1)
    assert all(0 < row["auc"] < 1 and row["auc"] != 0.5 for row in rows)  # none gives up
    assert snapshot(demo_kg) == before


def test_a_split_picks_the_task_that_has_it(demo_kg):
    [row] = evaluate(demo_kg, "--model wknn --split drugs --folds 3").values()
    assert (row["task"], row["subset"]) == ("drug", "all")


def test_a_users_own_model_gets_the_same_folds(demo_kg):
    table = demo_kg.evaluate("drug", model=["degree", Popularity()], jobs=1).set_index("model")
    assert (table.loc["Popularity", METRICS].values == table.loc["degree", METRICS].values).all()


def test_one_source_is_tested_on_another(local_kg, demo_files, tmp_path):
    local_kg.ingest(demo_files)
    links = local_kg.export("links", task="disease")[["metabolite_id", "target"]]
    older = links.sample(frac=0.8, random_state=0).set_axis(["hmdb_id", "disease"], axis=1)
    older.to_csv(tmp_path / "older.csv", index=False)
    local_kg.ingest(tmp_path / "older.csv")
    row = evaluate(local_kg, "--model lmflnc --links older --test-links hmdb")["lmflnc", "warm"]
    assert (row["split"], row["auc_sd"]) == ("test-links", None)
    assert row["auc"] > 0.7
    options = {"test_links": "hmdb", "jobs": 1, "grid": {"l2": "1,2"}}
    assert "--links older" in local_kg.tune(**options)["command"][0]


@pytest.fixture
def scored(demo_kg, tmp_path):
    """Saved folds, scored from the files alone as Popularity would."""
    folder = tmp_path / "mine"
    for fold in demo_kg.evaluate("disease", folds=2, save_folds=folder).itertuples():
        train = pd.read_csv(fold.file, sep="\t")
        sides = [pd.read_csv(folder / f"{n}.tsv", sep="\t").id for n in ("metabolites", "targets")]
        pairs = pd.MultiIndex.from_product(sides, names=train.columns).to_frame(index=False)
        counts = [pairs[end].map(train[end].value_counts()).fillna(0) + 1 for end in train]
        pairs.assign(score=counts[0] * counts[1]).to_csv(folder / f"scores-1-{fold.fold}.csv")
    return folder


def test_saved_folds_and_scores_give_the_same_figures(demo_kg, scored):
    options = {"folds": 2, "scores": scored, "jobs": 1, "report": scored / "report.html"}
    table = demo_kg.evaluate("disease", model=Popularity(), **options).set_index("model")
    assert (table.loc["mine", METRICS].values == table.loc["Popularity", METRICS].values).all()
    with pytest.raises(InputError, match=r"not this run's.*--seed 0"):
        demo_kg.evaluate("disease", seed=1, **options)
    with pytest.raises(InputError, match="other folds already"):
        demo_kg.evaluate("disease", save_folds=scored)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace(",", ";"), "needs the columns .* with commas"),
        (lambda text: text + "0,HMDB1,x,1\n", r"line \d+: 'HMDB1' is not an id"),
        (lambda text: text + text.split("\n")[1] + "1e9\n", "line 2: this pair has another score"),
        (lambda text: text.rpartition(",")[0] + ",NA\n", r"line \d+: the score is missing"),
        (lambda text: text.split("\n")[0] + "\n", "no scores"),
    ],
)
def test_faulty_scores_are_explained(demo_kg, scored, change, message):
    path = scored / "scores-1-2.csv"
    path.write_text(change(path.read_text()))
    with pytest.raises(InputError, match=f"(?s)scores-1-2.csv.*{message}"):
        demo_kg.evaluate("disease", folds=2, scores=scored)


def test_tune_prints_the_command_that_trains_its_best_setting(demo_kg, tmp_path):
    words = ["tune", "drug", "--grid", "l2=0.5,1000", "--set", "rank=4", "--jobs", 1]
    result = cli(demo_kg, *words, "--report", tmp_path / "tuned.html")
    command = "metabolink train drug --model ilmf --set rank=4 --set l2=0.5"
    assert result.stdout.splitlines()[-1].strip() == f"{command} --db {db_of(demo_kg)}"
    page = (tmp_path / "tuned.html").read_text("utf-8")
    assert f"{command} --db demo<" in page
    assert "<title>metabolink tuning<" in page
    assert "drug-ilmf-grid-1.svg" in page


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evaluate drug --split diseases", "drug task has no split 'diseases'"),
        ("evaluate drug --split drugs --folds 50", "cannot fill 50 folds"),
        ("evaluate drug --folds 1", "at least 2 folds"),
        ("evaluate drug --jobs 0", "--jobs must be at least 1"),
        ("evaluate drug --report nowhere/page.html", "folder that exists"),
        ("evaluate --save-folds folds", "one task"),
        ("evaluate --test-links hmdb --split diseases", "takes the place of --split"),
        ("evaluate drug --model wknn --set rank=2", "no setting 'rank'"),
        ("tune drug --model degree", "no settings left to tune"),
        ("tune drug --grid l2=", "has no values"),
        ("tune drug --grid l2=1,x", "l2 must be a number, not 'x'"),
        ("tune drug --grid l2=1 --set l2=2", "both --set and --grid"),
    ],
)
def test_bad_options_are_explained(demo_kg, line, message):
    result = cli(demo_kg, *line.split())
    assert result.exit_code == 1
    assert message in result.stderr


def test_a_missing_dask_scheduler_is_explained(demo_kg, monkeypatch):
    monkeypatch.setattr("metabolink.graphml.evaluation.trials._DASK_PATIENCE", 0.2)
    with socket.socket() as ours:  # bound, so that nothing else can be behind it
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            demo_kg.evaluate("drug", model="wknn", dask=f"tcp://127.0.0.1:{ours.getsockname()[1]}")


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_report_works_offline_keeps_names_as_text_and_saves_svg(tmp_path):
    from playwright.sync_api import sync_playwright

    data, name = drug_data(), r"<b id=x>$\alpha_$ & é</b>"
    data.columns.names = [name] * len(data.columns)
    folds, models = make_folds(data), contenders(["ilmf", Popularity()], "drug", 0, {})
    study = Study(data, folds, [], [], compare(data, models, folds, Workers(1)))
    write_report(OutputFile(tmp_path / "report.html"), [study], "metabolink evaluate", 0, "my db")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, requests = browser.new_page(offline=True), []
        page.on("request", lambda request: requests.append(request.url.split(":")[0]))
        page.goto((tmp_path / "report.html").as_uri())
        assert set(requests) <= {"file", "data"}
        assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 4
        assert page.get_by_text(name).count() == 20
        assert page.locator("pre").inner_text() == "metabolink evaluate --db 'my db'"
        page.set_viewport_size({"width": 400, "height": 800})
        assert page.evaluate("[...document.images].every(i => i.width >= i.naturalWidth - 1)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        with page.expect_download() as download:
            page.get_by_text("Save as SVG").last.click()
        assert name in ElementTree.parse(download.value.path()).getroot().itertext()


# The reference figures of plain float64 implementations: AUC, AUPR, F1, hits@10, MRR.
PAPER_BASELINES = {
    ("degree", "all"): (0.921, 0.057, 0.142, 0.178, 0.095),
    ("wknn", "all"): (0.908, 0.271, 0.400, 0.411, 0.228),
    ("nrlmf", "all"): (0.949, 0.386, 0.409, 0.448, 0.254),
    ("nrlmf", "warm"): (0.941, 0.137, 0.244, 0.473, 0.272),
}
ATLAS_BASELINES = {"degree": (0.797, 0.426), "nrlmf": (0.950, 0.861), "wknn": (0.951, 0.859)}
BASELINES = "--model degree --model wknn --model nrlmf"


def reaches(row, figures, slack=0):
    return all(row[key] >= figure - slack for key, figure in zip(METRICS, figures, strict=False))


def test_accuracy_on_the_papers_links(real_kg):
    rows = evaluate(real_kg, f"disease --links paper --model lmflnc {BASELINES}")
    assert reaches(rows["lmflnc", "all"], (0.965, 0.41, 0.44))
    # The reference, 0.401, has folds that part a disease's two names, which adds about 0.012.
    assert rows["lmflnc", "warm"]["hits_at_10"] >= 0.401 - 0.012 - 0.02
    for key, figures in PAPER_BASELINES.items():
        assert reaches(rows[key], figures, slack=0.02), key


def test_accuracy_on_the_atlas(real_kg):
    rows = evaluate(real_kg, f"drug --repeats 5 --model ilmf {BASELINES}")
    assert reaches(rows["ilmf", "all"], (0.89, 0.73))
    for name, figures in ATLAS_BASELINES.items():
        assert reaches(rows[name, "all"], figures, slack=0.02), name


def test_the_papers_case_studies(real_kg):
    real_kg.train("disease", model="lmflnc", links="paper")
    for disease, metabolite, top in [
        ("21-hydroxylase deficiency", "Cortisol", 3),
        ("3-hydroxy-3-methylglutaryl-CoA lyase deficiency", "Acetoacetic acid", 10),
    ]:
        assert metabolite in list(real_kg.predict(disease=disease, top=top)["metabolite"])


def test_the_largest_disease_of_hmdb_does_not_spoil_the_others(real_kg):
    data = real_kg.dataset(links="hmdb")
    largest, known = data.degrees("columns").argmax(), data.links.astype(bool).toarray()
    scores = np.where(known, -1, make_model("lmflnc", "disease").fit(data).scores())
    assert (scores[~known[:, largest]].argmax(axis=1) == largest).mean() < 0.05
    whole, without = (
        real_kg.evaluate(model="lmflnc", links="hmdb", exclude=exclude)["hits_at_10"][1]
        for exclude in (None, data.columns.ids[largest])
    )
    assert whole >= 0.30
    assert whole == pytest.approx(without, abs=0.02)
