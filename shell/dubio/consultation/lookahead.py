"""Looking past the next question, for those that tell together what none tells alone.

A logic gate's input and its output are such a pair. Dubio looks only where it would otherwise give up, since
elsewhere looking ahead diagnoses no better.
"""

from collections.abc import Collection, Sequence

import numpy as np

from dubio.consultation.ask_if import closed_questions
from dubio.consultation.candidates import rank_candidates
from dubio.consultation.open_rules import awaited_questions, is_awaited, still_to_ask
from dubio.consultation.panel import Panel
from dubio.consultation.questions import Question
from dubio.consultation.stopping import WORTHWHILE, most_remaining_entropy, remaining_entropy, stop_on_beliefs
from dubio.model.answers import Answer, Answers
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.support.graphs import reachable

_MOST_SUPPOSED = 48  # answers, each of which takes one ranking
_NEXT_TO_NOTHING = 0.001  # of the bits that are worth asking for
_MOST_WORK = 100_000  # those rankings times the square of the base's size, since a larger base may also be denser


def with_pair_first(panel: Panel, answers: Answers, questions: Sequence[Question]) -> Sequence[Question]:
    """The same questions. If none is worth asking alone, one that makes another worth asking is moved to the front."""
    kb = panel.kb
    size = max(len(kb.rules) + len(kb.variables), 1)
    budget = min(_MOST_SUPPOSED, _MOST_WORK // size**2)
    if budget <= 2 or len(questions) < 2 or questions[0].bits is None or panel.posterior({}).undefined:
        return questions
    if questions[0].worth > WORTHWHILE * most_remaining_entropy(kb):  # the usual case, which needs no beliefs
        return questions
    marginals = panel.posterior(answers).marginals(kb.hypotheses)
    worthwhile = WORTHWHILE * remaining_entropy(marginals)
    if any(question.worth > worthwhile or not question.exact for question in questions):
        return questions
    inputs = _inputs(kb, questions, _NEXT_TO_NOTHING * worthwhile)
    if not inputs or stop_on_beliefs(rank_candidates(kb, marginals, panel.prior_marginals(kb.hypotheses))):
        return questions
    if all(len(parents) < 2 for parents in kb.parents.values()):  # no effect joins two causes
        return questions

    openers = []
    for question, bits in zip(questions, _bits_in_pairs(panel, answers, questions, inputs, budget), strict=True):
        if bits.max() > 2 * worthwhile:
            partner = questions[int(bits.argmax())]._replace(bits=float(bits.max()))
            openers.append(question._replace(opens=partner))
    if not openers:
        return questions
    best = max(openers, key=_bits_per_cost)
    return [best, *(question for question in questions if question.variable != best.variable)]


def with_awaited_first(panel: Panel, answers: Answers, questions: Sequence[Question]) -> Sequence[Question]:
    """The same questions. If the first tells nothing, one that a `then` rule still waits for is moved to the front.

    Bits miss such a question where there are no probabilities, or where no sample has reached its rule.
    """
    if len(questions) < 2 or (questions[0].worth > 0 and questions[0].exact) or not panel.kb.only_then_rules:
        return questions
    to_ask = still_to_ask(panel, answers, questions)
    if is_awaited(panel.kb, answers, to_ask, questions[0].variable):
        return questions
    awaited = awaited_questions(panel.kb, answers, to_ask, panel.kb.hypotheses)
    gates = closed_questions(panel.kb, answers, awaited).waiting
    wanted = reachable(gates, awaited)
    best = next((question for question in questions if question.variable in wanted), questions[0])
    return [best, *(question for question in questions if question.variable != best.variable)]


def _bits_per_cost(opener: Question) -> float:
    cost = opener.cost + (opener.opens.cost if opener.opens else 0)
    return round(opener.worth / max(cost, 1e-9), 9)


def _bits_in_pairs(
    panel: Panel, answers: Answers, questions: Sequence[Question], inputs: Collection[str], budget: int
) -> Array:
    """What each question (a column) is expected to tell after each other (a row), or 0 for a pair that was not tried.

    Two questions tell as much in either order, so only answers to the `inputs` are supposed, and `budget` at most.
    """
    names = [question.variable for question in questions]
    alone = np.array([question.bits for question in questions], float)
    bits = np.zeros((len(names), len(names)))
    for place, name in enumerate(names):
        if name not in inputs:
            continue
        budget -= len(panel.kb.variables[name].values)
        if budget < 0:
            break
        after = _bits_after(panel, answers, name, names)
        bits[:, place] = alone[place] + after - alone
        bits[place] = after
    return bits


def _inputs(kb: RuleBase, questions: Sequence[Question], few_bits: float) -> set[str]:
    """The questions that are like a gate's input: they have effects or, like a gauge on one, tell next to nothing."""
    names = {q.variable for q in questions if kb.children[q.variable] or q.worth <= few_bits}
    return names - _readings_of_one_variable(kb, [question.variable for question in questions])


def _readings_of_one_variable(kb: RuleBase, names: Sequence[str]) -> set[str]:
    """The largest set of these questions that hang on one and the same variable, and on which nothing hangs.

    They repeat one another, so no two of them are tried as a pair.
    """
    readings: dict[str, set[str]] = {}
    for name in names:
        if len(kb.parents[name]) == 1 and not kb.children[name]:
            readings.setdefault(kb.parents[name][0], set()).add(name)
    return max((own for own in readings.values() if len(own) > 1), key=len, default=set())


def _bits_after(panel: Panel, answers: Answers, first: str, names: Sequence[str]) -> Array:
    """What each of the named questions is expected to tell once `first` has been answered."""
    bits = np.zeros(len(names))
    others = [place for place, name in enumerate(names) if name != first]
    for value, chance in enumerate(panel.posterior(answers).marginals([first])[first]):
        if chance > 1e-9:
            posterior = panel.posterior({**answers, first: Answer.certain(value)})
            bits[others] += chance * posterior.bits([names[place] for place in others], panel.kb.hypotheses).bits
    return bits
