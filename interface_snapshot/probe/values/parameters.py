"""An adapter's flags and positionals in the snapshot's terms."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any

from ..adapter import Flag, Parameter, Positional
from ..runtime import places
from . import domains, text
from .custom_code import arguments_of
from .domains import Domain

Json = dict[str, Any]

_SWITCH_TYPES = {bool: "bool", int: "int", float: "float"}


def encode_flags(flags: Sequence[Flag]) -> list[Json]:
    """The flags of one command. Each carries its `place`, which travels beside the snapshot."""
    encoded = [_flag(flag) for flag in flags]
    _make_names_unique(encoded)
    _mark_aliases(encoded)
    return encoded


def encode_positionals(positionals: Sequence[Positional]) -> list[Json]:
    encoded = [_positional(positional) for positional in positionals]
    _make_names_unique(encoded)
    return encoded


def drop_blanks(parameter: Json) -> None:
    """Leave out what says nothing, so that equal behaviour gives equal bytes."""
    if parameter["type"] == "count" and parameter.get("default") in ("0", "false"):
        del parameter["default"]
    accepts = parameter.pop("accepts")
    stated = {key: value for key, value in accepts.items() if key == "choices" or not (value is False or value == [])}
    if stated:
        parameter["accepts"] = stated


def deprecation(stated: object) -> str:
    """The message of a deprecation that is given as a message, or just as True."""
    if isinstance(stated, str):
        return stated.strip()
    return "deprecated" if stated else ""


def _flag(flag: Flag) -> Json:
    domain = _domain(flag)
    fields = {
        **_spelled(flag.spellings, flag.negations),
        **_common(flag, domain),
        "no_opt": "",
        "repeat": flag.repeat,
        "flattens": bool(flag.flattens),
        "prompts": bool(flag.prompts),
        "hidden": bool(flag.hidden),
        "deprecated": deprecation(flag.deprecated),
        "experimental": bool(flag.experimental),
    }
    if flag.repeat == "count":
        limit = {key: domain.accepts.get(key, False) for key in ("maximum", "clamp") if "maximum" in domain.accepts}
        fields.update(type="count", accepts=limit, arity="0", no_opt="+1")
    elif fields["arity"] == "0":
        switch_type = _SWITCH_TYPES.get(type(flag.const), "string")
        fields.update(type=switch_type, accepts={}, no_opt=text.constant(flag.const, domain.word))
    elif fields["arity"] == "?":
        fields.update(no_opt=text.constant(flag.const, domain.word))
    return fields


def _positional(positional: Positional) -> Json:
    fields = {"name": text.scrub(positional.name or positional.dest), **_common(positional, _domain(positional))}
    if positional.arity == "?":
        fields.update(arity="1", required=False)
    elif positional.arity == "+":
        fields.update(arity="*", required=True)
    return fields


def _common(parameter: Parameter, domain: Domain) -> Json:
    return {
        **domain.fields(),
        **text.default_fields(parameter.default, domain.word),
        "arity": str(parameter.arity),
        "required": bool(parameter.required),
        "env": list(parameter.env),
        "dest": parameter.dest,
        "validated": bool(parameter.validated),
        "custom_arguments": arguments_of(*parameter.custom),
        "summary": text.summary(parameter.help),
        "unknown": sorted(parameter.unknown),
        "place": places.of(parameter.source),
    }


def _domain(parameter: Parameter) -> Domain:
    domain = parameter.type if isinstance(parameter.type, Domain) else domains.of_function(parameter.type)
    if parameter.choices is None:
        return domain
    return copy.deepcopy(domain).with_choices(parameter.choices, text.plain)


def _spelled(spellings: Sequence[str], negations: Sequence[str]) -> Json:
    """A flag's spellings and its name, which is its first long spelling."""
    first = min(spellings or negations, key=lambda word: (not word.startswith("--"), len(word) == 2))
    shorthand = next((word[1] for word in spellings if len(word) == 2 and word[0] == "-"), "")
    return {
        "name": first.lstrip(first[0]) or first,
        "spellings": sorted(set(spellings)),
        "negations": sorted(set(negations)),
        "shorthand": shorthand,
    }


def _make_names_unique(parameters: list[Json]) -> None:
    taken: set[str] = set()
    for parameter in parameters:
        while parameter["name"] in taken:
            parameter["name"] += "_"
        taken.add(parameter["name"])


def _mark_aliases(flags: list[Json]) -> None:
    """Mark each hidden flag that feeds the destination of exactly one visible twin."""
    hidden = [flag for flag in flags if flag["hidden"]]
    if not hidden:
        return
    visible: dict[object, list[Json]] = {}
    for flag in flags:
        if flag["dest"] and not flag["hidden"]:
            visible.setdefault(_behaviour(flag), []).append(flag)
    for flag in hidden:
        twins = visible.get(_behaviour(flag), [])
        if len(twins) == 1:
            flag["alias_of"] = twins[0]["name"]


def _behaviour(flag: Json) -> object:
    conversion = (flag["accepts"].get("converter"), flag["accepts"].get("case"))
    return (flag["dest"], flag["type"], flag["no_opt"], flag["arity"], flag["repeat"], *conversion)
