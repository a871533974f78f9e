"""Giving an answer with a certainty below 1, to one value or to several."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

from rich.cells import cell_len
from textual.binding import Binding, BindingType
from textual.content import Content

from dubio.model.answers import Answer, parse_answer
from dubio.model.chance_words import NUMBERS
from dubio.model.errors import InputError
from dubio.model.variables import Variable
from dubio.render.bars import bar
from dubio.tui.widgets.dialogs import Dialog
from dubio.tui.widgets.fitting import fit
from dubio.tui.widgets.keys import Hint
from dubio.tui.widgets.short_list import ShortList

# Certainties are kept in hundredths, so that they sum exactly.
_USUAL = 70
_NUDGE = 5
_BAR_WIDTH = 20
_WORDS = {"v": "very likely", "p": "probably", "m": "maybe", "s": "possibly", "u": "unlikely"}  # by their keys
_WORD_FOR = {round(NUMBERS[word] * 100): word for word in _WORDS.values()}
_WORD_WIDTH = max(map(len, _WORDS.values()))
_HINTS = [
    Hint("↑↓", "value", "down"),
    Hint("0-9", "tenths", "7"),
    Hint("←", "less", "left"),
    Hint("→", "more", "right"),
    Hint("esc", "cancel"),
    Hint("enter", "answer"),
]
_REMARK = (
    f"Press a word's key: {', '.join(f'{key} {word}' for key, word in _WORDS.items())}. "
    "Or press 9 for 0.9. Several values may each have some, up to 1 in all."
)


class CertaintyList(ShortList):
    """Each value with its certainty. Until one is set, the usual one follows the cursor, so that choosing is enough."""

    DEFAULT_CSS = "CertaintyList { max-height: 50vh; }"

    def __init__(self, titles: Sequence[str], hundredths: Mapping[int, int]) -> None:
        self._titles = titles
        self._set = dict(hundredths)
        super().__init__(*(Content() for _ in titles))
        self.highlighted = min(hundredths, default=0)

    @property
    def hundredths(self) -> Mapping[int, int]:
        """The certainty of each value that has one."""
        return self._set or {self.cursor: _USUAL}

    def put(self, hundredths: int) -> None:
        """Sets the certainty of the value under the cursor."""
        self._set[self.cursor] = min(max(hundredths, 0), 100)
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def on_option_list_option_highlighted(self) -> None:
        self._draw()

    def _draw(self) -> None:
        width = max(self.size.width - 2, 8)
        bar_width = min(_BAR_WIDTH, width // 3)
        title_width = min(max(map(cell_len, self._titles)), max(width - bar_width - _WORD_WIDTH - 9, width // 4))
        for index, title in enumerate(self._titles):
            certainty = self.hundredths.get(index, 0) / 100
            number = f"  {certainty:.2f}  ", "" if certainty else "dim"
            shape = bar(certainty, bar_width), "$text-primary"
            word = f" {_WORD_FOR.get(self.hundredths.get(index, 0), '')}"
            row = Content.assemble(fit(title, title_width), number, shape, word)
            self.replace_option_prompt_at_index(index, row)


class HedgeDialog(Dialog):
    """Makes up a hedged answer, and hands it to `done`. `options` are the values as written and as shown."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(digit), f"put({digit * 10})") for digit in range(10)),
        *(Binding(key, f"put({round(NUMBERS[word] * 100)})") for key, word in _WORDS.items()),
        Binding("left", f"nudge({-_NUDGE})", priority=True),  # or the list takes them, to scroll by
        Binding("right", f"nudge({_NUDGE})", priority=True),
        Binding("y", "choose('yes')"),
        Binding("n", "choose('no')"),
    ]

    def __init__(
        self,
        variable: Variable,
        options: Sequence[tuple[str, str]],
        given: Answer | None,
        done: Callable[[Answer], object],
    ) -> None:
        self._variable = variable
        self._names = [name for name, _ in options]
        self._done = done
        earlier_hedge = given.certainties if given and given.value is None and len(options) > 1 else ()
        hundredths = {value: round(certainty * 100) for value, certainty in earlier_hedge}
        self._list = CertaintyList([title for _, title in options], hundredths)
        super().__init__(f"How sure are you? {variable.prompt}", [self._list], _HINTS, _REMARK)

    def action_put(self, hundredths: int) -> None:
        self._list.put(hundredths)

    def action_nudge(self, step: int) -> None:
        self._list.put(self._list.hundredths.get(self._list.cursor, 0) + step)

    def action_choose(self, name: str) -> None:
        if name in self._names:
            self._list.highlighted = self._names.index(name)

    def action_accept(self) -> None:
        certainties = {self._names[index]: hundredths / 100 for index, hundredths in self._list.hundredths.items()}
        try:
            answer = parse_answer(self._variable, certainties)
        except InputError as error:
            self.show_error(str(error))
        else:
            self.action_close()
            self._done(answer)
