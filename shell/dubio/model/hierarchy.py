"""The is-a hierarchy among yes/no variables. A dry cough is a *kind* of cough, which is its *general* finding."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from dubio.model.answers import Answer, Answers
from dubio.model.rules import Rule
from dubio.model.variables import NO, YES, Variable
from dubio.support.graphs import reachable, reverse


@dataclass(frozen=True, slots=True, eq=False)
class KindRule(Rule):
    """The strict rule that an `is_a` stands for: where the kind holds, so does the general finding."""


class Hierarchy:
    """Which variables are kinds of which. Both mappings have a key for each member, and for no other variable."""

    def __init__(self, variables: Mapping[str, Variable]) -> None:
        self._variables = variables
        self.kinds = reverse({name: variable.is_a for name, variable in variables.items() if variable.is_a})
        self.generals = {name: variables[name].is_a for name in self.kinds}

    def __bool__(self) -> bool:
        return bool(self.kinds)

    def __contains__(self, name: str) -> bool:
        return name in self.kinds

    def above(self, name: str) -> set[str]:
        """All that a variable is a kind of, at any remove."""
        return reachable(self.generals, self.generals.get(name, ()))

    def below(self, name: str) -> set[str]:
        """All of a variable's kinds, at any remove."""
        return reachable(self.kinds, self.kinds.get(name, ()))

    def relatives(self, name: str) -> set[str]:
        """A variable, and all that lie above it or below it."""
        return {name, *self.above(name), *self.below(name)}

    def implied(self, answers: Answers) -> dict[str, Answer]:
        """What certain answers settle of other variables: yes for all above a yes, and no for all below a no.

        An answered variable is among them if another answer settles it. Where answers contradict, no prevails.
        """
        implied: dict[str, Answer] = {}
        if not self:
            return implied
        for value, onward in ((YES, self.generals), (NO, self.kinds)):
            sources = [name for name, answer in answers.items() if answer.value == value and name in onward]
            settled = reachable(onward, [other for name in sources for other in onward[name]])
            implied.update(dict.fromkeys(settled, Answer.certain(value)))
        return implied

    def rules(self, wanted: Iterable[str]) -> Iterator[KindRule]:
        """A rule for each `is_a` that leads up to one of the wanted variables, at any remove."""
        members = reachable(self.kinds, filter(self.__contains__, wanted))
        holds = {name: self._variables[name].literal() for name in members}
        for name, generals in self.generals.items():
            for general in filter(members.__contains__, generals):
                yield KindRule("is_a", holds[name], holds[general], location=self._variables[name].location)
