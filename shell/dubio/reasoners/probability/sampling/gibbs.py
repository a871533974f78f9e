"""Sampling for a two-layer noisy-OR network with too many positive findings for an exact sum.

Markov chains start from the diagnoses of a particle filter. They refine them by Gibbs updates, and by swaps of one
disease for another, which cross between diagnoses that single changes cannot.
`exact/bipartite/network.py` sets the terms.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from dubio.model.rulebase import RuleBase
from dubio.model.tables import Array
from dubio.reasoners.probability.arrays import TINY, Indices, Mask
from dubio.reasoners.probability.engine import Declined, Engine, Evidence, Subnetwork
from dubio.reasoners.probability.exact.bipartite.network import FoldedEvidence, LinkRows, NoisyOrNetwork
from dubio.reasoners.probability.exact.bipartite.reading import read_noisy_ors
from dubio.reasoners.probability.information import binary_information, bits_per_cost
from dubio.reasoners.probability.sampling.estimate import REPLICATES, SEED, SampledInference, log_mean_error
from dubio.reasoners.probability.sampling.particle_filter import ParticleFilter

_CHAINS = 16  # in each replicate
_BURN_IN = 4  # sweeps that give no samples
_SWEEPS = 16
_SWAPS = 64  # in a sweep
_CORRELATED_SWEEPS = 4  # that count as one independent sample
_SHORTLIST = 512  # questions whose bits allow for rival diseases


class GibbsSampler(Engine):
    """Takes the same components as `BipartiteEngine`, with any number of positives."""

    exact = False

    @classmethod
    def applies(cls, component: Subnetwork) -> bool:
        return read_noisy_ors(component) is not None

    def __init__(self, component: Subnetwork) -> None:
        self._kb = component.kb
        self._network = NoisyOrNetwork(component)

    def condition(self, evidence: Evidence) -> SampledInference:
        return _SampledDiagnoses(self._kb, self._network, evidence)


class _SampledDiagnoses(SampledInference):
    """Equally weighted samples of which diseases are on. Each replicate starts from its own run of the filter."""

    def __init__(self, kb: RuleBase, network: NoisyOrNetwork, evidence: Evidence) -> None:
        folded = network.fold(evidence)
        coupled = np.unique(folded.positives.diseases)
        rng = np.random.default_rng(SEED)
        particles = ParticleFilter(folded, coupled)
        starts, log_totals = zip(*(particles.run(_CHAINS, rng) for _ in range(REPLICATES)), strict=True)
        log_mean = float(np.logaddexp.reduce(log_totals) - np.log(REPLICATES))
        count = REPLICATES * _CHAINS * _SWEEPS
        weights = np.full((REPLICATES, _CHAINS * _SWEEPS), 1 / count)
        super().__init__(kb, evidence, weights, count / _CORRELATED_SWEEPS, folded.log_folded + log_mean)
        self._network = network
        self._filter_weights = np.exp(np.array(log_totals) - log_mean)  # by replicate, with a mean of 1
        self.log_evidence_error = log_mean_error(self._filter_weights)
        priors = np.exp(folded.log_priors[1])
        self._on = np.array([rng.random(count) < prior for prior in priors])  # by disease and sample
        self._p_on = np.repeat(priors[:, None], REPLICATES, 1)  # by disease and replicate
        self._on[coupled], self._p_on[coupled] = _MarkovChains(folded, coupled, np.hstack(starts), rng).run()

    def pairs(self, pivot: str, variables: Sequence[str]) -> Sequence[Array]:
        if self._kb.parents[pivot]:
            self._decline_gates([pivot, *variables])
        return super().pairs(pivot, variables)

    def _decline_gates(self, names: Sequence[str]) -> None:
        if not self._network.finding_of.keys().isdisjoint(names):
            raise Declined("given the diseases, a gate still depends on its finding")

    def _chances(self, variables: Sequence[str], dtype: type[np.floating[Any]] = np.float64) -> Array:
        rows = self._network.rows(variables)
        absent = self._p_absent(self._network.links(rows))
        for finding, places in self._network.gates_of(self._evidence, variables).items():
            absent[places] = 1 - np.minimum((1 - absent[places]) * self._raised_by_answer(finding), 1)
        chances = self._network.by_value(rows, np.array([absent, 1 - absent]))
        for place, name in enumerate(variables):
            if name in self._evidence:
                chances[place] = (chances[place] + TINY) * self._evidence[name][:, None]
                chances[place] /= chances[place].sum(0)
        return chances.reshape(-1, self._weights.size).astype(dtype, copy=False)

    def _raised_by_answer(self, finding: str) -> Array:
        """By sample, the factor by which a finding's answer raises the probability that one of its gates is on."""
        rows = self._network.rows([finding])
        absent = self._p_absent(self._network.links(rows))
        likelihood = self._evidence[finding]
        chance = likelihood @ self._network.by_value(rows, np.array([absent, 1 - absent]))[0]
        return np.asarray(self._network.likelihood_if_on(finding, likelihood) / np.maximum(chance, TINY))

    def _replicate_sums(self, variables: Sequence[str]) -> Array:
        """For a disease, these come from its chance at each update, which varies less than its state."""
        rows = self._network.rows(variables)
        is_disease = rows < self._network.disease_count
        p_on = self._p_on[rows[is_disease]]
        sums = np.empty((len(rows), 2, REPLICATES))
        sums[is_disease] = self._network.by_value(rows[is_disease], np.array([1 - p_on, p_on])) / REPLICATES
        findings = [name for name, disease in zip(variables, is_disease, strict=True) if not disease]
        sums[~is_disease] = super()._replicate_sums(findings).reshape(-1, 2, REPLICATES)
        return sums.reshape(-1, REPLICATES)

    def _half_interval(self, deviations: Array) -> Array:
        """Chains that stay where they start should count by how well their filter did, so the bars allow for that."""
        return np.asarray(super()._half_interval(deviations) + abs(deviations @ self._filter_weights))

    def _estimated_bits(self, questions: Sequence[str], hypotheses: Sequence[str], costs: Array) -> Array:
        """Most diseases are too rare for the samples to show how they depend on others, and count as independent."""
        self._decline_gates([*questions, *hypotheses])
        diseases = self._network.rows(hypotheses)
        if (diseases >= self._network.disease_count).any() or not self._evidence.keys().isdisjoint(questions):
            return super()._estimated_bits(questions, hypotheses, costs)
        wanted = self._network.mask(diseases)
        p_on = self._p_on.mean(1)
        rows = self._network.rows(questions)
        links = self._network.links(rows)
        bits = links.among(wanted).bits(p_on, np.exp(links.log_absent(p_on)))

        # For the best questions, what they tell of the diseases in real doubt is read from the samples.
        shortlist = np.argsort(-bits_per_cost(bits, costs), kind="stable")[:_SHORTLIST]
        links = self._network.links(rows[shortlist])
        doubtful = wanted & (p_on * (1 - p_on) > 0.02)
        absent = self._p_absent(links)
        on = self._on[doubtful]
        sampled = binary_information(on.mean(1), absent.mean(1)[:, None], absent @ on.T / self._weights.size)
        bits[shortlist] = sampled.sum(1) + links.among(wanted & ~doubtful).bits(p_on, absent.mean(1))
        return bits

    def _p_absent(self, links: LinkRows) -> Array:
        """P(absent), by row and sample."""
        causes = np.unique(links.diseases)
        hazards = _hazards(links.dense(causes)).astype(np.float32) @ self._on[causes].astype(np.float32)
        return np.asarray((1 - links.leaks[:, None]) * np.exp(-hazards))


