"""The next question: by expected entropy reduction over cost, or else in MYCIN's order."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import filterfalse
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dubio.consultation.acting.decisions import DecisionPlan, pending_decisions
from dubio.consultation.ask_if import closed_questions
from dubio.consultation.panel import Panel
from dubio.model.answers import Answers
from dubio.model.conditions import variables_in
from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.problem import Problem
from dubio.support.graphs import reachable
from dubio.support.lazy import LazySequence, Places

# Whoever knew a kind to be present would have said yes to its general finding. The number is illustrative.
_CHANCE_BELOW_UNKNOWN = 0.1
_UNSCORED = -1e6  # the merit of a question that cannot be scored: below any that tells something, and above the rest


class Question(NamedTuple):
    """An open question, with what it is expected to tell and what it costs."""

    variable: str
    bits: float | None  # None where there are no probabilities
    cost: float
    exact: bool = True  # whether `bits` was computed without sampling
    opens: "Question | None" = None  # the waiting question that lent this one its rank
    vpi: float | None = None  # the value of perfect information, in a file with utilities
    gate_cost: float = 0.0  # of the questions that must be answered before this one can be

    @property
    def worth(self) -> float:
        """The bits of this question or, if that is more, of the one that it opens."""
        return max(self.bits or 0.0, self.opens.worth if self.opens else 0.0)

    @property
    def gain(self) -> float:
        """The value of information less all costs, of this question or, if that is more, of the one that it opens."""
        own = (self.vpi or 0.0) - self.cost - self.gate_cost
        return max(own, self.opens.gain) if self.opens else own


class Ranking(LazySequence[Question]):
    """The open questions, best first. `names` has the variable of each place."""

    def __init__(self, question: Callable[[int], Question], order: Places, names: Sequence[str]) -> None:
        super().__init__(question, order)
        self.names = names


def variables_asked(questions: Sequence[Question]) -> list[str]:
    """The variable of each question, in order. A `Ranking` need not make its questions for this."""
    if isinstance(questions, Ranking):
        return list(map(questions.names.__getitem__, questions.order.tolist()))
    return [question.variable for question in questions]


def question_on(questions: Sequence[Question], name: str) -> Question | None:
    """The question that asks for this variable, if it is among them."""
    if questions and questions[0].variable == name:  # mostly so, and then the others' names are not needed
        return questions[0]
    names = variables_asked(questions)
    return questions[names.index(name)] if name in names else None


def rank_questions(panel: Panel, answers: Answers, plan: DecisionPlan | None, by_bits: bool) -> Ranking:
    """The open questions, best first: by their value less their cost where there is a plan, else by bits over cost."""
    kb = panel.kb
    waiting, dropped = closed_questions(kb, answers, panel.gated)
    dropped.update(kb.hierarchy.implied(answers))
    if undecided := pending_decisions(kb, answers):
        dropped |= reachable(kb.children, undecided)
    names = list(filterfalse(dropped.union(answers).__contains__, kb.questions))
    costs = np.fromiter(map(panel.costs.__getitem__, names), float, len(names))
    gates = _gates(names, waiting)
    gate_costs = np.zeros(len(names))
    gate_costs[list(gates)] = [costs[list(own)].sum() for own in gates.values()]
    costs_to_answer = costs / _chances_of_answer(kb, answers, names)
    try:
        posterior = panel.posterior(answers)
        bits, exact = posterior.bits(names, kb.hypotheses, costs_to_answer)
        vpi = plan.vpi(names) if plan else None
        if vpi is None or by_bits:
            merit = _merit_with_gates(bits, costs_to_answer, gates)
        else:
            merit = _places(vpi - costs - gate_costs, bits)
        exact = exact & (plan is None or plan.posterior.exact)
        unscored = _beyond_bits(kb, posterior.undefined, names, bits)
        if unscored.any():
            merit = np.where(unscored, _by_tracing(kb, answers, names) + _UNSCORED, merit)
    except Problem:
        merit = _by_tracing(kb, answers, names)
        unscored = np.ones(len(names), bool)

    def question(place: int, opens: Question | None) -> Question:
        if unscored.item(place):
            return Question(names[place], None, costs.item(place), opens=opens)
        value = None if vpi is None else vpi.item(place)
        score = bits.item(place), costs.item(place), exact.item(place)
        return Question(names[place], *score, opens, value, gate_costs.item(place))

    lenders = _lend_ranks(merit, gates)
    order = np.argsort(-merit, kind="stable")
    if waiting:
        order = order[[names[place] not in waiting for place in order.tolist()]]
    return Ranking(partial(_with_lender, question, lenders), order, names)


def _beyond_bits(kb: RuleBase, undefined: Collection[str], names: Sequence[str], bits: Array) -> NDArray[np.bool_]:
    """Which questions have no bits, and yet may bear on a hypothesis that has no probability."""
    lost = [name for name in kb.hypotheses if name in undefined] if undefined else []
    if not lost:
        return np.zeros(len(names), bool)
    linked = reachable(kb.parents, lost).union(undefined)
    return np.asarray(np.fromiter(map(linked.__contains__, names), bool, len(names)) & (bits == 0))


def _by_tracing(kb: RuleBase, answers: Answers, names: Sequence[str]) -> Array:
    """Merits that put the questions in MYCIN's order."""
    met = {name: index for index, name in enumerate(backward_chaining_order(kb.view("cf"), answers))}
    return -np.array([met[name] for name in names], float)


