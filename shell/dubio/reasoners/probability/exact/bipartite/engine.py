"""Exact inference in a two-layer noisy-OR network, at a cost set by the findings that are present.

One more absent finding only changes the priors. So P(absent, disease) for an open question takes one more sum over
the same positives, and that gives its marginal and its bits. Where sums are dear, only a shortlist of questions
gets one, and the others' bits are estimates.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import TINY, Indices, Mask, batches
from dubio.reasoners.probability.engine import (
    Declined,
    Engine,
    Evidence,
    Inference,
    QuestionBits,
    Subnetwork,
    TooLarge,
    ZeroProbability,
)
from dubio.reasoners.probability.exact.bipartite.network import LinkRows, NoisyOrNetwork
from dubio.reasoners.probability.exact.bipartite.reading import read_noisy_ors
from dubio.reasoners.probability.exact.bipartite.sums import BATCH_CELLS, CoupledSums
from dubio.reasoners.probability.exact.shortlist import best_estimates, leaders, let_exact_lead
from dubio.reasoners.probability.information import binary_information

_LONGLIST = 64  # questions whose estimates allow for rival diseases
_LEAST_CHANCE = 1e-6  # of an answer. The rounding error in its gates' marginals is divided by this
_LEAST_TOTAL = 1e-280  # above this, whatever underflowed on the way was too small to matter


class SumBudgets(NamedTuple):
    """How much work each kind of query may take, in cells visited by the passes forward."""

    score_all: float = 20_000_000  # up to this, every question is scored exactly
    first_shortlist: int = 1_000_000
    bits: int = 300_000_000
    leave_one_out: int = 1_000_000_000
    marginals: int = 15_000_000_000
    gates: int = 4_000_000_000  # about two seconds, as their sums have one positive less
    planning_cost: int = 400_000  # trying one order for a sum takes as long as visiting this many


class BipartiteEngine(Engine):
    """Takes two-valued diseases as roots, and findings that single diseases bring about, directly or through gates."""

    budgets: ClassVar[SumBudgets] = SumBudgets()

    @classmethod
    def applies(cls, component: Subnetwork) -> bool:
        return read_noisy_ors(component) is not None

    def __init__(self, component: Subnetwork) -> None:
        self._network = NoisyOrNetwork(component)

    def condition(self, evidence: Evidence) -> BipartiteInference:
        return BipartiteInference(self._network, evidence, self.budgets)


class PatientBipartiteEngine(BipartiteEngine):
    """Takes half a minute over the gates, where the user has ruled sampling out."""

    budgets = SumBudgets(gates=60_000_000_000)


class BipartiteInference(Inference):
    """Holds each disease's folded prior and its posterior, by state. They differ only for the coupled diseases."""

    def __init__(self, network: NoisyOrNetwork, evidence: Evidence, budgets: SumBudgets) -> None:
        self._network = network
        self._evidence = dict(evidence)
        self._budgets = budgets
        self._folded = network.fold(evidence)
        self.sums = CoupledSums(self._folded, 1, budgets.planning_cost)
        self._coupled = network.mask(self.sums.diseases)
        self._priors = np.exp(self._folded.log_priors)
        (self._total,), joints = self.sums.joints(self._priors[:, None, self._coupled])
        if self._total < _LEAST_TOTAL:
            raise Declined("the findings are too unlikely for a sum of plain numbers")
        self._posteriors = self._priors.copy()
        self._posteriors[:, self._coupled] = joints[:, 0] / joints[:, 0].sum(0)
        self.log_evidence = self._folded.log_folded + float(np.log(self._total))

    def marginals(self, variables: Sequence[str]) -> Sequence[Array]:
        return list(self._marginals(variables))

    def pairs(self, pivot: str, variables: Sequence[str]) -> Sequence[Array]:
        return list(self._pairs(pivot, variables))

    def bits(self, questions: Sequence[str], hypotheses: Sequence[str], costs: Array) -> QuestionBits:
        diseases = self._network.rows(hypotheses)
        if (diseases >= self._network.disease_count).any():
            raise Declined("a finding is a hypothesis")
        if not self._network.finding_of.keys().isdisjoint(questions):
            raise Declined("a gate is a question")
        wanted = self._network.mask(diseases)
        rows = self._network.rows(questions)
        links = self._network.links(rows)
        p_on = self._posteriors[1]
        # Take the diseases as independent. That is exact for a question with no coupled cause.
        scores = QuestionBits(
            bits=links.among(wanted).bits(p_on, np.exp(links.log_absent(p_on))),
            exact=links.sum_by_row(self._coupled[links.diseases]) == 0,
        )
        for place in self._answered_places(questions):
            joints = self._pairs(questions[place], hypotheses)
            scores.bits[place] = binary_information(joints[:, 0].sum(1), joints[:, :, 0].sum(1), joints[:, 0, 0]).sum()
            scores.exact[place] = True
        estimated = np.flatnonzero(~scores.exact)
        if len(estimated) * self.sums.cost > self._budgets.score_all:
            self._score_shortlists(scores, rows, costs, wanted)
        elif len(estimated):
            self._score_exactly(scores, estimated, rows, wanted)
        let_exact_lead(scores, costs)
        return scores

    def leave_one_out(self, variable: str, answers: Sequence[str]) -> dict[str, Array]:
        """One batch of sums serves all the answers: one less changes only the priors, or how one positive closes."""
        network = self._network
        disease = network.row_of[variable]
        if disease >= network.disease_count or len(answers) * self.sums.cost > self._budgets.leave_one_out:
            return {}
        if not answers or not self._priors[1].all():  # a disease that was ruled out would need links of its own
            return {}
        rests = ({name: own for name, own in self._evidence.items() if name != answer} for answer in answers)
        weights = np.exp(np.stack([network.fold(rest).log_priors for rest in rests], 1))
        ignored = np.equal.outer(network.rows(answers), self._folded.rows)
        totals, joints = self.sums.joints(weights[:, :, self._coupled], ignored)
        if totals.min() < _LEAST_TOTAL:
            return {}
        weights[:, :, self._coupled] = joints
        by_state = weights[:, :, disease] / weights[:, :, disease].sum(0)
        return dict(zip(answers, network.by_value(np.full(len(answers), disease), by_state), strict=True))

    def _marginals(self, variables: Sequence[str]) -> Array:
        rows = self._network.rows(variables)
        is_disease = rows < self._network.disease_count
        by_state = np.empty((2, len(rows)))
        by_state[:, is_disease] = self._posteriors[:, rows[is_disease]]
        as_if_unanswered = ~is_disease
        gates = self._network.gates_of(self._evidence, variables)
        if sum(map(len, gates.values())) * self.sums.cost > self._budgets.gates:
            raise TooLarge("each gate of an answered finding needs a sum of its own")
        for finding, places in gates.items():
            p_on = self._gates_on(finding, rows[places])
            by_state[:, places] = 1 - p_on, p_on
            as_if_unanswered[places] = False
        if as_if_unanswered.any():
            log_absent = self._log_absent(rows[as_if_unanswered])
            by_state[0, as_if_unanswered] = np.exp(log_absent)
            by_state[1, as_if_unanswered] = 0 - np.expm1(log_absent)  # a bare minus would give -0.0
        marginals = self._network.by_value(rows, by_state)
        for place in self._answered_places(variables):
            if not is_disease[place]:
                marginals[place] = self._answered_marginal(variables[place])
        return marginals

    def _gates_on(self, finding: str, rows: Indices) -> Array:
        """P(on) for some gates of an answered finding. A gate that is on makes the finding present, so by Bayes' rule

        P(on | answers) = P(on | the other answers) * P(its answer | present) / P(its answer | the other answers)
        """
        likelihood = self._network.likelihood_if_on(finding, self._evidence[finding])
        if likelihood == 0:
            return np.zeros(len(rows))
        others = {name: own for name, own in self._evidence.items() if name != finding}
        before = BipartiteInference(self._network, others, self._budgets)
        chance = np.exp(self.log_evidence - before.log_evidence)
        if chance < _LEAST_CHANCE * likelihood:
            raise Declined("the answer is too unlikely for its gates to be found by division")
        return np.asarray(np.minimum((0 - np.expm1(before._log_absent(rows))) * likelihood / chance, 1))

    def _answered_places(self, variables: Sequence[str]) -> list[int]:
        return [place for place, name in enumerate(variables) if name in self._evidence]

    def _answered_marginal(self, finding: str) -> Array:
        weights = self._evidence[finding]
        if weights.all():  # the answer is hedged
            weights = np.array([probability for probability, _ in self._given_each_value(finding)])
        return np.asarray(weights / weights.sum())

    def _pairs(self, pivot: str, variables: Sequence[str]) -> Array:
        joints = np.zeros((len(variables), 2, 2))
        for value, (probability, given) in enumerate(self._given_each_value(pivot)):
            if given is not None:
                joints[:, value] = probability * given._marginals(variables)
        return joints

    def _given_each_value(self, name: str) -> list[tuple[float, BipartiteInference | None]]:
        """For each of a variable's values, its probability and the inference given it too, unless it is impossible."""
        branches: list[tuple[float, BipartiteInference | None]] = []
        for likelihood in np.eye(2) * self._evidence.get(name, 1):
            try:
                given = BipartiteInference(self._network, {**self._evidence, name: likelihood}, self._budgets)
                branches.append((float(np.exp(given.log_evidence - self.log_evidence)), given))
            except ZeroProbability:
                branches.append((0.0, None))
        return branches

    def _log_absent(self, rows: Indices) -> Array:
        """log P(absent) for unanswered findings. Each with two or more coupled causes takes one pass forward."""
        links = self._network.links(rows)
        independent_causes = links.sum_by_row(self._coupled[links.diseases]) <= 1
        log_absent = np.where(
            independent_causes, links.log_absent(self._posteriors[1]), links.log_absent(self._priors[1])
        )
        hard = np.flatnonzero(~independent_causes)
        sums = self.sums
        if len(hard) * sums.cost > self._budgets.score_all:  # so many passes repay a longer search for an order
            sums = CoupledSums(self._folded, len(hard), self._budgets.planning_cost)
        if len(hard) * sums.cost > self._budgets.marginals:
            raise TooLarge(f"each of {len(hard):,} findings needs a sum of its own")
        for batch in batches(len(hard), BATCH_CELLS // (1 + len(self.sums.diseases))):
            totals = sums.totals(self._priors_if_absent(self._network.links(rows[hard[batch]])))
            with np.errstate(divide="ignore"):
                log_absent[hard[batch]] += np.log(totals / self._total)
        return np.minimum(log_absent, 0)

    def _score_shortlists(self, scores: QuestionBits, rows: Indices, costs: Array, wanted: Mask) -> None:
        """Scores the best estimates exactly, in growing batches, until an exact score leads or the budget is spent."""
        count = min(max(self._budgets.first_shortlist // self.sums.cost, 1), 5)
        sums_left = max(self._budgets.bits // self.sums.cost, 1)
        suspects = self._suspects(max(count, 2))
        if sums_left > 4 and len(suspects):
            longlist = best_estimates(scores, costs, _LONGLIST)
            scores.bits[longlist] = self._bits_with_rivals(self._network.links(rows[longlist]), suspects, wanted)
        while sums_left and not scores.exact.all():
            self._score_exactly(scores, best_estimates(scores, costs, count), rows, wanted)
            sums_left -= count
            count = min(2 * count, sums_left)
            best_exact, best_estimate = leaders(scores, costs)
            if best_estimate <= 1.01 * best_exact + 1e-9:
                return

    def _score_exactly(self, scores: QuestionBits, places: Indices, rows: Indices, wanted: Mask) -> None:
        """Replaces the estimates at these places among the questions, at one sum each."""
        links = self._network.links(rows[places])
        totals, joints = self.sums.joints(self._priors_if_absent(links))
        scale = np.exp(links.log_absent(self._priors[1])) / self._total
        scores.bits[places] = self._bits_from(links, scale * totals, scale[:, None] * joints[1], wanted)
        scores.exact[places] = True

    def _suspects(self, count: int) -> Indices:
        """Up to `count` coupled diseases that are most in doubt, by their place among the coupled ones."""
        variances = self._posteriors[:, self._coupled].prod(0)
        suspects: Indices = np.argsort(-variances, kind="stable")[:count]
        return suspects[: np.count_nonzero(variances > 0.02)]

    def _bits_with_rivals(self, links: LinkRows, suspects: Indices, wanted: Mask) -> Array:
        """Better estimates of some questions' bits, at one sum for each suspect.

        News of a suspect is also news of the diseases that would explain the same findings. That is allowed for to
        first order, by the suspects' covariances with the other coupled diseases.
        """
        off, on = self._posteriors[:, self._coupled]
        totals, joints = self.sums.joints(self._priors_if_absent(self._network.links(self.sums.diseases[suspects])))
        on_if_suspect_off = joints[1] / np.maximum(totals, TINY)[:, None]
        covariances = off[suspects, None] * (on - on_if_suspect_off)
        covariances[np.arange(len(suspects)), suspects] = 0
        p_absent = np.exp(links.log_absent(self._posteriors[1]))
        strengths = links.among(self._coupled).dense(self.sums.diseases)
        slopes = -strengths / np.maximum(1 - on * strengths, TINY)  # of log P(absent), in each disease
        shifts = slopes[:, suspects] @ covariances
        shifts[:, suspects] = slopes @ covariances.T
        on_if_absent = np.clip(on + slopes * on * off + shifts, 0, 1)
        return self._bits_from(links, p_absent, p_absent[:, None] * on_if_absent, wanted)

    def _bits_from(self, links: LinkRows, p_absent: Array, p_absent_and_on: Array, wanted: Mask) -> Array:
        """Some questions' bits, from P(absent) by question, and P(absent, on) by question and coupled disease."""
        by_disease = binary_information(self._posteriors[1, self._coupled], p_absent[:, None], p_absent_and_on)
        of_coupled = by_disease @ wanted[self._coupled]
        of_the_rest = links.among(wanted & ~self._coupled).bits(self._priors[1], p_absent)
        return np.asarray(of_coupled + of_the_rest)

    def _priors_if_absent(self, links: LinkRows) -> Array:
        """A batch of priors of the coupled diseases: each with one of these rows folded in as absent."""
        off, on = self._priors[:, self._coupled]
        on = on * (1 - links.among(self._coupled).dense(self.sums.diseases))
        priors: Array = np.stack(np.broadcast_arrays(off, on)) / np.maximum(off + on, TINY)
        return priors
