"""The words to give a parameter on a generated line.

Whether a word should be text or a path is not guessed from a name. Each kind is tried, and the runs tell.
"""

import re
from collections.abc import Iterable
from typing import Literal

from interface_snapshot.lines.model import File
from interface_snapshot.surface.binding.values import Domain, default_values, domains
from interface_snapshot.surface.model import EMPTY_DEFAULTS, Parameter
from interface_snapshot.usage.automatic.cases import Value

Kind = Literal["word", "table", "json", "empty", "folder", "number"]
KINDS: tuple[Kind, ...] = ("word", "table", "json", "empty", "folder", "number")

_WORDS = ("alpha", "bravo", "charlie", "delta", "echo", "foxtrot")
_CONTENTS = {".csv": b"id,name\n1,alpha\n2,bravo\n", ".json": b'[{"id": 1, "name": "alpha"}]\n'}
_SUFFIXES = {"table": ".csv", "json": ".json", "empty": ".txt"}
_WORD_OF_HELP = re.compile(r"[\w.][\w.=:/-]*\w|\d")
_MARKED_WORD = re.compile(r"""(?<=['"`])[\w.:/=-]+(?=['"`])|[\w.-]+(?=\|)|(?<=\|)[\w.-]+""")


def is_free(parameter: Parameter) -> bool:
    """Whether its declaration leaves open which words it takes."""
    return parameter.arity != "0" and all(map(_is_free, domains(parameter)))


def _is_free(domain: Domain) -> bool:
    return domain.type == "string" and domain.accepts.choices is None


def of_kind(kind: Kind, nth: int) -> Value:
    """A made-up value. Another `nth` gives another word. A word that names no file is a new path too."""
    word = _WORDS[nth % len(_WORDS)]
    if kind == "word":
        return Value(word)
    if kind == "number":
        return Value(str(2 + nth))
    if kind == "folder":
        return Value(f"{word}-folder", file=File(f"work/{word}-folder", kind="folder"))
    return small_file(word + _SUFFIXES[kind])


def small_file(name: str) -> Value:
    """An empty file is a valid one in most formats: a database, a script, a file of settings."""
    suffix = name[name.rfind(".") :]
    return Value(name, file=File(f"work/{name}", _CONTENTS.get(suffix, b"")))


def declared_values(parameter: Parameter) -> list[Value]:
    """Each choice or truth value, or a few ordinary values of its type."""
    domain = domains(parameter)[0]
    if domain.accepts.choices is not None:
        return [Value(choice, made_up=False) for choice in domain.accepts.choices]
    return [Value(word, made_up=domain.type != "bool") for word in domain.examples()[:2]]


def default_value(parameter: Parameter) -> list[Value]:
    """Its default, if that is one word that users could type."""
    words = default_values(parameter)
    is_typable = len(words) == 1 and "<" not in words[0] and parameter.default not in EMPTY_DEFAULTS
    if parameter.computed_default or not is_typable:
        return []
    return [Value(words[0], made_up=False)]


def marked_words(parameter: Parameter) -> list[Value]:
    """The words that its help quotes, or lists with bars."""
    return as_values(_MARKED_WORD.findall(parameter.summary))


def help_words(parameter: Parameter) -> list[Value]:
    return as_values(_WORD_OF_HELP.findall(parameter.summary))


def as_values(words: Iterable[str]) -> list[Value]:
    """They count as made up, until the reference shows that it tells them from an ordinary word."""
    return [Value(word) for word in dict.fromkeys(words)]
