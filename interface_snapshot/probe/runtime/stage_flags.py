"""Join the flags of an early parsing stage with those of the commands that follow it."""

from __future__ import annotations

from collections.abc import Sequence

from ..adapter import Flag
from ..values.parameters import Json, encode_flags

Stages = Sequence[Sequence[Flag]]


def joined(stages: Stages) -> list[Json]:
    """The flags of several stages. The first to declare a spelling gets it."""
    flags: list[Json] = []
    for stage in stages:
        flags += beside(flags, encode_flags(stage))
    return flags


def beside(flags: list[Json], others: list[Json]) -> list[Json]:
    """Copies of those of the others that are not declared again among the flags."""
    taken = {word for flag in flags for word in _names(flag)}
    taken |= {other["name"] for other in others if not taken.isdisjoint(_names(other))}
    return [dict(other) for other in others if taken.isdisjoint((other["name"], other.get("alias_of")))]


def inherited(flags: list[Json]) -> list[Json]:
    """The flags as a subcommand has them. Only the command that owns a flag can require it."""
    return [{**flag, "required": False} for flag in flags]


def without_spellings_of(early: list[Json], flags: list[Json]) -> list[Json]:
    """The flags without the spellings that an early stage takes from the line before they can be seen."""
    owners = {word: flag["name"] for flag in early for word in flag["spellings"]}
    kept = []
    for flag in flags:
        left = [word for word in flag["spellings"] if owners.get(word, flag["name"]) == flag["name"]]
        shorthand = flag["shorthand"] if f"-{flag['shorthand']}" in left else ""
        kept.append({**flag, "spellings": left, "shorthand": shorthand} if left else flag)
    return kept


def _names(flag: Json) -> list[str]:
    return [flag["name"], *flag["spellings"], *flag["negations"]]
