"""What `publish` says of the page that it has written."""

import math

from dubio.consultation.snapshot import Snapshot
from dubio.publishing.moves import MOST_STEPS, UNKNOWN_SHARE
from dubio.publishing.paths import PageCoverage
from dubio.reasoners.problem import Problem
from dubio.support.wording import percent


def coverage_sentences(coverage: PageCoverage, start: Snapshot) -> list[str]:
    """How far cases get on the page, with what those shares assume."""
    kb = start.kb
    time = [f"That counts the first step of time. The page holds {MOST_STEPS} at most."] if kb.temporal else []
    if math.isclose(coverage.to_end, 1):
        return ["Every drawn case reaches its end on the page.", *time]
    try:
        start.posterior().marginals(kb.questions)
        cases = "cases drawn from the base"
    except Problem:
        cases = "cases answered at random where the base has no probabilities"
    sentences = [f"Of {cases}, with one answer in {1 / UNKNOWN_SHARE:.0f} unknown, the page takes an estimated"]
    if math.isclose(coverage.to_advice, coverage.to_end):
        sentences.append(f"  {percent(coverage.to_end)} to their end.")
    else:
        first, last = ("decision", "the last one") if kb.decisions else ("repair", "the fix or the hand-on")
        sentences.append(f"  {percent(coverage.to_advice)} to their verdict or first {first}, and")
        sentences.append(f"  {percent(coverage.to_end)} on to {last}.")
    return [*sentences, *time, "Off its paths, it gives the command that goes on."]
