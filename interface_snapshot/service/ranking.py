"""Deterministic keyword ranking of commands.

A set of commands is the bits of one integer, so a word that every command has costs no more than a rare one.
"""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import islice, takewhile

from interface_snapshot.service.replacements import Replacements
from interface_snapshot.surface.model import Command
from interface_snapshot.surface.tree import Surface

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
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] != "s" else word


class Index:
    def __init__(self, surface: Surface, replacements: Replacements, summaries: Mapping[str, str]) -> None:
        self._surface = surface
        self._replacements = replacements
        visible = (command for command in surface.snapshot.commands if not command.hidden)
        commands = sorted(visible, key=lambda command: command.path.count(" "))  # Ties go to the shallower.
        self._paths = [command.path for command in commands]
        postings: _Postings = defaultdict(lambda: defaultdict(list))
        former: dict[str, list[str]] = defaultdict(list)
        for path in replacements.moves:
            former[(replacements.command(path) or surface.root).path].append(path.partition(" ")[2])
        for (_, flag), extraction in replacements.extractions.items():
            former[(replacements.destination(extraction.replacement.command) or surface.root).path].append(flag)
        split = cache(words_of)
        for number, command in enumerate(commands):
            fields = _fields(command, summaries[command.path], former[command.path])
            for word, weight in {word: weight for weight, text in fields for word in split(text)}.items():
                postings[word][weight].append(number)
        self._matches = lru_cache(maxsize=1024)(partial(_match, postings, sorted(postings), len(commands)))

    def search(self, text: str, words: Sequence[str], limit: int) -> tuple[list[tuple[int, str]], int]:
        """The best scores with their paths, and how many commands match at all."""
        groups = {(0, 0): (1 << len(self._paths)) - 1}  # By the words matched and the points earned.
        for word in words:
            split: dict[tuple[int, int], int] = defaultdict(int)
            for (matched, points), members in groups.items():
                for worth, having in self._matches(word):
                    if both := members & having:
                        split[matched + 1, points + worth] |= both
                        members ^= both
                if members:
                    split[matched, points] |= members
            groups = split
        scores: dict[int, int] = defaultdict(int)
        for (matched, points), members in groups.items():
            if matched:
                scores[math.ceil(points * (matched / len(words)) ** 2)] |= members
        ranked = ((score, path) for score in sorted(scores, reverse=True) for path in self._members(scores[score]))
        best, total = list(islice(ranked, limit)), sum(members.bit_count() for members in scores.values())
        if named := self._named(text):
            best = [(2 * max(scores, default=1), named), *(hit for hit in best if hit[1] != named)]
        return best[:limit], max(total, len(best))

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


def _match(postings: _Postings, vocabulary: Sequence[str], commands: int, word: str) -> list[tuple[int, int]]:
    """Points with the commands that earn them, the highest first. A rare word is worth more."""
    longer = takewhile(
        lambda known: known == word or (len(word) >= _SHORTEST_PREFIX and known.startswith(word)),
        map(vocabulary.__getitem__, range(bisect_left(vocabulary, word), len(vocabulary))),
    )
    bits: dict[int, bytearray] = defaultdict(lambda: bytearray(commands // 8 + 1))
    for known in longer:
        for weight, numbers in postings[known].items():
            members = bits[weight if known == word else weight // 2]
            for number in numbers:
                members[number >> 3] |= 1 << (number & 7)
    sets, anywhere = {weight: int.from_bytes(members, "little") for weight, members in bits.items()}, 0
    for having in sets.values():
        anywhere |= having
    rarity = math.log2(1 + commands / (anywhere.bit_count() or 1))
    return [(round(weight * rarity), sets[weight]) for weight in sorted(sets, reverse=True)]


def _fields(command: Command, summary: str, former_paths: Sequence[str]) -> Iterator[tuple[int, str]]:
    """From the least telling to the most. An inherited flag finds only the command that declares it."""
    flags = [flag for flag in command.local_flags if not flag.hidden or flag.alias_of]
    yield from ((_FLAG_HELP, parameter.summary) for parameter in (*flags, *command.positionals))
    yield from ((_FLAG, spelling) for flag in flags for spelling in flag.spellings + flag.negations)
    yield from ((_FLAG, positional.name) for positional in command.positionals)
    yield _SUMMARY, summary
    yield from ((_PATH, path) for path in (command.parent.partition(" ")[2], *former_paths))
    yield from ((_ALIAS, alias) for alias in command.aliases)
    yield _NAME, command.name
