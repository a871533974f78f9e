"""A two-layer noisy-OR network as arrays, and all that has a closed form while its diseases are independent.

Roots are called *diseases* and leaves *findings*. A disease is *on* when it has the value that its rules test.
A finding that is absent, or that has one cause, leaves the diseases independent, and *folds* into their priors.
Any other evidence on a finding makes it a *positive*, which *couples* its causes.

Every variable has a row of links. A disease's row is one certain link to itself, so it can be asked like a finding.
An array *by state* has off or absent first on its first axis, and then on or present.
"""

from collections.abc import Container, Mapping, Sequence
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from dubio.model.tables import Array
from dubio.model.variables import NO, YES
from dubio.reasoners.probability.arrays import TINY, Indices, Mask, Ragged, log
from dubio.reasoners.probability.cpd import conditional
from dubio.reasoners.probability.engine import Declined, Evidence, Subnetwork, ZeroProbability
from dubio.reasoners.probability.exact.bipartite.reading import NoisyOrs, read_noisy_ors
from dubio.reasoners.probability.information import binary_entropy, binary_joint_entropy


def is_bipartite_noisy_or(component: Subnetwork) -> bool:
    """Whether each root is a disease, and every other variable a finding that is a noisy-OR of some of them."""
    noisy_ors = read_noisy_ors(component)
    return noisy_ors is not None and not noisy_ors.gates


class LinkRows(NamedTuple):
    """The links of some variables' rows, one row after another. The first three arrays have an entry for each link."""

    owners: Indices  # the position of the link's row among these rows
    diseases: Indices
    strengths: Array
    leaks: Array  # one for each row

    def sum_by_row(self, terms: Array | Mask) -> Array:
        """Adds up a term for each link."""
        return np.asarray(np.bincount(self.owners, terms, len(self.leaks)), float)

    def log_absent(self, p_on: Array) -> Array:
        """log P(absent) for each row, where the diseases are on independently with these probabilities."""
        with np.errstate(divide="ignore"):
            return np.log1p(-self.leaks) + self.sum_by_row(np.log1p(-p_on[self.diseases] * self.strengths))

    def among(self, diseases: Mask) -> "LinkRows":
        """The same rows with only the links from these diseases."""
        if diseases.all():
            return self
        kept = np.flatnonzero(diseases[self.diseases])
        return LinkRows(self.owners[kept], self.diseases[kept], self.strengths[kept], self.leaks)

    def dense(self, diseases: Indices) -> Array:
        """The strengths, by row and disease. The diseases are sorted, and include those of all the links."""
        strengths = np.zeros((len(self.leaks), len(diseases)))
        strengths[self.owners, np.searchsorted(diseases, self.diseases)] = self.strengths
        return strengths

    def bits(self, p_on: Array, p_absent: Array) -> Array:
        """Each row's information about its own causes, taking each to be independent of the row's other causes."""
        on = p_on[self.diseases]
        absent = p_absent[self.owners]
        both = absent * on * (1 - self.strengths) / np.maximum(1 - on * self.strengths, TINY)
        entropies = binary_entropy(p_on)[self.diseases] + binary_entropy(p_absent)[self.owners]
        return np.maximum(self.sum_by_row(entropies - binary_joint_entropy(on, absent, both)), 0)


class FoldedEvidence(NamedTuple):
    """Evidence, with all that leaves the diseases independent folded into their priors."""

    log_priors: Array  # by state and disease
    log_folded: float  # the log likelihood of what was folded
    positives: LinkRows
    likelihoods: Array  # by state and positive; the greater is 1
    rows: Indices  # of the positives in the network


class _LinkLayout:
    """The links of all rows, end to end. A gate's links are a stretch of its finding's, so chains take no room."""

    def __init__(self, noisy_ors: NoisyOrs, diseases: Mapping[str, int]) -> None:
        self.diseases = list(diseases.values())
        self.strengths = [1.0] * len(diseases)
        self.starts = dict(diseases)
        self.counts = dict.fromkeys(diseases, 1)
        self.leaks = dict.fromkeys(diseases, 0.0)  # with those of the gates above
        self.finding_of: dict[str, str] = {}  # by gate
        gates = noisy_ors.gates
        for name, (leak, strengths) in noisy_ors.children.items():
            self.counts[name] = len(strengths)
            for gate in filter(gates.__contains__, strengths):
                self.counts[name] += self.counts[gate] - 1
                leak += (1 - leak) * self.leaks[gate]
            self.leaks[name] = leak
        for finding in filterfalse(gates.__contains__, noisy_ors.children):
            stack = [finding]
            while stack:
                name = stack.pop()
                self.starts[name] = len(self.diseases)
                for parent, strength in noisy_ors.children[name].strengths.items():
                    if parent in gates:
                        self.finding_of[parent] = finding
                        stack.append(parent)
                    else:
                        self.diseases.append(diseases[parent])
                        self.strengths.append(strength)


