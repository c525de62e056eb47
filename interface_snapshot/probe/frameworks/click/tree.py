"""Describe a click or typer command and its subcommands."""

from __future__ import annotations

import contextlib
import copy
import functools
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ...adapter import Command
from ..internals import setting
from .lookup import Lookup
from .parameters import Parameters, own_help
from .replay import bind_alone
from .subcommands import Child, children_of
from .types import awaited, is_group

Json = dict[str, Any]
Wants = Callable[[Sequence[str]], bool]


def describe_root(command: Any, keywords: Json, wants: Wants) -> Command:
    """`keywords` are those with which the program makes its first context."""
    return _describe(Child(command, []), _context(command, sys.argv[0], None, keywords), [], wants)


def _describe(child: Child, ctx: Any, words: list[str], wants: Wants) -> Command:
    real = child.command
    with _current(ctx):
        parameters = Parameters(real, ctx)
        children = children_of(real, ctx, lambda name: wants([*words, name])) if is_group(real) else {}
        lookup = Lookup(real, ctx, {name: each.command for name, each in children.items()})
        command = Command(
            flags=parameters.flags,
            positionals=parameters.positionals,
            groups=parameters.groups(),
            settings=_settings(real, ctx, parameters, lookup),
            runnable=_runs_bare(real) or lookup.runs_default_bare(),
            aliases=child.aliases,
            help=own_help(real.short_help or real.help),
            render_help=functools.partial(_render_help, real, ctx),
            hidden=bool(real.hidden),
            deprecated=real.deprecated,
            name=real.name or "",
            source=real.callback or real,
            constants={name: value for name, value in _injected(real).items() if isinstance(value, bool)},
            injected=_injected(real),
            ask=functools.partial(_ask, real, parameters.parser, ctx),
        )
    for name, below in children.items():
        command.subcommands[name] = functools.partial(_describe_subcommand, below, ctx, [*words, name], wants)
    return command


def _describe_subcommand(child: Child, parent: Any, words: list[str], wants: Wants) -> Command:
    keywords = {"allow_interspersed_args": False} if setting(parent.command, "chain", False) else {}
    with _current(parent):
        return _describe(child, _context(child.command, words[-1], parent, keywords), words, wants)


def _ask(command: Any, parser: Any, ctx: Any, words: list[str], dest: str) -> Json:
    fresh = copy.copy(ctx)
    with _current(fresh):
        return bind_alone(command, parser, fresh, words, dest)


def _render_help(command: Any, ctx: Any) -> object:
    with _current(ctx):
        return awaited(command.get_help(ctx))


def _context(command: Any, name: str, parent: Any, keywords: Json) -> Any:
    """What `make_context` builds, without its parsing."""
    kind = getattr(command, "context_class", None) or _core_of(command, "BaseCommand").Context  # click 7 has only one.
    return kind(command, info_name=name, parent=parent, **{**command.context_settings, **keywords})


def _core_of(subject: object, base_name: str) -> Any:
    """`click.core`, in the copy of click that defines this base class of the subject."""
    return sys.modules[next(base for base in type(subject).__mro__[::-1] if base.__name__ == base_name).__module__]


@contextlib.contextmanager
def _current(ctx: Any) -> Iterator[None]:
    core = _core_of(ctx, "Context")
    core.push_context(ctx)
    try:
        yield
    finally:
        core.pop_context()


def _runs_bare(command: Any) -> bool:
    return not is_group(command) or bool(command.invoke_without_command)


def _settings(command: Any, ctx: Any, parameters: Parameters, lookup: Lookup) -> Json:
    normalize = ctx.token_normalize_func or str
    pairs = {"case": ("A", "a"), "underscore": ("a_b", "a-b")}
    prefixes = {word[0] for flag in parameters.flags for word in (*flag.spellings, *flag.negations)}
    demands = any(each.required and not each.env for each in (*parameters.flags, *parameters.positionals))
    return {
        "framework": "click",
        "checks_last_value_only": True,
        "interspersed": bool(ctx.allow_interspersed_args),
        "unknown_options": bool(ctx.ignore_unknown_options) or lookup.forwards_options(),
        "extra_args": bool(ctx.allow_extra_args) and not is_group(command),
        "needs_args": bool(setting(command, "no_args_is_help", False)) and _runs_bare(command) and not demands,
        "chain": bool(setting(command, "chain", False)),
        "default_command": lookup.default_command(),
        "command_matching": lookup.matching(),
        "normalizes": [name for name, (one, other) in pairs.items() if normalize(one) == normalize(other)],
        "prefix_chars": "".join(sorted({"-", *prefixes})),
        "help": parameters.help,
    }


def _injected(command: Any) -> Json:
    """The values that a partial passes to the callback, and that no parameter owns."""
    callback, owned = command.callback, {param.name for param in command.params}
    while not isinstance(callback, functools.partial) and hasattr(callback, "__wrapped__"):
        callback = callback.__wrapped__
    keywords = callback.keywords if isinstance(callback, functools.partial) else {}
    return {name: value for name, value in keywords.items() if name not in owned}
