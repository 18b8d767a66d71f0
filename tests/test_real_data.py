"""What the product must show on the real files. Skipped where they are absent."""

from support import REAL_DATA

from metabolink.questions.finder import Finder


def test_counts(real_kg):
    [counts] = real_kg.graph.read("""
        RETURN COUNT { (:Metabolite) }, COUNT { ()-[:ASSOCIATED_WITH {source: 'hmdb'}]->() },
            COUNT { MATCH (d:Disease) WHERE 'hmdb' IN d.sources },
            COUNT { ()-[:ASSOCIATED_WITH {source: 'atlas'}]->() },
            COUNT { ()-[:ASSOCIATED_WITH {source: 'paper'}]->() }, COUNT { ()-[:MEASURES]->() }
    """)
    assert list(counts) == [43_106, 27_686, 656, 1_071, 3_360, 18]
    assert set(real_kg.ingest(REAL_DATA / "sources")["outcome"]) == {"unchanged"}


def test_everyday_names(real_kg):
    expected = {
        "lactate": "L-Lactic acid",
        "glucose": "D-Glucose",
        "alanine": "L-Alanine",
        "glutamate": "L-Glutamic acid",
        "tryptophan": "L-Tryptophan",
        "acetoacetate": "Acetoacetic acid",
        "palmitate (16:0)": "Palmitic acid",
        "fumarate": "Fumaric acid",
        "citrate": "Citric acid",
        "type 2 diabetes mellitus": "Diabetes mellitus type 2",
        "PKU": "Phenylketonuria",
        "MSUD": "Maple syrup urine disease",
        "HMG-CoA lyase deficiency": "3-Hydroxy-3-methylglutaryl-CoA lyase deficiency",
        "metformin": "Metformin",
    }
    finder = Finder(real_kg.graph)
    assert {text: finder.anything(text).name for text in expected} == expected


def test_the_largest_disease_stays_known_and_does_not_take_over(real_kg):
    assert real_kg.train("disease", links="hmdb", model="lmflnc").at[0, "links"] == 27_686
    [(known, share)] = real_kg.graph.read("""
        MATCH (largest:Disease)<-[:ASSOCIATED_WITH {source: 'hmdb'}]-()
        WITH largest, count(*) AS known ORDER BY known DESC LIMIT 1
        MATCH (m:Metabolite)-[p:PREDICTED {model: 'lmflnc'}]->(d)
        WHERE NOT (m)-[:ASSOCIATED_WITH]->(largest)
        WITH largest, known, m, d ORDER BY p.score DESC
        WITH largest, known, m, collect(d)[0] AS best
        RETURN known, avg(CASE best WHEN largest THEN 1 ELSE 0 END)
    """)
    assert known == 20_020
    assert share < 0.05
