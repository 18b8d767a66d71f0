import pytest

from metabolink.graph.connection import Graph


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
