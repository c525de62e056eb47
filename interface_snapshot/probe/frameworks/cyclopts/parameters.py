"""The flags and the positional that stand for each argument of a cyclopts command."""

from __future__ import annotations

import dataclasses
import enum
import inspect
import types
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...adapter import Domain, Flag, Parameter, Positional
from ...values import domains, text
from ...values.custom_code import is_foreign
from ..declared import as_default, pydantic_checks
from ..declared.hints import HintReader, made_of
from ..internals import either, setting

_EMPTY = inspect.Parameter.empty


class Leaf(NamedTuple):
    """An argument that the line gives a value directly: a parameter of the function, or a field of a structured one."""

    argument: Any
    path: tuple[str, ...]  # The parameter's name, and the fields below it.
    default: object

    @property
    def dest(self) -> str:
        return ".".join(self.path)

    def value_in(self, values: Mapping[str, object]) -> object:
        """Its value, given those of the function's parameters."""
        value: object = values
        for name in self.path:
            value = _field(value, name, None)
        return value


class _Hints(HintReader):
    def __init__(self, transform: Any) -> None:
        self._transform = transform

    def spell(self, choice: object) -> str:
        return str(self._transform(choice.name)) if isinstance(choice, enum.Enum) else text.plain(choice)


def leaves(arguments: Sequence[Any]) -> Iterator[Leaf]:
    for argument in arguments:
        if not argument.keys and not takes_any_keyword(argument):
            yield from _leaves_of(Leaf(argument, (argument.field_info.name,), argument.field_info.default))


def takes_any_keyword(argument: Any) -> bool:
    return argument.field_info.kind is inspect.Parameter.VAR_KEYWORD and not argument.children and not argument.keys


def _leaves_of(parent: Leaf) -> Iterator[Leaf]:
    """A structured argument's default holds those of its fields."""
    argument = parent.argument
    if not getattr(argument, "parse", argument.parameter.parse):
        return
    if not argument.children:
        yield parent
    for child in argument.children:
        name = child.field_info.name
        has_default = parent.default is not _EMPTY and parent.default is not None
        default = _field(parent.default, name, child.field_info.default) if has_default else child.field_info.default
        yield from _leaves_of(Leaf(child, (*parent.path, name), default))


def _field(structure: object, name: str, missing: object) -> object:
    return structure.get(name, missing) if isinstance(structure, Mapping) else getattr(structure, name, missing)


def describe_leaf(leaf: Leaf, variable_prefixes: Sequence[str], source: object) -> list[Parameter]:
    """The ways to give it a value, its flag first."""
    argument = leaf.argument
    common = _common(leaf, variable_prefixes)
    common.source = source
    fields = {field.name: getattr(common, field.name) for field in dataclasses.fields(common)}
    parameters: list[Parameter] = []
    if any(name.startswith("-") for name in argument.names):
        parameters += _flags(argument, fields)
    if argument.index is not None:
        count, takes_all = argument.token_count()
        arity = "*" if takes_all else max(count, 1)
        name = argument.name.lstrip("-").lower()
        # Its variables are those of its flag.
        parameters.append(Positional(**{**fields, "arity": arity, "env": () if parameters else common.env}, name=name))
    return parameters


def _common(leaf: Leaf, variable_prefixes: Sequence[str]) -> Parameter:
    argument, declared = leaf.argument, leaf.argument.parameter
    variable = argument.name.lstrip("-").upper().replace("-", "_").replace(".", "_")
    parameter = Parameter(
        default=None if leaf.default is _EMPTY else as_default(leaf.default),
        required=bool(argument.required),
        env=[*(declared.env_var or ()), *(prefix + variable for prefix in variable_prefixes)],
        dest=leaf.dest,
        help=declared.help,
    )
    # Early in version 3, `converter` gives cyclopts' own where the program has none.
    converter = either(declared, "_converter", "converter")
    if converter is not None:
        parameter.type = domains.custom(converter)
        parameter.custom = [made_of(converter, argument.hint)]
    else:
        _Hints(declared.name_transform).apply(parameter, argument.hint)
    if setting(declared, "choices", None):
        parameter.choices = argument.get_choices(force=True)
    pydantic_checks.apply(parameter, pydantic_checks.checks_of(argument.field_info.annotation))
    for validator in declared.validator:
        _add_validator(parameter, validator)
    return parameter


def _add_validator(parameter: Parameter, validator: Any) -> None:
    """A range or a check of a path becomes part of the type. Any other validator is custom code."""
    domain = parameter.type
    kind = "" if is_foreign(type(validator)) else type(validator).__name__
    is_plain = not domain.accepts
    if kind == "Number" and is_plain and domain.type in ("int", "float") and not validator.modulo:
        bounds = types.SimpleNamespace(
            min=validator.gte if validator.gt is None else validator.gt,
            max=validator.lte if validator.lt is None else validator.lt,
            min_open=validator.gt is not None,
            max_open=validator.lt is not None,
        )
        parameter.type = domains.number(domain.type, bounds)
    elif kind == "Path" and is_plain and not setting(validator, "ext", None):
        checks = {"exists": validator.exists, "not-file": not validator.file_okay}
        checks["not-directory"] = not validator.dir_okay
        parameter.type = Domain(path=[check for check, holds in checks.items() if holds])
    else:
        settings = [getattr(validator, field.name) for field in getattr(validator, "__attrs_attrs__", ())]
        parameter.validated = True
        parameter.custom = [*parameter.custom, made_of(validator, *settings) if settings else validator]


def _flags(argument: Any, fields: Mapping[str, Any]) -> Iterator[Flag]:
    """Its main flag, and one for each further spelling that gives it a fixed value, such as `--empty-tags`."""
    declared = argument.parameter
    count, takes_all = argument.token_count()
    negatives = list(argument.negatives)
    fixed = {name: argument.match(name)[1] for name in negatives}
    flag = Flag(
        **{**fields, "arity": count},
        spellings=[name for name in argument.names if name not in negatives],
        negations=[name for name in negatives if fixed[name] is False and count == 0],
        hidden=not argument.show,
    )
    if setting(declared, "count", False):
        flag.repeat = "count"
    elif takes_all and count:
        flag.repeat = "append"
        if declared.consume_multiple:
            least = declared.consume_multiple[0] if isinstance(declared.consume_multiple, tuple) else 0
            flag.arity = "+" if least else "*"
            flag.flattens = True
    yield flag
    for name in negatives:
        if name not in flag.negations:
            shared = {field: fields[field] for field in ("default", "dest", "source")}
            yield Flag(**shared, spellings=[name], arity=0, const=fixed[name], hidden=flag.hidden)
