"""When to stop asking."""

import math
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from dubio.consultation.candidates import Candidate, Candidates
from dubio.consultation.questions import Question
from dubio.model.answers import Answers
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.probability.information import surprise
from dubio.support.memo import cached_weakly
from dubio.support.wording import listing

CLEAR = 0.95  # a leader this likely ends the consultation
RIVAL = 0.25  # unless another hypothesis is still this likely
WORTHWHILE = 0.01  # the share of the remaining entropy that some question must be expected to remove
MOST_DOUBTFUL = 5  # entropy is summed over this many hypotheses, or hundreds of remote ones would drown the rest


class StopReason(Enum):
    """Why a consultation asks no more."""

    CLEAR_LEADER = auto()
    ALL_RULED_OUT = auto()
    NO_QUESTION_LEFT = auto()
    NO_QUESTION_WORTH_ASKING = auto()
    REPAIR_DUE = auto()
    HAND_ON = auto()
    FIXED = auto()
    IMPOSSIBLE_ANSWERS = auto()


class Stop(NamedTuple):
    """A reason to ask no more, for code to compare, and the sentence that tells it to people."""

    reason: StopReason
    sentence: str


NOTHING_LEFT = Stop(StopReason.NO_QUESTION_LEFT, "There is nothing left to ask.")
REPAIR_DUE = Stop(StopReason.REPAIR_DUE, "Trying a repair now costs less than any further test.")


def stop_on_beliefs(candidates: Candidates) -> Stop | None:
    """A stop if some candidates are clearly ahead of the rest, or if all are ruled out."""
    contenders = list(candidates.where(candidates.probabilities >= RIVAL))
    clear = [candidate for candidate in contenders if _is_clear(candidate)]
    if clear and len(contenders) == len(clear):
        names, verb = listing(candidate.label for candidate in clear), "is" if len(clear) == 1 else "are"
        return Stop(StopReason.CLEAR_LEADER, f"{names} {verb} at least {CLEAR:.0%} likely.")
    now = candidates.probabilities.sum()
    before = candidates.prior_marginals.sum()
    if now <= 1 - CLEAR and now < before / 10:
        return Stop(StopReason.ALL_RULED_OUT, f"The answers leave all the hypotheses together under {1 - CLEAR:.0%}.")
    return None


def stop_on_bits(marginals: Mapping[str, Array], questions: Sequence[Question]) -> Stop | None:
    """A stop if no question would remove a worthwhile share of the hypotheses' entropy."""
    if not questions:
        return NOTHING_LEFT
    if questions[0].bits is None:
        return None
    remaining = remaining_entropy(marginals)
    if any(question.worth > WORTHWHILE * remaining for question in questions):
        return None
    if all(question.worth == 0 for question in questions):
        return Stop(StopReason.NO_QUESTION_WORTH_ASKING, "No open question bears on the hypotheses.")
    sentence = f"Nothing left is worth asking: no question would remove {WORTHWHILE:.0%} of the doubt that remains."
    return Stop(StopReason.NO_QUESTION_WORTH_ASKING, sentence)


def is_too_soon(kb: RuleBase, answers: Answers, questions: Sequence[Question]) -> bool:
    """Whether nothing has been asked yet, though some question tells something."""
    nothing_asked = all(kb.given.get(name) == answer for name, answer in answers.items())
    return nothing_asked and any(question.worth > 0 for question in questions)


def are_worthwhile_together(marginals: Mapping[str, Array], questions: Sequence[Question]) -> bool:
    """Whether the questions' bits add up to a worthwhile share of the hypotheses' entropy."""
    return sum(question.bits or 0.0 for question in questions) > WORTHWHILE * remaining_entropy(marginals)


def stop_on_value(questions: Sequence[Question], still_in_doubt: bool) -> Stop | None:
    """Before a decision: a stop if no question's value of information exceeds its cost.

    While the hypotheses are `still_in_doubt`, a free question is asked for what it tells, though it alters no decision.
    """
    if not questions:
        return Stop(StopReason.NO_QUESTION_LEFT, "There is nothing more to ask before deciding.")
    if any(question.gain > 1e-9 for question in questions):
        return None
    if still_in_doubt and any(question.cost == 0 and question.worth > 0 for question in questions):
        return None
    return Stop(StopReason.NO_QUESTION_WORTH_ASKING, "No test is worth its price.")


def remaining_entropy(marginals: Mapping[str, Array]) -> float:
    """The sum of the entropies, in bits, of the few most doubtful hypotheses."""
    if not marginals:
        return 0.0
    starts = [0, *accumulate(map(len, marginals.values()))][:-1]
    entropies = np.add.reduceat(surprise(np.concatenate(list(marginals.values()))), starts)
    return max(0.0, sum(sorted(entropies.tolist())[-MOST_DOUBTFUL:]))


@cached_weakly
def most_remaining_entropy(kb: RuleBase) -> float:
    """The most that `remaining_entropy` can be for a base's hypotheses, whatever the answers."""
    entropies = sorted(math.log2(len(kb.variables[name].values)) for name in kb.hypotheses)
    return sum(entropies[-MOST_DOUBTFUL:])


def _is_clear(candidate: Candidate) -> bool:
    # A value that was likely all along has not been found: the answers must have removed most of the doubt in it.
    return candidate.probability >= CLEAR and 1 - candidate.probability < (1 - candidate.prior_marginal) / 4
