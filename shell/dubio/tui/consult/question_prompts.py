"""A question on the card, and how keys become its answer: a choice of values, a number, or a tick-list."""

from collections import Counter
from collections.abc import Sequence

from rich.segment import Segment

from dubio.consultation.dialogue import Ask, Give
from dubio.consultation.questions import Question, question_on
from dubio.consultation.snapshot import Snapshot
from dubio.model.answers import Answer, parse_typed_answer
from dubio.model.document import Block, Heading, Paragraph
from dubio.model.errors import InputError
from dubio.model.variables import NO, YES, Variable
from dubio.render.terminal import BOLD, DIM, Line
from dubio.report.document import bits_text, offered_values, value_text
from dubio.support.names import fold
from dubio.tui.consult.card import CardPrompt
from dubio.tui.widgets.fitting import clipped, cut, paragraph
from dubio.tui.widgets.keys import Hint, draw_row, hint_lines, in_rows, with_more
from dubio.tui.widgets.palette import Palette

PICK = "pick:"  # followed by an index, it is the key that a click on a value or a tick-list's line sends
_DIGITS = "123456789"
_TAKE_BACK = ("delete", "backspace")
_MOST_TYPED, _MOST_PASTED = 60, 40  # characters
_MOST_HELP = 4  # lines


class QuestionPrompt(CardPrompt):
    """What all questions share: their wording and help, `u` for unknown, and taking back an answer already given."""

    def __init__(self, snapshot: Snapshot, variable: Variable) -> None:
        self.variable = variable
        self.variables = [variable.name]
        self.given = snapshot.answers.get(variable.name)
        self.title = "Change the answer" if self.given else "Question"

    def lines(self, width: int, height: int, palette: Palette) -> list[Line]:
        """The controls get their room first, then the wording, and then the help."""
        controls = self.controls(width, max(height - 4, 1), palette)
        room = height - len(controls)
        wording = paragraph(self.wording(), width, BOLD, most=max(room - 1 if self.variable.help else room, 1))
        help_lines = paragraph(self.variable.help, width, DIM)
        return [*wording, *with_more(help_lines, width, min(room - len(wording), _MOST_HELP), palette), *controls]

    def in_full(self) -> list[Block]:
        return [Heading(self.wording()), Paragraph(self.variable.help)] if self.variable.help else []

    def wording(self) -> str:
        if self.given:
            return f"{self.variable.prompt}  (now: {self.given.describe(self.variable)})"
        return self.variable.prompt

    def controls(self, width: int, height: int, palette: Palette) -> list[Line]:
        """The values or the field, on at most `height` lines, and then the hints."""
        raise NotImplementedError

    def hints(self) -> list[Hint]:
        last = Hint("del", "take back") if self.given else Hint("w", "why?")
        return [Hint("u", "unknown"), Hint("~", "not sure"), last]

    def claims(self, key: str) -> bool:
        return key.lower() == "u" or (self.given is not None and key in _TAKE_BACK)

    def press(self, key: str) -> Give | None:
        return Give({self.variable.name: Answer() if key.lower() == "u" else None})

    def hedge_options(self) -> Sequence[tuple[str, str]]:
        """The values that a hedge may name, each as it is written and as it is shown."""
        variable = self.variable
        return [(variable.value_name(value), variable.value_title(value)) for value in offered_values(variable)]

    def hedge(self, answer: Answer) -> Give | None:
        """Takes the hedged answer that the user has made up in the dialog. Returns the reply, if that is complete."""
        return Give({self.variable.name: answer})


