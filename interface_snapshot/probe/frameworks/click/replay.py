"""Parse a line with a real click or typer command, with no action, callback, prompt or file open."""

from __future__ import annotations

import dataclasses
import sys
from typing import Any

from ...adapter import Binding, Rejected
from ...values.replaying import COMPUTED
from .parameters import is_forwarder
from .tree import is_group
from .types import core_module, is_unset, runs_foreign_code


def bind(command: Any, words: list[str], keywords: dict[str, Any]) -> Binding:
    binding = Binding()
    try:
        binding.extras += _parse(command, sys.argv[0], words, keywords, binding)
    except Exception as error:
        if {"UsageError", "Exit"} & {base.__name__ for base in type(error).__mro__}:
            raise Rejected from error
        raise
    return binding


def _parse(command: Any, name: str, words: list[str], keywords: dict[str, Any], binding: Binding) -> list[str]:
    """Add one command and its subcommands to the binding. Returns the words that it leaves over."""
    for param in command.params:
        _disarm(param)
    defaults = keywords.get("default_map") or command.context_settings.get("default_map")
    if defaults:
        keywords = {**keywords, "default_map": _without_callables(defaults)}
    ctx = command.make_context(name, words, **keywords)
    binding.values.append({dest: None if is_unset(value) else value for dest, value in ctx.params.items()})
    if not is_group(command):
        return list(ctx.args)
    rest = [*vars(ctx).get("_protected_args", vars(ctx).get("protected_args", [])), *ctx.args]
    if not rest and not command.invoke_without_command:
        raise Rejected
    chained = {"allow_extra_args": True, "allow_interspersed_args": False} if getattr(command, "chain", False) else {}
    while rest:
        name, child, rest = command.resolve_command(ctx, rest)
        binding.commands.append(child.name or name)
        rest = _parse(child, name, rest, {"parent": ctx, **chained}, binding)
        if not chained:
            return rest
    return []


def _without_callables(defaults: Any) -> Any:
    if not isinstance(defaults, dict):
        return defaults
    return {key: _without_callables(value) for key, value in defaults.items() if not callable(value)}


def _disarm(param: Any) -> None:
    if not is_forwarder(param):
        param.callback = None
    param.prompt_for_value = _reject  # Nobody is there to answer.
    computed = callable(param.default) and not is_unset(param.default)
    if computed or runs_foreign_code(param):
        _read_as_text(param)
    if computed:
        one = COMPUTED if param.nargs == 1 else (COMPUTED,) * abs(param.nargs)
        param.default = (one,) if param.multiple else one


def _read_as_text(param: Any) -> None:
    descriptor = getattr(param, "type_descriptor", None)
    if descriptor is None:
        param.type = sys.modules[core_module(param).rpartition(".")[0] + ".types"].UNPROCESSED
        return
    info = type(descriptor.parameter_info)()
    param.type_descriptor = dataclasses.replace(
        descriptor, annotation=Any, validation_annotation=Any, parameter_info=info
    )
    param._runtime_param = None


def _reject(*_: object, **__: object) -> None:
    raise Rejected
