"""The sample values that are put through a parameter's custom code. They all come from the reference."""

import re
from collections.abc import Iterable, Iterator, Sequence

from interface_snapshot.surface.binding.values import DIRECTORY, FILE, Domain, default_values
from interface_snapshot.surface.model import Parameter

_ORDINARY = (
    *("1", "hello", "0", "Hello", "100", "a.txt", "-1", "a,b", "1.5", "a=b", DIRECTORY, FILE, "2", "10", "8080"),
    *(" hello ", "my_name", "my-name", "https://host.invalid/a", "ftp://host.invalid/a", "2020-01-02"),
)
_LONGEST = 256  # Characters. A longer literal is a text, and a larger number no length of a word.
_NUMBER = re.compile(r"-?\d{1,15}")
_UNIT = re.compile(r"[A-Za-z]{1,3}|%")
_LETTERS = re.compile(r"[A-Za-z]{2,5}")
_SEPARATOR = re.compile(r"[^\w\s]{1,2}")
_EXAMPLE = re.compile(r"[\w~/@-](?:[^\s,;|()'\"`]*[\w/%])?")
_ALTERNATIVE = re.compile(r"[\w-]+(?=\|)|(?<=\|)[\w-]+")


def sample_words(parameter: Parameter, domain: Domain, mentioned: Sequence[str]) -> list[str]:
    """Its default and choices, what its code and help mention, and ordinary words. The most telling come first."""
    declared = [] if parameter.computed_default else list(default_values(parameter))
    declared += domain.accepts.choices or ()
    in_help = _EXAMPLE.findall(parameter.summary)
    mentioned = mentioned or in_help
    prose = set(filter(str.isalpha, in_help))
    literals = [word for word in mentioned if word not in prose]

    words = [*declared, *with_neighbours(literals), *_ORDINARY, *domain.examples(), *with_neighbours(mentioned)]
    words += [word.upper() for word in (*declared, *with_neighbours(mentioned))]
    for literal in literals:
        if _LETTERS.fullmatch(literal):
            words += [f"4{letter}" for letter in literal]  # `text[-1] in "kmg"` names three units.
        elif _NUMBER.fullmatch(literal) and 1 < int(literal) <= _LONGEST:
            words.append("a" * int(literal))  # It may limit the length of a word.
    return taken_by(domain, words)


def with_neighbours(literals: Sequence[str]) -> Iterator[str]:
    """The literals, and then the values that code with them probably tells apart."""
    yield from literals
    for literal in literals:
        if _NUMBER.fullmatch(literal):
            yield from (str(int(literal) - 1), str(int(literal) + 1))
        elif _UNIT.fullmatch(literal):
            yield f"4{literal}"
        elif _SEPARATOR.fullmatch(literal):
            yield from (f"a{literal}b", f"1{literal}2", f"a{literal}b{literal}c")
        else:
            yield from _ALTERNATIVE.findall(literal)


def taken_by(domain: Domain, words: Iterable[str]) -> list[str]:
    """The distinct words that a user could type, and that the declared type lets through to the custom code."""
    return [word for word in dict.fromkeys(words) if _is_typable(word) and domain.takes(word)]


def _is_typable(word: str) -> bool:
    return 0 < len(word) <= _LONGEST and word.isprintable() and word != '""'
