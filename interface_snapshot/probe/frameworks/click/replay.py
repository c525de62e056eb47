"""Parse words with a real click or typer command, with no action, prompt or file open."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from ...adapter import Binding, Rejected
from ...values.encoding import is_unset
from ..internals import either, setting
from .parameters import is_forwarder
from .types import awaited, core_module, is_group, is_usage_error, opens_a_file, read_as_text, runs_foreign_code

Armed = Callable[[str], bool]

_NOT_COMPUTED = "(computed)"  # In place of a callable default that is not to run.


def bind(command: Any, words: list[str], keywords: dict[str, Any], armed: Armed) -> Binding:
    """What the command and its subcommands bind. `keywords` are those of the program's first context."""
    binding = Binding()
    try:
        binding.extras += _parse(command, sys.argv[0], words, keywords, binding, armed)
    except Exception as error:
        _raise_in_the_probes_terms(error)
        raise
    return binding


def _parse(
    command: Any, name: str, words: list[str], keywords: dict[str, Any], binding: Binding, armed: Armed
) -> list[str]:
    """Add one command and its subcommands to the binding. Returns the words that it leaves over."""
    for param in command.params:
        param.prompt_for_value = _reject  # Nobody is there to answer.
        if not armed(param.name):
            _disarm(param)
        elif param.callback is None and opens_a_file(param):
            read_as_text(param)
    ctx = command.make_context(name, words, **keywords)
    binding.values.append({dest: None if is_unset(value) else value for dest, value in ctx.params.items()})
    if not is_group(command):
        return list(ctx.args)
    rest = [*either(ctx, "_protected_args", "protected_args"), *ctx.args]
    if not rest and not command.invoke_without_command:
        raise Rejected
    chained = {"allow_extra_args": True, "allow_interspersed_args": False} if setting(command, "chain", False) else {}
    while rest:
        name, child, rest = command.resolve_command(ctx, rest)
        binding.commands.append(child.name or name)
        rest = _parse(child, name, rest, {"parent": ctx, **chained}, binding, armed)
        if not chained:
            return rest
    return []


def bind_alone(command: Any, parser: Any, ctx: Any, words: list[str], dest: str) -> dict[str, Any]:
    """The values by destination, without those that a parameter failed to give. `ctx` is a copy, and is used up."""
    for name, value in list(vars(ctx).items()):
        if type(value) is dict:  # Parsing fills some of these, and the copy shares them.
            vars(ctx)[name] = dict(value)
    given, rest, order = awaited(parser.parse_args(args=words))
    params = [param for param in command.params if param.name == dest]
    if not dest or any(param.callback for param in params):  # A callback may look at the other values.
        params = command.params
    if not params:
        return {}
    failed = set()
    for param in sys.modules[core_module(params[0])].iter_params_for_processing(order, params):
        param.prompt_for_value = param.get_default  # As if the user only pressed Enter.
        if param.callback is None and opens_a_file(param):
            read_as_text(param)
        try:
            awaited(param.handle_parse_result(ctx, given, rest))
        except (Exception, SystemExit) as error:
            if param.name == dest:
                _raise_in_the_probes_terms(error)
                raise
            failed.add(param.name)
    return {name: value for name, value in ctx.params.items() if name not in failed}


def _raise_in_the_probes_terms(error: BaseException) -> None:
    """If the error is one of click's, which may be any copy's, raise the one that the probe knows for it."""
    if any(base.__name__ == "Exit" for base in type(error).__mro__):
        raise SystemExit(getattr(error, "exit_code", 0))
    if is_usage_error(error):
        raise Rejected


def _disarm(param: Any) -> None:
    """Keep the program's own code from running for this parameter."""
    if not is_forwarder(param):
        param.callback = None
    computed = callable(param.default) and not is_unset(param.default)
    if computed or runs_foreign_code(param):
        read_as_text(param)
    if computed:
        one = _NOT_COMPUTED if param.nargs == 1 else (_NOT_COMPUTED,) * abs(param.nargs)
        param.default = (one,) if param.multiple else one


def _reject(*_: object, **__: object) -> None:
    raise Rejected
