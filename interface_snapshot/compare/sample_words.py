"""The sample values that are replayed through a parameter's custom code. They all come from the reference."""

import re
from collections.abc import Iterator, Sequence

from interface_snapshot.surface.binding.values import DIRECTORY, FILE, Domain, default_values
from interface_snapshot.surface.model import Parameter

_ORDINARY = (
    *("hello", "Hello", " hello ", "my_name", "my-name", "a.txt", "a,b", "a=b", "https://host.invalid/a", "2020-01-02"),
    "ftp://host.invalid/a",
    *("1", "2", "0", "10", "100", "8080", "-1", "1.5"),
    *(DIRECTORY, FILE),
)
_MOST_CHOICES = 40
_MOST_MENTIONED = 90
_LONGEST = 80
_MOST_LENGTHS = 4
_LONGEST_LIMIT = 256
_NUMBER = re.compile(r"-?\d{1,15}")
_UNIT = re.compile(r"[A-Za-z]{1,3}|%")
_LETTERS = re.compile(r"[A-Za-z]{2,5}")
_SEPARATOR = re.compile(r"[^\w\s]{1,2}")
_EXAMPLE = re.compile(r"[\w~/@-](?:[^\s,;|()'\"`]*[\w/%])?")
_ALTERNATIVE = re.compile(r"[\w-]+(?=\|)|(?<=\|)[\w-]+")


def sample_words(parameter: Parameter, domain: Domain, mentioned: Sequence[str]) -> list[str]:
    """Its default and choices, what its help and code mention, and a few ordinary words and numbers."""
    declared = [] if parameter.computed_default else list(default_values(parameter))
    declared += (domain.accepts.choices or ())[:_MOST_CHOICES]
    mentioned = mentioned or _EXAMPLE.findall(parameter.summary)
    variants = [variant for word in mentioned for variant in _variants(word)]
    variants += [word.upper() for word in (*declared[:3], *mentioned, *variants)]
    # `text[-1] in "kmg"` names three units.
    variants += [f"4{letter}" for word in mentioned if _LETTERS.fullmatch(word) for letter in word]
    from_mentions = list(dict.fromkeys([*mentioned, *variants]))[:_MOST_MENTIONED]
    words = dict.fromkeys([*declared, *from_mentions, *_ORDINARY, *domain.examples()])
    typable = [*filter(_is_typable, words), *_of_each_length(mentioned)]
    return [word for word in dict.fromkeys(typable) if domain.takes(word)]


def _of_each_length(mentioned: Sequence[str]) -> list[str]:
    """A number in the code may limit the length of a word."""
    lengths = [int(word) for word in mentioned if _NUMBER.fullmatch(word) and 1 < int(word) <= _LONGEST_LIMIT]
    return ["a" * length for length in lengths[:_MOST_LENGTHS]]


def _variants(literal: str) -> Iterator[str]:
    """The values that code with this literal probably tells apart."""
    if _NUMBER.fullmatch(literal):
        yield from (str(int(literal) - 1), str(int(literal) + 1))
    elif _UNIT.fullmatch(literal):
        yield f"4{literal}"
    elif _SEPARATOR.fullmatch(literal):
        yield from (f"a{literal}b", f"1{literal}2", f"a{literal}b{literal}c")
    else:
        yield from _ALTERNATIVE.findall(literal)


def _is_typable(word: str) -> bool:
    return 0 < len(word) <= _LONGEST and word.isprintable() and word != '""'