class ChoicePrompt(QuestionPrompt):
    """A question with a list of values. If each value's key is one character, that key answers at once."""

    def __init__(self, snapshot: Snapshot, variable: Variable) -> None:
        super().__init__(snapshot, variable)
        self.titles = [variable.value_title(value) for value in offered_values(variable)]
        self.keys = value_keys(variable.values if variable.yes_no else self.titles[: len(variable.listed)])
        if variable.offers_none:
            self.keys.append(_none_key(self.keys))
        self._instant = all(len(key) == 1 for key in self.keys)

    def controls(self, width: int, height: int, palette: Palette) -> list[Line]:
        values = [
            Hint(key, "" if key == title and key.isdigit() else title, f"{PICK}{value}")
            for value, (key, title) in enumerate(zip(self.keys, self.titles, strict=True))
        ]
        hints = self.hints()
        if self._instant and len(in_rows([*values, *hints], width)) == 1:
            return hint_lines([*values, *hints], width, palette)
        rows = hint_lines(values, width, palette)
        if len(rows) > height or not self._instant:
            hints.insert(0, Hint("space", f"list all {len(values)}"))
        return clipped(rows, width, height) + hint_lines(hints, width, palette)

    def opens_list(self, key: str) -> bool:
        """Whether this key opens the searchable list of values: space, or a digit that may begin a longer number."""
        return key == "space" or (key.isdecimal() and not self._instant)

    def claims(self, key: str) -> bool:
        return self._value_for(key) is not None or super().claims(key)

    def press(self, key: str) -> Give | None:
        value = self._value_for(key)
        return super().press(key) if value is None else Give({self.variable.name: Answer.certain(value)})

    def _is_none(self, key: str) -> bool:
        return self.variable.offers_none and key == self.keys[-1]

    def _value_for(self, key: str) -> int | None:
        if key.startswith(PICK):
            return _picked(key, len(self.keys))
        usable = key.lower() in self.keys and (self._instant or not key.isdigit() or self._is_none(key))
        return self.keys.index(key.lower()) if usable else None


def value_keys(titles: Sequence[str]) -> list[str]:
    """The key for each value: `y`, `n`, or its place in the list. A value that has none gets an empty string.

    A value that is a number is its own key, and then places are not used, so that 2 never means 3.
    """
    words = [fold(title) for title in titles]
    use_places = not any(word.isdecimal() for word in words)
    keys = []
    for place, word in enumerate(words, 1):
        if word in ("yes", "no"):
            keys.append(word[0])
        elif word.isdecimal():
            keys.append(word)
        else:
            keys.append(str(place) if use_places else "")
    counts = Counter(keys)
    return [key if counts[key] == 1 else "" for key in keys]


def _none_key(taken: Sequence[str]) -> str:
    """The key for "none of these". It is 0 unless that could be, or begin, a value's number."""
    if not any(key.startswith("0") for key in taken):
        return "0"
    return "-"


class NumberPrompt(QuestionPrompt):
    """A question whose answer is typed. Letters stay commands until a number is begun, and then they are its unit."""

    _typed = ""
    _error = ""  # why what was typed has been refused

    def controls(self, width: int, height: int, palette: Palette) -> list[Line]:
        span = self.variable.range
        assert span is not None
        limits = f"{span.low:f} to {span.high:f} {span.unit}".rstrip()
        field = [
            Segment("› ", palette.accent + BOLD),
            Segment(cut(self._typed, width - 4), BOLD),
            Segment("▁", palette.accent),
            Segment(cut(f"  {limits}" if self._typed else f"  type a number, {limits}", width), DIM),
        ]
        typing_hints = [Hint("enter", "answer"), Hint("~", "not sure"), Hint("esc", "clear")]
        lines = [field, *hint_lines(typing_hints if self._typed else self.hints(), width, palette)]
        if self._error:
            lines += paragraph(f"! {self._error}", width, palette.bad, most=2)
        return lines

    def claims(self, key: str) -> bool:
        if self._typed:
            return key in ("enter", "backspace", "escape", "space") or (len(key) == 1 and key not in "~?")
        return _begins_number(key) or super().claims(key)

    def press(self, key: str) -> Give | None:
        if not self._typed and not _begins_number(key):
            return super().press(key)
        self._error = ""
        match key:
            case "enter":
                return self._enter()
            case "backspace":
                self._typed = self._typed[:-1]
            case "escape":
                self._typed = ""
            case _:
                character = " " if key == "space" else key
                self._typed = (self._typed + character)[:_MOST_TYPED]
        return None

    def takes_paste(self, text: str) -> bool:
        """Whether the text could be a number with its unit, and so is no log."""
        pasted = text.strip()
        return len(pasted.splitlines()) == 1 and len(pasted) <= _MOST_PASTED and _begins_number(pasted[0])

    def paste(self, text: str) -> None:
        self._typed += text.strip()

    def hedge_options(self) -> Sequence[tuple[str, str]]:
        number = self._typed.partition("@")[0].strip()
        return [(number, number)] if number else super().hedge_options()

    def _enter(self) -> Give | None:
        try:
            return Give({self.variable.name: parse_typed_answer(self.variable, self._typed)})
        except InputError as error:
            self._error = str(error).removeprefix(f"{self.variable.name}: ")
            return None


