import dubio
from dubio.publishing.visiting import PageSetup, Visitor


def test_other_processes_find_the_same_as_this_one():
    setup = PageSetup(dubio.load("nixon"))
    here = Visitor(setup)
    positions = [move.to for move in here.visit(here.start).moves] * 11
    assert list(Visitor(setup, jobs=2).visit_all(positions)) == list(here.visit_all(positions))
