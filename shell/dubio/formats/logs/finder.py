"""Finding many phrases in a text at once.

The phrases form a trie of tokens, which says what matches at a place. To walk it at every word would be slow in Python,
so one regular expression, made of the same phrases, first finds the few places that are worth the walk.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from heapq import merge
from typing import NamedTuple

from dubio.model.phrases import ANY_NUMBER, NUMERAL, OTHER_CHARACTER, WORD_CHARACTER, tokens

Tokens = tuple[str, ...]
_MOST_REMEMBERED = 2**15  # stretches of text whose walk is kept, since a log repeats itself
_WORD_CHARACTER = re.compile(WORD_CHARACTER)
_WORD_END = f"(?!{WORD_CHARACTER})"
_NUMERAL_START = r"(?<!\.)(?<!\d,)(?<!\W[-+])"  # the 5 of .5, 1,5 or -5 is no number


class PhraseMatch(NamedTuple):
    """A phrase that stands in a text, with the numeral at its first `{}` if it has one."""

    phrase: Tokens
    numeral: str


@dataclass(slots=True)
class _TrieNode:
    following: dict[str, "_TrieNode"] = field(default_factory=dict)
    phrase: Tokens = ()  # the one that ends here, if any


class PhraseFinder:
    """Finds phrases as whole words. One that lies inside a longer match is passed over."""

    def __init__(self, phrases: Iterable[Tokens]) -> None:
        self._root = _TrieNode()
        after_a_gap = _TrieNode()  # the phrases that start with a word or a number, by their characters
        anywhere = _TrieNode()
        for phrase in phrases:
            _insert(self._root, phrase, phrase)
            _insert(after_a_gap if _is_wordlike(phrase[0]) else anywhere, list(_characters(phrase)), phrase)
        # Each expression starts with a set of characters, which `re` skips to quickly, and consumes only that one.
        self._expressions = []
        if after_a_gap.following:
            self._expressions.append(re.compile(f"{OTHER_CHARACTER}(?=({_pattern(after_a_gap, is_root=True)}))"))
        if anywhere.following:
            first = "".join(map(re.escape, anywhere.following))
            self._expressions.append(re.compile(f"[{first}](?<=(?=({_pattern(anywhere)})).)"))
        self._longest_at_start = lru_cache(_MOST_REMEMBERED)(self._walk)

    def find(self, text: str, start: int, stop: int) -> Iterator[tuple[int, tuple[PhraseMatch, ...]]]:
        """Each place from `start` to `stop` in a text in lower case, with the equally long phrases that match there.

        The text must begin a whole phrase's length before `start`, or else with a line feed.
        """
        reach = 0  # where the furthest match so far ends
        scans = [expression.finditer(text) for expression in self._expressions]
        for candidate in merge(*scans, key=lambda found: found.start(1)):
            begin, furthest = candidate.span(1)
            if begin >= stop:
                return
            if furthest > reach:
                length, matches = self._longest_at_start(candidate[1])
                if matches and begin + length > reach:
                    reach = begin + length
                    if begin >= start:
                        yield begin, matches

    def _walk(self, text: str) -> tuple[int, tuple[PhraseMatch, ...]]:
        """The longest phrases with which a text starts, and their length in it."""
        longest: tuple[int, tuple[PhraseMatch, ...]] = 0, ()
        paths = [(self._root, "")]  # each with the numeral at its first `{}`
        length = 0
        for token in tokens(text):
            length += len(token)
            is_numeral = token[-1].isdecimal()
            extended = []
            for node, numeral in paths:
                if token in node.following:
                    extended.append((node.following[token], numeral))
                if is_numeral and ANY_NUMBER in node.following:
                    extended.append((node.following[ANY_NUMBER], numeral or token))
            paths = extended
            for node, _ in paths:
                if node.phrase and not (_is_wordlike(token) and _WORD_CHARACTER.match(text, length)):
                    longest = length, tuple([PhraseMatch(end.phrase, numeral) for end, numeral in paths if end.phrase])
                    break
        return longest


def _is_wordlike(token: str) -> bool:
    return token == ANY_NUMBER or bool(_WORD_CHARACTER.match(token[-1]))


def _characters(phrase: Tokens) -> Iterator[str]:
    """The phrase letter by letter, with `{}` for each numeral too, so that no two branches of a trie match one text."""
    for token in phrase:
        if token == ANY_NUMBER or token[-1].isdecimal():
            yield ANY_NUMBER
        else:
            yield from token


def _insert(node: _TrieNode, path: Sequence[str], phrase: Tokens) -> None:
    for step in path:
        node = node.following.setdefault(step, _TrieNode())
    node.phrase = phrase


def _pattern(node: _TrieNode, is_root: bool = False) -> str:
    """A regular expression for the longest path from this node of a trie of characters to the end of a phrase."""
    branches = []
    for step, child in sorted(node.following.items(), key=lambda item: item[0] != ANY_NUMBER):
        branch = _NUMERAL_START if is_root and step == ANY_NUMBER else ""
        branch += _step_pattern(step)
        while len(child.following) == 1 and not child.phrase:
            [(step, child)] = child.following.items()
            branch += _step_pattern(step)
        branches.append(branch + _pattern(child))
    if node.phrase:
        branches.append(_WORD_END if _is_wordlike(node.phrase[-1]) else "")
    return f"(?:{'|'.join(branches)})"


def _step_pattern(step: str) -> str:
    return NUMERAL if step == ANY_NUMBER else re.escape(step)
