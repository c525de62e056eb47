"""What a parser's settings make of a single word."""

import re

from interface_snapshot.surface.binding.values import NEGATIVE_NUMBER
from interface_snapshot.surface.settings import Settings

_STARTS_LIKE_NUMBER = re.compile(r"-\.?\d")


def normalize(word: str, settings: Settings) -> str:
    """One form for all the ways to write a flag that the parser treats alike."""
    if settings.any_dashes and word.startswith("-"):
        word = "--" + word[1:].removeprefix("-")
    return _folded(word, settings.normalizes)


def normalize_command(word: str, settings: Settings) -> str:
    """One form for all the ways to write a subcommand's name."""
    return _folded(word, (*settings.normalizes, *settings.command_matching))


def _folded(word: str, ways: tuple[str, ...]) -> str:
    if "case" in ways:
        word = word.lower()
    if "underscore" in ways:
        word = word.replace("_", "-")
    return word


def is_negative_number(word: str, settings: Settings) -> bool:
    """Whether the parser takes the word for a number, although it starts with a dash."""
    if settings.negative_numbers == "prefix":
        return bool(_STARTS_LIKE_NUMBER.match(word))
    return settings.negative_numbers == "plain" and bool(NEGATIVE_NUMBER.fullmatch(word))