class TickListPrompt(QuestionPrompt):
    """A group of yes/no variables as one list. `variable` is the line under the cursor."""

    def __init__(self, snapshot: Snapshot, variable: Variable) -> None:
        super().__init__(snapshot, variable)
        self._members = [member for member in snapshot.kb.variables.values() if member.group == variable.group]
        self.variables = [member.name for member in self._members]
        self._draft = {name: snapshot.answers[name] for name in self.variables if name in snapshot.answers}

    def wording(self) -> str:
        return self.variable.ask or self.variable.group or ""

    def controls(self, width: int, height: int, palette: Palette) -> list[Line]:
        boxes = [self._box(place, member) for place, member in enumerate(self._members)]
        rows = in_rows(boxes, width)
        cursor_row = next(index for index, row in enumerate(rows) if boxes[self._cursor] in row)
        top = cursor_row - cursor_row % height  # a long list is shown a page at a time
        shown = clipped((draw_row(row, width, palette) for row in rows[top:]), width, height)
        hints = [Hint("enter", "done"), Hint("←→", "move", "right"), Hint("space", "tick"), Hint("n", "none")]
        return shown + hint_lines([*hints, *self.hints()], width, palette)

    def claims(self, key: str) -> bool:
        own = key.lower() in ("enter", "space", "left", "right", "y", "n")
        return own or self._place_for(key) is not None or super().claims(key)

    def press(self, key: str) -> Give | None:
        """Enter answers no for the lines left unticked, and `u` answers unknown for them."""
        match key.lower():
            case "enter":
                return Give({name: self._draft.get(name, Answer.certain(NO)) for name in self.variables})
            case "u":
                return Give({name: self._draft.get(name, Answer()) for name in self.variables})
            case "n" if not any(answer.certainties and answer.value != NO for answer in self._draft.values()):
                return Give(dict.fromkeys(self.variables, Answer.certain(NO)))
            case "delete" | "backspace":
                return Give(dict.fromkeys(self.variables))
            case "left" | "right":
                step = 1 if key == "right" else -1
                self.variable = self._members[(self._cursor + step) % len(self._members)]
            case "y" | "n":
                self._draft[self.variable.name] = Answer.certain(YES if key.lower() == "y" else NO)
            case _:
                place = self._place_for(key)
                self._toggle(self._cursor if place is None else place)
        return None

    def hedge(self, answer: Answer) -> Give | None:
        self._draft[self.variable.name] = answer
        return None

    @property
    def _cursor(self) -> int:
        return self.variables.index(self.variable.name)

    def _toggle(self, place: int) -> None:
        self.variable = self._members[place]
        if self._draft.pop(self.variable.name, None) != Answer.certain(YES):
            self._draft[self.variable.name] = Answer.certain(YES)

    def _place_for(self, key: str) -> int | None:
        if key.startswith(PICK):
            return _picked(key, len(self._members))
        return int(key) - 1 if len(key) == 1 and key in _DIGITS[: len(self._members)] else None

    def _box(self, place: int, member: Variable) -> Hint:
        answer = self._draft.get(member.name, Answer.certain(NO))
        mark = "?" if answer.unknown else {YES: "x", NO: " ", None: "~"}[answer.value]
        here = member is self.variable
        key = f"{'▸' if here else ' '}{_DIGITS[place : place + 1]}"
        return Hint(key, f"[{mark}] {member.title}", f"{PICK}{place}", BOLD if here else None)


def question_prompt(ask: Ask, snapshot: Snapshot, ranking: Sequence[Question]) -> QuestionPrompt:
    """The drawing that suits the variable, with the question's worth and cost if it is in the ranking."""
    variable = ask.variable
    prompt: QuestionPrompt
    if variable.group:
        prompt = TickListPrompt(snapshot, variable)
    elif variable.range:
        prompt = NumberPrompt(snapshot, variable)
    else:
        prompt = ChoicePrompt(snapshot, variable)
    if not ask.requested:
        prompt.title = "Going on asking" if ask.past_verdict else "Next question"
    question = question_on(ranking, variable.name)
    if question:
        prompt.subtitle = _worth_and_cost(question, snapshot.by_bits)
    return prompt


def _worth_and_cost(question: Question, by_bits: bool) -> str:
    cost = f"cost {question.cost:g}"
    if question.bits is None:
        return cost
    if question.vpi is None or by_bits:
        return f"{bits_text(question)} bits · {cost}"
    return f"value {value_text(question)} · {cost}"


def _picked(key: str, count: int) -> int | None:
    """The index that a click has sent, if this prompt has so many values. The click may be on an earlier prompt."""
    index = int(key.removeprefix(PICK))
    return index if index < count else None


def _begins_number(key: str) -> bool:
    return len(key) == 1 and (key.isdecimal() or key in "+-−.,")
