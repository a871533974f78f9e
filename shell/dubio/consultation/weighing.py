"""Weighing tests against repairs, and against handing the case on.

This is Heckerman, Breese and Rommelse's myopic troubleshooter, with one more fault, which no repair cures.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dubio.consultation.acting.repairs import Remedy, by_efficiency, faults, inclusions
from dubio.consultation.questions import Question
from dubio.consultation.stopping import CLEAR, RIVAL
from dubio.model.answers import Answers
from dubio.model.tables import Array

if TYPE_CHECKING:
    from dubio.consultation.acting.something_else import Troubles

LEAST = 0.02  # no repair is offered for a fault that is less likely than this
SECOND_LOOK = 0.01  # the least chance of turning up a listed fault for which handing on waits for a test
TESTS = 24  # the most questions that are weighed in one step, since each takes an inference
_ROUNDING = 1e-9


class _Outcomes(NamedTuple):
    """A test's answers, each in a column."""

    answers: Array  # the probability of each
    listed: Array  # of each together with a listed fault, which is a row
    other: Array  # of each together with something else


class Weighing:
    """The listed faults and something else, given some answers. Raises `Problem` where there are no probabilities."""

    def __init__(self, troubles: Troubles, answers: Answers) -> None:
        self._troubles = troubles
        self._answers = answers
        self.posterior = troubles.model.given(answers)
        cut_off = troubles.reach.cut_off(answers)
        self.other = troubles.something_else(answers)
        self._else = self.other.probability if self.other else 0.0
        self._foreseen = 1 - self.other.unforeseen if self.other else 1.0

        self._rows = [(name, value) for name, values in troubles.faults.items() for value in values]
        self._possible = np.array([name not in cut_off for name, _ in self._rows], bool)
        marginals = self.posterior.marginals(troubles.faults.keys())
        # As the base has them, and as the user sees them. Times `_foreseen`, they allow for an unforeseen fault.
        self._shown = np.where(self._possible, [marginals[name][value] for name, value in self._rows], 0.0)

        self._repairs = [fault for fault in faults(self.posterior.kb) if fault.variable.name not in cut_off]
        rows = {row: place for place, row in enumerate(self._rows)}
        self._repaired = [rows[fault.key] for fault in self._repairs]
        self._prices = np.array([fault.repair.cost for fault in self._repairs])
        self._chances = self._foreseen * self._shown[self._repaired]

    @property
    def something_else_leads(self) -> bool:
        """Whether it is likelier than not, or likelier than the base makes any listed fault."""
        return self._else > min(0.5, self._shown.max(initial=0)) + _ROUNDING

    def rival(self) -> str:
        """The label of the likeliest listed fault, if it is likely enough to keep a verdict from being clear."""
        if self._foreseen * self._shown.max(initial=0) < RIVAL:
            return ""
        return self.posterior.kb.label(*self._rows[self._shown.argmax()])

    def ruled_out(self) -> list[str]:
        """The labels of the faults that the answers have halved, and left too unlikely to repair, commonest first.

        "None of these" rules nothing out, as it may be a listed symptom in other words.
        """
        typical = self._troubles.typical.marginals(self._troubles.faults.keys())
        at_first = {(name, value): typical[name][value] for name, value in self._rows}
        shown = Weighing(self._troubles, self._troubles.among_listed(self._answers))._shown
        rows = [row for row, now in zip(self._rows, shown, strict=True) if now < min(LEAST, at_first[row] / 2)]
        rows.sort(key=lambda row: -round(at_first[row], 12))
        return [self.posterior.kb.label(name, value) for name, value in rows]

    def remedy(self, questions: Sequence[Question]) -> Remedy | None:
        """The repair to try first, and whether a test should go before it. None if there is nothing to repair."""
        first = self._first_repair(self._chances)
        if first is None or (self.other is None and self._troubles.is_sound(self.posterior)):
            return None
        absent = min(self._broken, 1.0) - self._chances[first]
        hopeful = (q for q in questions[1:] if q.bits and self._saving_at_best(q, first, absent) > 0)
        savings = []
        for question in islice(chain(questions[:1], hopeful), TESTS):
            savings.append(self._saving(question, first))
            if savings[-1] > _ROUNDING * self._blind:  # one is enough to go on asking
                break
        shown = self._shown.item(self._repaired[first])
        name, value = self._repairs[first].key
        exact = self.posterior.exact
        error = 0.0 if exact else self.posterior.errors(self._troubles.faults.keys())[name].item(value)
        return Remedy(self._repairs[first], shown, self._blind, max(savings, default=0.0), exact, error)

    def deserves_second_look(self, questions: Sequence[Question]) -> bool:
        """Whether some test is likely enough, for its cost, to make a listed fault a rival, or a rival the leader.

        Handing on a listed fault is taken to cost as much as half of all the repairs. Without any, no test is too dear.
        """
        stake = self._prices.sum() / 2 if self._repairs else np.inf
        for question in islice((question for question in questions if question.bits), TESTS):
            answers, listed, other = self._outcomes(question.variable)
            to_beat = other if self.rival() else np.minimum(RIVAL * answers, other)
            chance = (answers - other)[listed.max(0, initial=0) > to_beat].sum()
            if chance >= SECOND_LOOK and chance * stake >= question.cost:
                return True
        return False

    def _first_repair(self, chances: Array) -> int | None:
        """The place of the repair with the best probability over cost, among those that are likely enough."""
        if not self._repairs:
            return None
        merged = self._merged(chances[:, None])
        # A second fault that has come along with the likeliest is no reason to put that one's repair off.
        likeliest = chances.argmax()
        instead = np.minimum(merged, 1 - chances[likeliest])
        instead[likeliest] = merged[likeliest]
        order = by_efficiency(instead, self._prices)[:, 0].tolist()
        return next((place for place in order if chances[place] >= LEAST - _ROUNDING), None)

    def _saving(self, question: Question, first: int) -> float:
        """What a test would save by coming before this repair, and not after it or never."""
        answers, listed, other = self._outcomes(question.variable)
        joint = listed[self._repaired]
        before = question.cost + self._cost_in_turn(_Outcomes(answers, joint, other))

        # A test that pays for itself may pay better still once a cheap repair has failed.
        mended = [first, *(part for whole, part in self._inclusions if whole == first)]
        left = joint.copy()
        left[mended] = 0
        fails = 1 - self._chances[mended].sum() / self._broken
        after = self._prices[first] + question.cost * fails + self._cost_in_turn(_Outcomes(answers, left, other))

        # Those estimates take each fault for the only one, which is off where two come together. So they are bounded.
        maybe, surely = self._chances_to_spare(first, _Outcomes(answers, joint, other))
        saving = min(float(min(self._blind, after) - before), self._saving_at_best(question, first, maybe))
        at_least = self._prices.item(first) * surely - question.cost
        return max(saving, at_least) if at_least > 0 else saving

    def _chances_to_spare(self, first: int, outcomes: _Outcomes) -> tuple[float, float]:
        """The chance that a repair is not needed and that the answer puts it off; and does so for a clear fault."""
        maybe = surely = 0.0
        for answer, joint, other in zip(outcomes.answers, outcomes.listed.T, outcomes.other, strict=True):
            instead = self._first_repair(joint / answer) if answer > 0 else first
            if instead != first or other > joint[first]:
                maybe += answer - joint[first]
            if instead is not None and instead != first and joint[instead] >= CLEAR * answer:
                surely += max(joint[instead] - joint[first], 0)
        return float(maybe), float(surely)

    def _saving_at_best(self, question: Question, first: int, spared: float) -> float:
        """The most that a test can save, if it has this chance to spare the repair. It is wasted if that is needed."""
        return float(self._prices[first] * spared - question.cost * self._chances[first]) / min(self._broken, 1.0)

    @cached_property
    def _inclusions(self) -> list[tuple[int, int]]:
        """The places of each repair and of one that it includes."""
        places = {fault.key: place for place, fault in enumerate(self._repairs)}
        pairs = ((whole, part) for whole, parts in inclusions(self.posterior.kb).items() for part in sorted(parts))
        return [(places[whole], places[part]) for whole, part in pairs if whole in places and part in places]

    def _merged(self, chances: Array) -> Array:
        """Columns of the repairs' chances, in which one that is best left to a wider repair has passed its own on."""
        chances, prices = chances.copy(), self._prices
        for whole, part in self._inclusions:
            wider_first = (chances[whole] + chances[part]) * prices[part] >= chances[part] * prices[whole]
            passed = np.where(wider_first & (chances[whole] > 0), chances[part], 0)
            chances[whole] += passed
            chances[part] -= passed
        return chances

    def _cost_in_turn(self, outcomes: _Outcomes) -> float:
        """The expected cost, once the answer is known, of trying repairs in turn until the complaint is gone.

        It is reckoned as though just one fault were there. If that is something else, repairs are tried in vain,
        but each less often the further its fault is from being a rival.
        """
        chances = self._merged(outcomes.listed)
        order = by_efficiency(chances, self._prices)
        present = np.take_along_axis(chances, order, 0)
        reached = present[::-1].cumsum(0)[::-1] + np.minimum(outcomes.other, present * (1 - RIVAL) / RIVAL)
        return float((np.where(present > 0, reached, 0) * self._prices[order]).sum() / self._broken)

    @cached_property
    def _broken(self) -> float:
        """The sum of all the faults' probabilities. Divided by this, each is the chance of being the only one."""
        return float(self._chances.sum() + self._else)

    @cached_property
    def _blind(self) -> float:
        """The cost of trying repairs in turn from now on, with no more tests."""
        return self._cost_in_turn(_Outcomes(np.ones(1), self._chances[:, None], np.array([self._else])))

    def _outcomes(self, question: str) -> _Outcomes:
        pairs = self.posterior.pairs(question, self._troubles.faults.keys())
        answers = self._foreseen * next(iter(pairs.values())).sum(1)
        listed = np.where(self._possible[:, None], [pairs[name][:, value] for name, value in self._rows], 0.0)
        if self.other is None:
            return _Outcomes(answers, listed, np.zeros(len(answers)))
        unforeseen = self.other.unforeseen_with(question)
        return _Outcomes(answers + unforeseen, self._foreseen * listed, unforeseen + self.other.leaked_with(question))
