"""How a reasoner says that it has no beliefs to give."""

from collections.abc import Mapping, Sequence


class Problem(Exception):
    """The reasoner has no answer. Where answers are to blame, each set in `withdraw` is a way out.

    `details` are for programs, as a verdict's are: what is known all the same, such as that there are 0 extensions.
    """

    def __init__(
        self, message: str, withdraw: Sequence[Sequence[str]] = (), details: Mapping[str, object] | None = None
    ) -> None:
        super().__init__(message)
        self.withdraw = withdraw
        self.details = details or {}
