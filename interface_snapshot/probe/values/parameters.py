"""An adapter's flags and positionals in the snapshot's terms."""

from __future__ import annotations

import copy
import enum
from collections.abc import Mapping, Sequence
from typing import Any

from ..adapter import Flag, Parameter, Positional
from ..runtime import places
from . import domains, help_texts, literals, redaction, text
from .custom_code import arguments_of, is_code
from .domains import Domain
from .encoding import encode, is_plain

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


def compacted(command: Json) -> Json:
    """The command with no empty or false field in its flags. They would be most of a large answer."""
    shorter = dict(command)
    for scope in ("local_flags", "inherited_flags"):
        flags = command.get(scope, ())
        shorter[scope] = [{key: value for key, value in flag.items() if value or key == "binds"} for flag in flags]
    return shorter


def encode_injected(values: Mapping[str, object]) -> dict[str, Json] | None:
    """The data among what a command hands to the program. A function or other object is the program's own affair."""
    data = {name: value for name, value in values.items() if is_plain(value) and not isinstance(value, bool)}
    return {name: {"omitted": encode(data[name])} for name in sorted(data)} or None


def mentions(parameter: Parameter) -> list[str]:
    """The words in its help and the literals in its code, from which samples are drawn."""
    from_help = help_texts.possible_values(redaction.scrub(parameter.help or ""))
    words = dict.fromkeys([*literals.of(*_custom_code(parameter)).literals, *from_help])
    return [word for word in words if not redaction.is_secret(word)]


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
    if flag.confirms:
        fields["binds"]["confirms"] = True
    if flag.exits:
        fields["binds"]["exits"] = True
    return fields


def _positional(positional: Positional) -> Json:
    fields = {"name": redaction.scrub(positional.name or positional.dest), **_common(positional, _domain(positional))}
    if positional.arity == "?":
        fields.update(arity="1", required=False)
    elif positional.arity == "+":
        fields.update(arity="*", required=True)
    return fields


def _common(parameter: Parameter, domain: Domain) -> Json:
    fields: Json = {
        **domain.fields(),
        **text.default_fields(parameter.default, domain.word),
        "arity": str(parameter.arity),
        "required": bool(parameter.required),
        "env": list(parameter.env),
        "dest": parameter.dest,
        "validated": bool(parameter.validated),
        "custom_arguments": arguments_of(*parameter.custom),
        "code": "",
        "binds": {},
        "summary": text.summary(parameter.help),
        "unknown": sorted(parameter.unknown),
        "place": places.of(parameter.source),
    }
    if parameter.validated or domain.has_converter():
        fields["code"] = literals.of(*_custom_code(parameter)).hash
    elif _binds_its_default(parameter, domain):
        fields["binds"]["omitted"] = encode(parameter.default)
    if parameter.default is None and (parameter.help or parameter.shown_default):
        stated = f"(default: {parameter.shown_default})" if parameter.shown_default else ""
        fields["help_default"] = help_texts.default_statement(f"{stated} {parameter.help or ''}")
    return fields


def _binds_its_default(parameter: Parameter, domain: Domain) -> bool:
    """Whether the declared default is surely the bound one. Where the parser can be asked, its answer replaces it."""
    default = parameter.default
    if parameter.required or "defaults" in parameter.unknown:
        return False
    if isinstance(default, str) and not isinstance(default, enum.Enum):
        return domain.type == "string" and not domain.accepts.keys() - {"choices"} and not domain.members
    return (
        default is None
        or isinstance(default, (int, float, enum.Enum))
        or (domain.type == "string" and is_plain(default))
    )


def _custom_code(parameter: Parameter) -> list[object]:
    """The functions, classes and instances that convert or check its value."""
    subjects = list(parameter.custom)
    if callable(parameter.type) and not any(parameter.type is subject for subject in subjects):
        subjects.append(parameter.type)
    return [subject for subject in subjects if is_code(subject)]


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