class NoisyOrNetwork:
    """A component that `read_noisy_ors` takes. The diseases have the first rows, before the findings and gates."""

    def __init__(self, component: Subnetwork) -> None:
        kb = component.kb
        noisy_ors = read_noisy_ors(component)
        assert noisy_ors is not None
        diseases = [name for name in component.variables if not kb.parents[name]]
        self.disease_count = len(diseases)
        self.row_of = {name: row for row, name in enumerate([*diseases, *noisy_ors.children])}
        layout = _LinkLayout(noisy_ors, {name: self.row_of[name] for name in diseases})
        self.finding_of = layout.finding_of  # by gate
        self._on_is_yes = np.array([noisy_ors.on.get(name, YES) == YES for name in self.row_of])
        self._links = Ragged([layout.counts[name] for name in self.row_of])
        starts = np.array([layout.starts[name] for name in self.row_of])
        self._shifts = starts - (self._links.counts.cumsum() - self._links.counts)  # as rows share their links
        self._diseases = np.array(layout.diseases, np.intp)
        self._strengths = np.array(layout.strengths)
        self._leaks = np.array([layout.leaks[name] for name in self.row_of])
        priors = np.array([conditional(kb, name, {}) for name in diseases])
        self._log_priors = log(self._by_state(np.arange(self.disease_count), priors))

    def rows(self, names: Sequence[str]) -> Indices:
        return np.fromiter(map(self.row_of.__getitem__, names), np.intp, len(names))

    def links(self, rows: Indices) -> LinkRows:
        owners = np.repeat(np.arange(len(rows)), self._links.counts[rows])
        places = self._links.places(rows) + self._shifts[rows][owners]
        return LinkRows(owners, self._diseases[places], self._strengths[places], self._leaks[rows])

    def by_value(self, rows: Indices, by_state: Array) -> Array:
        """Turns an array by state and row into one by row and by the variable's own values, yes and no."""
        by_value = by_state.swapaxes(0, 1).copy()
        flipped = self._on_is_yes[rows]
        by_value[flipped] = by_value[flipped, ::-1]
        return by_value

    def gates_of(self, findings: Container[str], names: Sequence[str]) -> dict[str, list[int]]:
        """The places of those names that are gates of these findings, by finding."""
        places: dict[str, list[int]] = {}
        for place, finding in enumerate(map(self.finding_of.get, names)):
            if finding is not None and finding in findings:
                places.setdefault(finding, []).append(place)
        return places

    def likelihood_if_on(self, name: str, likelihood: Array) -> float:
        """The weight that some evidence on a variable gives to its being on."""
        return float(likelihood[YES if self._on_is_yes[self.row_of[name]] else NO])

    def mask(self, diseases: Indices) -> Mask:
        """For each disease, whether it is one of these."""
        mask = np.zeros(self.disease_count, bool)
        mask[diseases] = True
        return mask

    def fold(self, evidence: Evidence) -> FoldedEvidence:
        """Sets the positives apart, and folds the rest. Raises `ZeroProbability` on all evidence that is impossible."""
        if not self.finding_of.keys().isdisjoint(evidence):
            raise Declined("a gate is answered")
        names = sorted(evidence, key=self.row_of.__getitem__)
        rows = self.rows(names)
        likelihoods = self._by_state(rows, np.array([evidence[name] for name in names], float).reshape(-1, 2))
        scales = likelihoods.max(0)
        if not scales.all():
            raise ZeroProbability
        likelihoods /= scales
        positive = (self._links.counts[rows] > 1) & (likelihoods[1] > 0)
        log_priors, log_folded = self._folded_priors(self.links(rows[~positive]), likelihoods[:, ~positive])
        positives = self.links(rows[positive]).among(log_priors[1] > -np.inf)
        inexplicable = (positives.leaks == 0) & (positives.sum_by_row(positives.strengths) == 0)
        if (likelihoods[0, positive][inexplicable] == 0).any():
            raise ZeroProbability
        log_folded += float(np.log(scales).sum())
        return FoldedEvidence(log_priors, log_folded, positives, likelihoods[:, positive], rows[positive])

    def _folded_priors(self, links: LinkRows, likelihoods: Array) -> tuple[Array, float]:
        """The log priors after findings that are absent or have one cause, and those findings' log likelihood."""
        one_cause = np.bincount(links.owners, minlength=len(links.leaks)) == 1
        leaks = np.where(one_cause, links.leaks, 0)[links.owners]  # a leak that links share counts once, below
        absent, present = likelihoods[:, links.owners]
        fires = np.outer((0, 1), links.strengths)  # by state of the link's disease
        with np.errstate(divide="ignore"):
            terms = np.log(absent * (1 - leaks) * (1 - fires) + present * (leaks + (1 - leaks) * fires))
            log_priors = self._log_priors + [np.bincount(links.diseases, own, self.disease_count) for own in terms]
            log_totals = np.logaddexp(*log_priors)
            log_likelihood = float(log_totals.sum() + np.log1p(-links.leaks[~one_cause]).sum())
        if log_likelihood == -np.inf:
            raise ZeroProbability
        return log_priors - log_totals, log_likelihood

    def _by_state(self, rows: Indices, by_value: Array) -> Array:
        """The inverse of `by_value`."""
        return np.where(self._on_is_yes[rows], by_value.T[::-1], by_value.T)
