from metabolink.graphml.paths import IMPLICATED, LINKED_FROM, LINKED_TO, Node, in_words
from metabolink.questions.drawings import joined

UREA, MARKER = (Node("Metabolite", name, name) for name in ("urea", "marker"))
GOUT, OTHER = (Node("Disease", name, name) for name in ("gout", "other"))
GENE = Node("Gene", "G", "G")


def way(*paths):
    return [in_words(path) for path in joined(list(paths), UREA, GOUT)]


def test_paths_that_meet_become_one_and_their_arrows_keep_their_sense():
    paths = (GENE, IMPLICATED, GOUT), (UREA, LINKED_TO, OTHER), (GENE, IMPLICATED, OTHER)
    assert way(*paths) == [f"urea {LINKED_TO} other <-[:IMPLICATED_IN]- G {IMPLICATED} gout"]


def test_a_likeness_bridges_the_gap_to_the_last_path():
    assert way((GOUT, LINKED_FROM, MARKER)) == [f"urea -[:RESEMBLES]- marker {LINKED_TO} gout"]


def test_no_link_is_made_up_where_no_path_reaches_the_target():
    assert way((UREA, LINKED_TO, OTHER)) == [f"urea {LINKED_TO} other"]
    assert way() == []
