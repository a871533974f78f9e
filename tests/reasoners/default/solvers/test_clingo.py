"""A program ends cleanly, whatever its other threads have clingo doing, and Ctrl-C stops a search."""

import subprocess
import sys

import pytest

PROGRAM = """
import itertools, threading, time
from dubio.reasoners.default.solvers.clingo import ClingoSolver

started = threading.Event()

def free_atoms(count):
    solver = ClingoSolver(())
    for _ in range(count):
        solver.choice()
    started.set()
    return solver

def one_endless_search():
    free_atoms(60).count(2**30)

def many_short_searches():
    solver = free_atoms(60)
    while True:
        solver.find([])

def building_programs():
    while True:
        free_atoms(20_000).satisfiable([])

threading.Thread(target={work}, daemon=True).start()
started.wait()
time.sleep(0.1)
"""


@pytest.mark.parametrize("work", ["one_endless_search", "many_short_searches", "building_programs"])
def test_a_thread_that_is_left_behind_neither_aborts_nor_holds_up_the_exit(work):
    ended = subprocess.run([sys.executable, "-c", PROGRAM.format(work=work)], capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (0, b"")


PIGEONS = """
import itertools, signal, threading
from dubio.reasoners.default.solvers import clingo

clingo.CONFLICTS = 10**9  # so that nothing but Ctrl-C can end the search
solver = clingo.ClingoSolver([2**19 - 1] * 20)
for first, second in itertools.combinations(range(20), 2):
    for hole in range(19):
        solver.forbid([solver.lit((first, 1 << hole)), solver.lit((second, 1 << hole))])
clingo.BRIEF_SEARCH = {brief}
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
try:
    solver.satisfiable([])
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.mark.parametrize("brief", [0, 4_000_000], ids=["on clingo's thread", "while it may still be brief"])
def test_ctrl_c_stops_a_search_that_meets_no_model(brief):
    program = PIGEONS.format(brief=brief)
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "stopped\n", "")