class _MarkovChains:
    """Many Markov chains over the coupled diseases, side by side on the last axis.

    A link's *hazard* is -log P(it does not fire), so a finding's hazard is the sum over its causes that are on.
    """

    def __init__(self, folded: FoldedEvidence, coupled: Indices, on: Mask, rng: np.random.Generator) -> None:
        self._on = on
        self._rng = rng
        self._log_odds = folded.log_priors[1, coupled] - folded.log_priors[0, coupled]
        self._link_hazards = _hazards(folded.positives.dense(coupled))  # by finding and disease
        self._hazards = self._link_hazards @ on  # by finding and chain
        self._findings_of = [np.flatnonzero(column) for column in self._link_hazards.T]
        absent, present = folded.likelihoods[:, :, None]
        leaks = folded.positives.leaks[:, None]
        self._likelihood_if_caused = present
        self._likelihood_if_not = present * leaks + absent * (1 - leaks)

    def run(self) -> tuple[Mask, Array]:
        """Whether each disease is on in each sample, and its mean chance of being on in each replicate."""
        states = []
        total = np.zeros(self._on.shape)
        for sweep in range(_BURN_IN + _SWEEPS):
            p_on = np.array([self._update(disease) for disease in range(len(self._on))]).reshape(self._on.shape)
            proposal_weights = np.sqrt(p_on.mean(1)) + 0.01
            for finding in self._rng.permutation(len(self._link_hazards))[:_SWAPS]:
                self._swap(np.flatnonzero(self._link_hazards[finding]), proposal_weights)
            if sweep >= _BURN_IN:
                states.append(self._on.copy())
                total += p_on
        samples = np.stack(states, 2).reshape(len(total), REPLICATES * _CHAINS * _SWEEPS)
        return samples, total.reshape(-1, REPLICATES, _CHAINS).mean(2) / _SWEEPS

    def _update(self, disease: int) -> Array:
        """A Gibbs update: draws one disease given all the others. Returns the chance that it had of being on."""
        findings = self._findings_of[disease]
        own = self._link_hazards[findings, disease, None]
        others = self._hazards[findings] - own * self._on[disease]
        log_ratio = np.log(self._likelihoods(others + own, findings) / self._likelihoods(others, findings)).sum(0)
        p_on: Array = 1 / (1 + np.exp(np.minimum(-log_ratio - self._log_odds[disease], 700)))
        self._on[disease] = self._rng.random(len(p_on)) < p_on
        self._hazards[findings] = others + own * self._on[disease]
        return p_on

    def _swap(self, causes: Indices, proposal_weights: Array) -> None:
        """A Metropolis-Hastings step: offers to trade one of a finding's causes that is on for one that is off."""
        if len(causes) < 2:
            return
        chains = np.arange(self._on.shape[1])
        lots = self._rng.random((len(causes), len(chains)))
        old = causes[np.where(self._on[causes], lots, 0).argmax(0)]
        new = self._rng.choice(causes, len(chains), p=proposal_weights[causes] / proposal_weights[causes].sum())
        chains = chains[self._on[old, chains] & ~self._on[new, chains] & (self._log_odds[old] < np.inf)]
        old = old[chains]
        new = new[chains]
        before = self._hazards[:, chains]
        after = before - self._link_hazards[:, old] + self._link_hazards[:, new]
        log_ratio = np.log(self._likelihoods(after) / self._likelihoods(before)).sum(0)
        log_ratio += self._log_odds[new] - self._log_odds[old] + np.log(proposal_weights[old] / proposal_weights[new])
        accepted = log_ratio > -self._rng.exponential(size=len(chains))
        self._on[old[accepted], chains[accepted]] = False
        self._on[new[accepted], chains[accepted]] = True
        self._hazards[:, chains[accepted]] = after[:, accepted]

    def _likelihoods(self, hazards: Array, findings: Indices | slice = slice(None)) -> Array:
        """The likelihood of each finding's evidence at these hazards. It is never quite 0, so ratios are defined."""
        uncaused = np.exp(-hazards)
        likelihoods: Array = self._likelihood_if_caused[findings] * (1 - uncaused)
        uncaused *= self._likelihood_if_not[findings]
        likelihoods += uncaused
        return np.maximum(likelihoods, 1e-300, out=likelihoods)


def _hazards(strengths: Array) -> Array:
    """-log(1 - strength), kept finite, and rounded so that adding and subtracting hazards leaves no residue."""
    return np.asarray(np.ceil(-np.log(np.maximum(1 - strengths, 1e-100)) * 2**32) / 2**32)