def _chances_of_answer(kb: RuleBase, answers: Answers, names: Sequence[str]) -> Array:
    """How likely each question is to get an answer: less so below a finding that was answered `unknown`."""
    unknown = [name for name, answer in answers.items() if answer.unknown and name in kb.hierarchy]
    if not unknown:
        return np.ones(len(names))
    kinds = reachable(kb.hierarchy.kinds, unknown)
    return np.where(np.fromiter(map(kinds.__contains__, names), bool, len(names)), _CHANCE_BELOW_UNKNOWN, 1.0)


def _with_lender(
    question: Callable[[int, Question | None], Question], lenders: Mapping[int, int], place: int
) -> Question:
    """The question at a place, with the one that lent it its rank."""
    opens = _with_lender(question, lenders, lenders[place]) if place in lenders else None
    return question(place, opens)


def _places(first: Array, second: Array) -> Array:
    """One merit for each question that sorts by `first`, with `second` breaking ties."""
    return np.unique(np.round(np.stack([first, second], 1), 9), axis=0, return_inverse=True)[1].ravel().astype(float)


def _merit(bits: Array, costs: Array) -> Array:
    """The logarithm of bits over cost, rounded so that equal questions tie. Free ones outrank any that cost."""
    with np.errstate(divide="ignore"):
        return np.round(np.log(bits) - np.log(np.maximum(costs, 1e-300)), 9)


def _gates(names: Sequence[str], waiting: Mapping[str, Sequence[str]]) -> dict[int, frozenset[int]]:
    """For the place of each question that waits, the places of all that it waits for, directly or not."""
    places = {name: place for place, name in enumerate(names)} if waiting else {}
    return {
        places[name]: frozenset(places[gate] for gate in reachable(waiting, [name]) - {name} if gate in places)
        for name in waiting
        if name in places
    }


def _merit_with_gates(bits: Array, costs: Array, gates: Mapping[int, frozenset[int]]) -> Array:
    """Each question's merit. One that waits has that of the best batch of its gates and the questions that they open.

    So a gate's cost is counted once for all who share it. A batch's bits are added up, as though none overlapped.
    """
    merit = _merit(bits, costs)
    sharing: dict[frozenset[int], list[int]] = {}
    for place in sorted(gates, key=lambda place: -merit[place]):
        sharing.setdefault(gates[place], []).append(place)
    for shared, waiters in sharing.items():
        own = list(shared)
        batches = _merit(bits[own].sum() + bits[waiters].cumsum(), costs[own].sum() + costs[waiters].cumsum())
        merit[waiters] = np.minimum(merit[waiters], batches.max())
    return merit


def _lend_ranks(merit: Array, gates: Mapping[int, frozenset[int]]) -> dict[int, int]:
    """Raises the merit of each question that a better one waits for. Returns the place of that better one, by place."""
    lenders: dict[int, int] = {}
    for lender in sorted(gates, key=lambda place: -merit[place]):
        for gate in gates[lender]:
            if merit[gate] < merit[lender]:
                merit[gate] = merit[lender]
                lenders[gate] = lender
    return lenders


def backward_chaining_order(kb: RuleBase, answers: Answers) -> list[str]:
    """The unanswered questions, as a depth-first trace from the hypotheses meets them, then those it never meets."""
    met: dict[str, None] = {}
    stack = [iter((*kb.hypotheses, *kb.questions))]
    while stack:
        name = next(stack[-1], None)
        if name is None:
            stack.pop()
        elif name not in met and name not in answers:
            met[name] = None
            stack.append(_premises(kb, name))
    return [name for name in met if kb.variables[name].ask is not None and not kb.variables[name].decision]


def _premises(kb: RuleBase, name: str) -> Iterator[str]:
    """Where backward chaining looks next: what the variable's `then` rules read, then its effects and its causes."""
    yield from variables_in(*(rule.body for rule in kb.rules_for(name) if not rule.causal))
    for child in kb.children[name]:
        if kb.variables[child].table or any(rule.causal for rule in kb.rules_for(child)):
            yield child
    yield from kb.parents[name]
