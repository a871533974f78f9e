"""The reasons for which a formalism parts from the probabilities."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from dubio.model.rules import Rule

MAIN = 0.5  # the share of a gap that a cause must close to be named alone
MINOR = 0.15  # below this share, a cause is not listed
_NEGLIGIBLE = 0.01  # an instance with no more of a share than this adds nothing to its cause


class CauseCode(StrEnum):
    """The kinds of cause. The values are stable, for scripts. docs/use/disagreement.md defines each."""

    COUNTED_TWICE = "counted-twice"
    OR_AS_MAX = "or-as-max"
    AND_AS_MIN = "and-as-min"
    THRESHOLD = "threshold"
    UNASKED = "unasked"
    ABSENT_EVIDENCE = "absent-evidence"
    EXPLAINING_AWAY = "explaining-away"
    INTERACTION = "interaction"
    CAUSE_AS_EVIDENCE = "cause-as-evidence"
    EXCLUSIVE = "exclusive"
    BASE_RATE = "base-rate"
    RANKING = "ranking"
    ONE_WAY = "one-way"
    BROKEN_CHAIN = "broken-chain"
    COMBINING = "combining"
    FOR_AND_AGAINST = "for-and-against"
    HEDGE = "hedge"
    PRIVATE_RULE = "private-rule"
    ORDER = "order"
    STRENGTHS = "strengths"
    LEAK = "leak"
    NO_CONTRAPOSITION = "no-contraposition"
    TABLE = "table"
    WEAK_CAUSE = "weak-cause"
    MINIMAL = "minimal-explanation"
    MISFITS = "misfits"
    CALIBRATION = "calibration"


# The causes that are about rules which were kept from firing. Any other blames only rules that fired.
ABOUT_IDLE_RULES = frozenset(
    {
        CauseCode.THRESHOLD,
        CauseCode.UNASKED,
        CauseCode.ABSENT_EVIDENCE,
        CauseCode.ONE_WAY,
        CauseCode.NO_CONTRAPOSITION,
        CauseCode.BROKEN_CHAIN,
        CauseCode.PRIVATE_RULE,
        CauseCode.ORDER,
        CauseCode.MINIMAL,
    }
)


@dataclass(frozen=True, slots=True)
class Cause:
    """One reason for a gap, with the rules and the answers that are involved."""

    code: CauseCode
    reason: str  # follows "because"
    rules: Sequence[Rule] = ()
    answers: Sequence[str] = ()  # their variables' names
    share: float = 1.0  # of the gap, which closes when this cause is taken away

    def without_idle_rules(self, fired: Callable[[Rule], bool]) -> "Cause":
        """The cause with only the rules that fired, unless it is about what kept them from firing."""
        return self if self.code in ABOUT_IDLE_RULES else replace(self, rules=list(filter(fired, self.rules)))

    def as_json(self) -> dict[str, object]:
        return {
            "code": self.code.value,
            "reason": self.reason,
            "share": round(self.share, 3),
            "rules": [{"id": r.id, "text": r.text, "location": r.location and str(r.location)} for r in self.rules],
            "answers": list(self.answers),
        }


class CauseLimits(NamedTuple):
    """What may be spent on all the causes for one set of answers."""

    work: float = 3000.0
    seconds: float = 4.0  # a backstop, since an exact inference can cost far more than the base's shape suggests
    unwanted: Callable[[], bool] = lambda: False  # whether the answers have changed, so that the search may end


def ranked(causes: Iterable[Cause]) -> list[Cause]:
    """The causes merged by code, each in the words of its largest instance. Largest first, without the minor ones."""
    merged: dict[CauseCode, Cause] = {}
    for cause in _largest_first(causes):
        largest = merged.get(cause.code)
        if largest is None:
            merged[cause.code] = cause
        elif cause.share > _NEGLIGIBLE:
            rules = list(dict.fromkeys([*largest.rules, *cause.rules]))
            answers = list(dict.fromkeys([*largest.answers, *cause.answers]))
            merged[cause.code] = replace(largest, rules=rules, answers=answers, share=largest.share + cause.share)
    return _largest_first(cause for cause in merged.values() if cause.share >= MINOR)


def _largest_first(causes: Iterable[Cause]) -> list[Cause]:
    return sorted(causes, key=lambda cause: -cause.share)
