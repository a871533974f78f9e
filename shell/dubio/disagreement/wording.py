"""The sentence that marks a disagreement: a claim, which states the gap, and then its cause."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from dubio.consultation.candidates import Candidate
from dubio.disagreement.causes import MAIN, Cause
from dubio.model.answers import Answers
from dubio.model.hierarchy import KindRule
from dubio.model.rulebase import RuleBase
from dubio.model.rules import Rule
from dubio.support.wording import LEAST_SHOWN, listing, percent, precise_percent, signed

_ROOM = 36  # characters for a list of names


def sentence(claim: str, causes: Sequence[Cause] | None) -> str:
    """The claim with its largest cause. `causes` is None where the search for them was given up."""
    if causes is None:
        return f"{claim}; the cause would take too long to find."
    if not causes:
        return f"{claim}; no one cause was found, so several small differences may be adding up."
    if causes[0].share >= MAIN:
        return f"{claim}, because {causes[0].reason}."
    return f"{claim}; several causes add up, chiefly that {causes[0].reason}."


def likewise(certainties: Sequence[str], words: Sequence[str]) -> str:
    """That a cause just told is also that of the CFs of some hypotheses, and of default logic's words for some."""
    parts = []
    if certainties:
        parts.append(f"the {'CF' if len(certainties) == 1 else 'CFs'} of {brief_list(certainties)}")
    if words:
        parts.append(f"default logic on {brief_list(words)}")
    return f"The same goes for {', and for '.join(parts)}."


def certainty_claim(
    candidate: Candidate, certainty: float, implied: float, *, cf_exact: bool, bayes_exact: bool
) -> str:
    """That the probability which a CF stands for, `implied`, is not the true one."""
    change = _change(candidate.prior_marginal, implied, certainty, cf_exact)
    way = "high" if implied > candidate.probability else "low"
    gap = f"it means {change}, but the probability is {_chance(candidate, bayes_exact)}"
    return f"{candidate.label}: CF {signed(certainty, cf_exact)} is too {way} ({gap})"


def _chance(candidate: Candidate, exact: bool) -> str:
    return percent(candidate.probability, exact, candidate.error)


def _change(before: float, after: float, certainty: float, exact: bool) -> str:
    """The change in probability that a CF stands for, in finer figures if whole percentages would hide it."""
    move = "a rise" if certainty > 0 else "a fall"
    if round(certainty, 2) == 0:
        return f"no change from {percent(before)}"
    if percent(before) != percent(after):
        return f"{move} from {percent(before)} to {percent(after, exact)}"
    if min(before, after) > LEAST_SHOWN and precise_percent(before, 2) != precise_percent(after, 2):
        return f"{move} from {precise_percent(before, 2)} to {precise_percent(after, 2, exact)}"
    return f"{move} that still leaves {percent(after, exact)}"


def ranking_claim(favourite: Candidate, likeliest: Candidate, exact: bool) -> str:
    """That the hypothesis with the highest CF is not the likeliest."""
    chances = f"{_chance(favourite, exact)} against {_chance(likeliest, exact)}"
    return f"{favourite.label} has a higher CF than {likeliest.label}, though it is less likely ({chances})"


def word_claim(candidate: Candidate, word: str, exact: bool) -> str:
    """That default logic's word does not fit the probability."""
    return f"{candidate.label}: {_chance(candidate, exact)} likely, yet default logic says '{word}'"


def order_claim(label: str, certainty: float, otherwise: float) -> str:
    """That a CF depends on where the tracing of a cycle begins."""
    return f"{label}: CF {signed(certainty)} would be {signed(otherwise)} in another order"


def rule_names(rules: Iterable[Rule]) -> str:
    """Such as `rules a and b`, or `rule a and the is_a of 'dry_cough'`."""
    ids: dict[str, None] = {}
    kinds = []
    for rule in rules:
        if isinstance(rule, KindRule):
            kinds.append(rule.condition)
        else:
            ids[rule.id] = None
    names = [f"{'rule' if len(ids) == 1 else 'rules'} {listing(ids, most=3)}"] if ids or not kinds else []
    return listing([*names, f"the is_a of {brief_list(kinds)}"] if kinds else names)


def brief_list(texts: Iterable[object]) -> str:
    """The texts in quotes: as many as leave a sentence short, and a count of the rest."""
    names = list(dict.fromkeys(f"'{text}'" for text in texts))
    lengths = accumulate(map(len, names[:3]))
    fitting = max(1, len([length for length in lengths if length <= _ROOM]))
    if fitting >= len(names):
        return listing(names)
    return listing([*names[:fitting], f"{len(names) - fitting} more"])


class ReasonWriter:
    """Writes the reasons that hold under either formalism. A reason is the part of a sentence after "because"."""

    def __init__(self, kb: RuleBase, answers: Answers, exact: bool = True) -> None:
        self._exact = exact  # whether the probabilities that it is given are
        self._kb = kb
        self._answers = answers

    def calibrated(self, uncalibrated: float) -> str:
        return f"only the probability is calibrated, and the rules alone would make it {self._percent(uncalibrated)}"

    def link_hidden(self, rules: Sequence[Rule], answers: Iterable[str]) -> str:
        return f"its link to {self._told(answers)}, {rule_names(rules)}, is only for other reasoners"

    def waits_for(self, rule: Rule, literal: object, chance: float) -> str:
        return f"rule {rule.id} waits for '{literal}', which is unknown but {self._percent(chance)} likely"

    def ignores_exception(self, rule: Rule, exception: object, chance: float) -> str:
        return (
            f"rule {rule.id} ignores its exception '{exception}', which is unknown but {self._percent(chance)} likely"
        )

    def ignores_base_rate(self, rule: Rule, base_rate: float) -> str:
        return f"rule {rule.id} ({rule.strength:g}) ignores the base rate of {self._percent(base_rate)}"

    def cause_as_evidence(self, rule: Rule, effect: str, answers: Sequence[str]) -> str:
        predicted = f"{self._titles(effect)} was predicted from {self._told(answers)}"
        return f"{predicted}, and rule {rule.id} takes it as evidence of another cause"

    def _percent(self, probability: float) -> str:
        return percent(probability, self._exact)

    def _told(self, names: Iterable[str]) -> str:
        """These answers, each by its most certain value."""
        return brief_list(self._kb.variables[name].describe(self._surest_value(name)) for name in names)

    def _surest_value(self, name: str) -> int:
        value, _ = max(self._answers[name].certainties, key=lambda hedge: hedge[1])
        return value

    def _titles(self, *names: str) -> str:
        return brief_list(self._kb.variables[name].title for name in names)

    def _label(self, name: str, value: int) -> str:
        return f"'{self._kb.variables[name].describe(value)}'"
