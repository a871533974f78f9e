"""The one scale of words that may stand for a strength, a prior or a certainty. Its numbers are illustrative."""

import math
from collections.abc import Sequence

from dubio.model.errors import InputError, suggest
from dubio.support.names import fold_words

# Each step of the scale has a word for how often, and then others for how common and for how sure.
STEPS: dict[float, tuple[str, ...]] = {
    1.0: ("always", "certain", "certainly", "definitely"),
    0.95: ("almost always", "almost certain", "almost certainly", "very likely"),
    0.8: ("usually", "usual", "likely", "probable", "probably"),
    0.6: ("often", "frequent", "frequently", "very common"),
    0.5: ("half the time", "maybe"),
    0.3: ("sometimes", "common", "commonly", "possible", "possibly"),
    0.1: ("occasionally", "occasional", "uncommon", "unlikely"),
    0.02: ("rarely", "rare", "seldom", "very unlikely"),
    0.005: ("very rarely", "very rare"),
    0.001: ("almost never",),
    0.0: ("never", "impossible"),
}
SCALE = {words[0]: number for number, words in STEPS.items()}  # the first word of each step, from the highest down
NUMBERS = {word: number for number, words in STEPS.items() for word in words}


class WordedChance(float):
    """A number that remembers the word it was written as, so that a file can keep that. Arithmetic forgets it."""

    word: str

    @classmethod
    def of(cls, word: str, number: float) -> "WordedChance":
        chance = cls(number)
        chance.word = word
        return chance

    def __neg__(self) -> "WordedChance":
        return self.of(self.word, -float(self))

    def __abs__(self) -> "WordedChance":
        return self.of(self.word, abs(float(self)))

    @property
    def written(self) -> str:
        return f"-{self.word}" if self < 0 else self.word


def chance_of_word(text: str) -> WordedChance | None:
    """The number for a word of the scale in any letter case, which a minus before it negates. Else None."""
    word = fold_words(text)
    if word not in NUMBERS:
        return None
    chance = WordedChance.of(word, NUMBERS[word])
    return -chance if text.lstrip().startswith(("-", "−")) else chance


def is_worded(text: str) -> bool:
    """Whether a text is meant as a word and not as a number, be it on the scale or not."""
    return text.lstrip("-− ")[:1].isalpha()


def parse_chance_word(text: str) -> WordedChance:
    """The number for a word of the scale. Raises an InputError that names the nearest word."""
    chance = chance_of_word(text)
    if chance is None:
        hint = suggest(text, NUMBERS) or f"; write a number like 0.8, or one of {', '.join(SCALE)}"
        raise InputError(f"'{text}' is not a number, nor a word for one{hint}")
    return chance


def shares_in_words(given: Sequence[float | None]) -> tuple[float, ...]:
    """A distribution from a chance for each value, of which some are words, and None for a value that is left out.

    Words need not add up. Numbers stay as they are, and the values that are left out share evenly what is left of 1.
    If none is left out, or the words take more than the numbers leave, the words are scaled to fit.
    """
    room = max(1 - math.fsum(p for p in given if p is not None and not isinstance(p, WordedChance)), 0)
    worded = math.fsum(p for p in given if isinstance(p, WordedChance))
    left_out = given.count(None)
    scale = 1.0
    if worded and room and not math.isclose(worded, room) and (worded > room or not left_out):
        scale = room / worded
    rest = round(max(room - worded, 0), 15) / left_out if left_out else 0.0
    shares = (WordedChance.of(p.word, p * scale) if isinstance(p, WordedChance) else p for p in given)
    return tuple(rest if p is None else p for p in shares)
