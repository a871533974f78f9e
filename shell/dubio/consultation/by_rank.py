"""The verdict and the stop, where the reasoner that leads ranks the hypotheses but gives no probabilities."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import filterfalse

import numpy as np

from dubio.consultation.candidates import Candidate
from dubio.consultation.conclusion import NOTHING_FITS, Conclusion, some_is_likely, with_unexplained
from dubio.consultation.lead import marginals_if_any
from dubio.consultation.leaders import TIE, Contests, Entrant, Leaders
from dubio.consultation.open_rules import (
    awaited_questions,
    awaits_strict_rule,
    downstream_hypotheses,
    findings_behind,
    on_same_findings,
    still_to_ask,
)
from dubio.consultation.panel import Column, Panel
from dubio.consultation.questions import Question
from dubio.consultation.stopping import NOTHING_LEFT, Stop, StopReason, is_too_soon
from dubio.consultation.unexplained import unexplained_findings
from dubio.model.answers import Answers
from dubio.model.faults import candidate_values, goes_without_saying, telling_prior
from dubio.model.tables import Array
from dubio.reasoners.beliefs import Beliefs, Scale, belief_text
from dubio.reasoners.protocol import Verdict
from dubio.support.wording import listing

_NOTHING_YET = "No hypothesis has support yet"
_FEW_CONTESTS = 8
_STRONG = 0.5  # a hypothesis above this is named beside the leader, if it rests on other findings


class RankLead:
    """Draws the conclusion from certainty factors, default logic's words, or a plug-in's beliefs."""

    def __init__(
        self, panel: Panel, column: Column, verdict: Verdict, answers: Answers, questions: Sequence[Question]
    ) -> None:
        self._panel, self._kb, self._column = panel, panel.kb, column
        self._verdict, self._answers, self._questions = verdict, answers, questions
        self._prior_marginals = marginals_if_any(panel, {})
        self._marginals = marginals_if_any(panel, answers)
        self._contests = Contests(self._kb, self._prior_marginals, column.scale)
        self._leaders = self._contests.leaders(verdict.beliefs)

    def conclusion(self) -> Conclusion:
        """The verdict by the hypotheses' ranks, before any repair or decision is weighed."""
        conclusion = self._finding()
        if conclusion.clear:
            conclusion = with_unexplained(conclusion, self._kb, self._answers, self._unexplained(conclusion))
        stop = self._stop(conclusion)
        if conclusion.headline == _NOTHING_YET and stop:
            conclusion = self._without_support()
        return replace(conclusion, stopped=stop)

    def _unexplained(self, conclusion: Conclusion) -> list[str]:
        """The findings that point only to other hypotheses: as their effects, or through `then` rules that fired."""
        kb, answers = self._kb, self._answers
        entrants = [entrant for contest in self._contests.each for entrant in contest]
        if not kb.only_then_rules:
            candidates = list(map(self._candidate, entrants)) if len(kb.hypotheses) > 1 else []
            return list(unexplained_findings(self._panel, answers, conclusion.found, candidates))
        believed = (e for e in entrants if self._contests.strength(self._verdict.beliefs, e) > self._contests.believed)
        loose = findings_behind(kb, answers, {name for name, _ in believed})
        loose -= findings_behind(kb, answers, conclusion.variables)
        return [name for name in answers if name in loose and kb.variables[name].yes_no]

    def _without_support(self) -> Conclusion:
        """The verdict once no answer can support anything. A lone hypothesis whose rules have all failed is false."""
        candidates = [self._candidate(entrant) for contest in self._contests.each for entrant in contest]
        absent = [c for c in candidates if c.ordinary and c.probability > 1 - TIE]
        if absent and not self._kb.otherwise:
            return Conclusion(f"{absent[0].label} (no rule says otherwise)", None, absent, clear=True)
        faults = [candidate for candidate in candidates if not (candidate.usual or candidate.ordinary)]
        if self._marginals and some_is_likely(np.array([fault.probability for fault in faults])):
            return Conclusion("No clear answer: no hypothesis has support", None)
        return Conclusion(NOTHING_FITS, None)

    def _finding(self) -> Conclusion:
        found: list[Candidate] = []
        suspects: list[Candidate] = []
        for contest, leaders in zip(self._contests.each, self._leaders, strict=True):
            named, clear = self._named_in(contest, leaders)
            (found if clear else suspects).extend(named)
        if all(answer.unknown for answer in self._answers.values()):
            return Conclusion("Nothing to go on", None)
        if found:
            found.sort(key=lambda candidate: -self._strength(candidate))
            return Conclusion(self._listed(found, "and"), None, found, clear=True)
        if suspects:
            return Conclusion(f"No clear answer: {self._listed(suspects, 'or')}", None, suspects[:3])
        return Conclusion(_NOTHING_YET, None)

    def _named_in(self, contest: Sequence[Entrant], leaders: Leaders) -> tuple[list[Candidate], bool]:
        """What one contest adds to the verdict, and whether that is clear: believed, and level with no rival."""
        beliefs = self._verdict.beliefs
        first = [self._candidate(entrant) for entrant in contest if entrant in leaders.entrants]
        if len(self._kb.hypotheses) > 1:
            first = [candidate for candidate in first if not candidate.usual]
        if not first or leaders.strength <= self._contests.believed:
            return first, False
        named = first[:1]
        strong = [entrant for entrant in contest if self._contests.strength(beliefs, entrant) > _STRONG]
        behind = [self._candidate(entrant) for entrant in strong if entrant not in leaders.entrants]
        for candidate in [*first[1:], *sorted(behind, key=lambda candidate: -self._strength(candidate))]:
            if not any(self._are_rivals(candidate, other) for other in named):
                named.append(candidate)
            elif self._strength(candidate) > leaders.strength - TIE:
                return first, False
        return named, True

    def _are_rivals(self, one: Candidate, other: Candidate) -> bool:
        """Whether they exclude each other, or vie for a finding: neither leads to the other, and one is in doubt."""
        if one.variable is other.variable:
            return True
        if min(self._strength(one), self._strength(other)) >= 1:
            return False
        first, second = one.variable.name, other.variable.name
        if first in downstream_hypotheses(self._kb, [second]) or second in downstream_hypotheses(self._kb, [first]):
            return False
        own, others = (findings_behind(self._kb, self._answers, [c.variable.name]) for c in (one, other))
        return not own.isdisjoint(others)

    def _stop(self, conclusion: Conclusion) -> Stop | None:
        if not self._questions:
            return NOTHING_LEFT
        if self._must_ask_on(conclusion) or self._could_change():
            return None
        if conclusion.clear:
            return Stop(StopReason.CLEAR_LEADER, "No open question could change what leads.")
        if conclusion.found:
            return Stop(StopReason.NO_QUESTION_WORTH_ASKING, "No open question could give a clear answer.")
        return Stop(StopReason.ALL_RULED_OUT, "No open question could bring up a hypothesis.")

    def _must_ask_on(self, conclusion: Conclusion) -> bool:
        """Whether it is too soon to stop, even if the leaders will stay."""
        if is_too_soon(self._kb, self._answers, self._questions):
            return True
        if not conclusion.clear:
            return False
        if not self._kb.only_then_rules:
            return bool(conclusion.unexplained) and any(question.worth > 0 for question in self._questions)
        # Neither a second fault nor a diagnosis that builds on the verdict need overtake it to be worth finding.
        further = downstream_hypotheses(self._kb, [*conclusion.variables, *conclusion.unexplained])
        if further and awaited_questions(
            self._kb.view(self._column.name), self._answers, self._still_to_ask(), further
        ):
            return True
        leaves = on_same_findings(self._kb, self._answers, conclusion.variables)
        if self._column.scale is not Scale.CHANGE:  # the verdict itself may have come by cases
            leaves |= conclusion.variables
        return awaits_strict_rule(self._panel, self._answers, self._questions, leaves)

    def _could_change(self) -> bool:
        """Whether answers to the open questions could give other leaders."""
        kb, answers = self._kb, self._answers
        certain = self._column.scale is Scale.CHANGE and all(leaders.strength >= 1 for leaders in self._leaders)
        if certain and all(rule.unless is None for rule in kb.rules):
            return False  # only an exception can take back a change of +1
        questions = self._still_to_ask()
        view = kb.view(self._column.name)
        # Mostly the first two, or a few contests, are enough to show that the race is open, and their rules are few.
        samples = [[self._contests.front_runners(self._verdict.beliefs)]]
        if len(self._contests.each) > _FEW_CONTESTS:
            samples.append(self._contests.each[:_FEW_CONTESTS])
        for sample in samples:
            if not self._are_settled(sample, questions):
                goals = {name for contest in sample for name, _ in contest}
                if self._contests.are_too_many(awaited_questions(view, answers, questions, goals), ()):
                    return True
        if self._are_settled(self._contests.each, questions):
            return False
        awaited = awaited_questions(view, answers, questions, kb.hypotheses)
        # Dubio's own reasoners take `then` rules one way only. Evidence can reach a plug-in's beliefs by any way.
        one_way = kb.only_then_rules and not self._column.plug_in
        others = [] if one_way else list(filterfalse(set(awaited).__contains__, questions))
        return self._contests.could_change(self._beliefs_given, answers, awaited, others)

    def _still_to_ask(self) -> list[str]:
        return still_to_ask(self._panel, self._answers, self._questions)

    def _are_settled(self, contests: Sequence[Sequence[Entrant]], questions: Sequence[str]) -> bool:
        """Whether the reasoner's bounds show that no answers to these questions give the contests other leaders."""
        names = list(dict.fromkeys(name for contest in contests for name, _ in contest))
        with self._column.use() as reasoner:
            bounds = reasoner.bounds(self._answers, frozenset(questions), names)
            return bounds is not None and all(self._contests.is_settled(contest, bounds) for contest in contests)

    def _beliefs_given(self, answers: Answers) -> Beliefs:
        return self._column.verdict(answers, self._kb.hypotheses).beliefs

    def _candidate(self, entrant: Entrant) -> Candidate:
        name, value = entrant
        variable = self._kb.variables[name]
        now, before = (
            float(marginals[name][value]) if marginals else math.nan
            for marginals in (self._marginals, self._prior_marginals)
        )
        prior = telling_prior(self._kb, name, self._prior_marginals.get(name))
        ordinary = value not in candidate_values(variable, prior)
        usual = goes_without_saying(self._kb, name, value, prior)
        belief = self._verdict.beliefs[name].get(variable.values[value], 0.0)
        error = self._errors[name].item(value) if self._errors else 0.0
        return Candidate(variable, value, self._kb.label(name, value), now, before, ordinary, usual, belief, error)

    @cached_property
    def _errors(self) -> Mapping[str, Array]:
        """Half the 95% interval of each of the hypotheses' probabilities. Empty where there are none."""
        return self._panel.posterior(self._answers).errors(self._kb.hypotheses) if self._marginals else {}

    def _strength(self, candidate: Candidate) -> float:
        return self._contests.strength(self._verdict.beliefs, (candidate.variable.name, candidate.value))

    def _listed(self, candidates: Sequence[Candidate], conjunction: str) -> str:
        scale, exact = self._column.scale, self._verdict.exact
        texts = (f"{c.label} ({belief_text(c.belief or 0.0, scale, exact=exact)})" for c in candidates)
        return listing(texts, conjunction, most=4)
