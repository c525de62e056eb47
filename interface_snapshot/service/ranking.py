"""Deterministic keyword ranking of commands.

A set of commands is the bits of one integer, so a word that every command has costs no more than a rare one.
"""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import islice

from interface_snapshot.surface.model import Command
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.lines.replacements import Replacements

# What a word is worth in each field. The start of a word is worth half as much.
_NAME, _ALIAS, _PATH, _SUMMARY, _FLAG, _FLAG_HELP = 12, 10, 8, 6, 4, 2
_SHORTEST_PREFIX = 3

_Postings = dict[str, dict[int, list[int]]]  # The commands' numbers, by word and weight.

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Scripts written without spaces, where each character is a word.
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_COMPOUND = re.compile(r"\b[^\W_]+(?:[-_][^\W_]+)+")


def words_of(text: str) -> list[str]:
    """Distinct words, in the singular. `dry-run` counts as itself and as its parts."""
    text = text.lower()
    words = (*_WORD.findall(text), *(compound.replace("_", "-") for compound in _COMPOUND.findall(text)))
    return list(dict.fromkeys(map(_singular, words)))


def _singular(word: str) -> str:
    if len(word) <= 3 or word.endswith("ss"):
        return word
    return word.removesuffix("s")


class Index:
    def __init__(self, surface: Surface, replacements: Replacements, summaries: Mapping[str, str]) -> None:
        self._surface = surface
        self._replacements = replacements
        visible = (command for command in surface.snapshot.commands if not command.hidden)
        commands = sorted(visible, key=lambda command: command.path.count(" "))  # Ties go to the shallower.
        self._paths = [command.path for command in commands]
        postings: _Postings = defaultdict(lambda: defaultdict(list))
        former = _former_names(surface, replacements)
        split = cache(words_of)
        for number, command in enumerate(commands):
            fields = _fields(command, summaries[command.path], former[command.path])
            weights = {word: weight for weight, text in fields for word in split(text)}  # The last field wins.
            for word, weight in weights.items():
                postings[word][weight].append(number)
        self._matches = lru_cache(maxsize=1024)(partial(_match, postings, sorted(postings), len(commands)))

    def search(self, text: str, words: Sequence[str], limit: int) -> tuple[list[tuple[int, str]], int]:
        """The best scores with their paths, and how many commands match at all."""
        scores = self._commands_by_score(words)
        ranked = ((score, path) for score in sorted(scores, reverse=True) for path in self._members(scores[score]))
        best = list(islice(ranked, limit))
        total = sum(members.bit_count() for members in scores.values())
        if named := self._named(text):
            best = [(2 * max(scores, default=1), named), *(hit for hit in best if hit[1] != named)]
        return best[:limit], max(total, len(best))

    def _commands_by_score(self, words: Sequence[str]) -> dict[int, int]:
        """A command's score is its points, scaled down by the square of the share of words that it matches."""
        everything = (1 << len(self._paths)) - 1
        groups = {(0, 0): everything}  # By the words matched and the points earned.
        for word in words:
            groups = self._regrouped(groups, word)
        scores: dict[int, int] = defaultdict(int)
        for (matched, points), members in groups.items():
            if matched:
                scores[math.ceil(points * (matched / len(words)) ** 2)] |= members
        return scores

    def _regrouped(self, groups: dict[tuple[int, int], int], word: str) -> dict[tuple[int, int], int]:
        """The groups after one more word. A command earns only the most that the word is worth to it."""
        regrouped: dict[tuple[int, int], int] = defaultdict(int)
        for (matched, points), members in groups.items():
            for worth, having in self._matches(word):
                if both := members & having:
                    regrouped[matched + 1, points + worth] |= both
                    members ^= both
            if members:
                regrouped[matched, points] |= members
        return regrouped

    def _named(self, text: str) -> str:
        """The visible command that the text spells out, with or without the root word."""
        path = " ".join(text.split())
        command = self._surface.resolve(path) or self._surface.resolve(f"{self._surface.root.path} {path}")
        command = command and self._replacements.destination(command.path)
        return command.path if command and not command.hidden else ""

    def _members(self, members: int) -> Iterator[str]:
        while members:
            lowest = members & -members
            yield self._paths[lowest.bit_length() - 1]
            members ^= lowest


def _former_names(surface: Surface, replacements: Replacements) -> dict[str, list[str]]:
    """For each command, the paths that moved to it and the flags that it was extracted from."""
    former: dict[str, list[str]] = defaultdict(list)
    for path in replacements.moves:
        destination = replacements.command(path) or surface.root
        former[destination.path].append(path.partition(" ")[2])
    for (_, flag), extraction in replacements.extractions.items():
        destination = replacements.destination(extraction.replacement.command) or surface.root
        former[destination.path].append(flag)
    return former


def _completions(vocabulary: Sequence[str], word: str) -> Iterator[str]:
    """The known words that begin with this one. A short word matches only itself."""
    for index in range(bisect_left(vocabulary, word), len(vocabulary)):
        known = vocabulary[index]
        if known != word and (len(word) < _SHORTEST_PREFIX or not known.startswith(word)):
            return
        yield known


def _match(postings: _Postings, vocabulary: Sequence[str], commands: int, word: str) -> list[tuple[int, int]]:
    """Points with the commands that earn them, the highest first. A rare word is worth more."""
    bits: dict[int, bytearray] = defaultdict(lambda: bytearray(commands // 8 + 1))
    for known in _completions(vocabulary, word):
        for weight, numbers in postings[known].items():
            members = bits[weight if known == word else weight // 2]
            for number in numbers:
                members[number >> 3] |= 1 << (number & 7)
    sets = {weight: int.from_bytes(members, "little") for weight, members in bits.items()}
    anywhere = 0
    for having in sets.values():
        anywhere |= having
    rarity = math.log2(1 + commands / (anywhere.bit_count() or 1))
    return [(round(weight * rarity), sets[weight]) for weight in sorted(sets, reverse=True)]


def _fields(command: Command, summary: str, former_paths: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Weighted texts, the lightest first. An inherited flag finds only the command that declares it."""
    flags = [flag for flag in command.local_flags if not flag.hidden or flag.alias_of]
    yield from ((_FLAG_HELP, parameter.summary) for parameter in (*flags, *command.positionals))
    yield from ((_FLAG, spelling) for flag in flags for spelling in flag.spellings + flag.negations)
    yield from ((_FLAG, positional.name) for positional in command.positionals)
    yield _SUMMARY, summary
    yield from ((_PATH, path) for path in (command.parent.partition(" ")[2], *former_paths))
    yield from ((_ALIAS, alias) for alias in command.aliases)
    yield _NAME, command.name
