import pytest

from metabolink.graph.connection import Graph
from metabolink.graph.writer import writing


class Counting(Graph):
    """A graph without a server, whose swaps the test makes."""

    def __init__(self):
        self.swaps = 0

    def swap_count(self):
        return self.swaps


def test_a_reader_that_half_a_swap_breaks_is_run_again():
    graph = Counting()

    def reading():
        if not graph.swaps:
            graph.swaps += 1
            raise TypeError("a node without its properties")
        return "whole"

    assert graph.consistent_read(reading) == "whole"


def test_an_error_without_a_swap_is_the_readers_own():
    with pytest.raises(ZeroDivisionError):
        Counting().consistent_read(lambda: 1 / 0)


def test_a_kept_result_lasts_until_any_connection_writes(kg):
    readings = []

    def colour():
        readings.append(kg.graph.read("MATCH (n:Probe) RETURN n.colour")[0][0])
        return readings[-1]

    with writing(kg.graph) as writer:
        writer.write("CREATE (:Probe {colour: 'red'})")
    with kg.graph.address.driver() as other:
        for expected, following in (("red", "green"), ("green", "blue"), ("blue", "red")):
            assert [kg.graph.until_next_commit("colour", colour) for _ in range(2)] == [
                expected
            ] * 2
            other.execute_query("MATCH (n:Probe) SET n.colour = $new", new=following)
    assert readings == ["red", "green", "blue"]
