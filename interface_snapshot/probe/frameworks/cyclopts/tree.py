"""Describe a cyclopts application and its commands."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ...adapter import Command, Flag, Group, Parameter, Positional
from ...values.custom_code import is_foreign
from ..declared import exits_on
from ..internals import is_instance, setting
from .parameters import describe_leaf, leaves, takes_any_keyword

_SETTINGS = {
    "framework": "cyclopts",
    "normalizes": ["underscore"],
    "finds_command_first": True,
    "switch_values": True,
    "short_equals": True,
    "dash_values": False,
    "negative_numbers": "prefix",
}

# Each argument, with the parameters that stand for it.
Described = Sequence[tuple[Any, list[Parameter]]]


class Route(NamedTuple):
    """The way from the root to one application. Each passes settings on to those below it."""

    apps: tuple[Any, ...]
    names: tuple[str, ...]

    def arguments(self) -> list[Any]:
        """The arguments of the last application's function, with the fields of each structured one."""
        app = self.apps[-1]
        if app.default_command is None:
            return []
        if not hasattr(app, "app_stack"):  # Before version 4.
            return list(app.assemble_argument_collection(apps=self.apps, parse_docstring=True))
        with self.apps[0].app_stack(self.apps):
            return list(app.assemble_argument_collection(parse_docstring=True))

    def variable_prefixes(self) -> list[str]:
        """The prefix of each `config.Env` that applies here."""
        sources = next((app._config for app in reversed(self.apps) if app._config is not None), ())
        commands = "".join(f"{name}_" for name in self.names).upper().replace("-", "_")
        readers = [source for source in sources if is_instance(source, "Env")]
        return [reader.prefix + commands if reader.command else reader.prefix for reader in readers]


def forwards_words(app: Any) -> bool:
    """Whether it is a meta application that reads its own flags, and hands the other words to the one that it wraps."""
    if app._meta_parent is None or app.default_command is None:
        return False
    parameters = inspect.signature(app.default_command).parameters.values()
    return any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters)


def describe_app(route: Route, inherited: Sequence[Flag] = (), *, lenient: bool = False) -> Command:
    """The last application on the route. `inherited` holds the flags of the meta applications above it."""
    app = route.apps[-1]
    if forwards_words(app):
        return _describe_meta(route, inherited)
    command = _describe_function(route, lenient=lenient)
    taken = {spelling for flag in command.flags for spelling in flag.spellings}
    command.inherited_flags = [flag for flag in inherited if taken.isdisjoint(flag.spellings)]
    _add_subcommands(command, route, list(app), inherited)
    return command


def _describe_meta(route: Route, inherited: Sequence[Flag]) -> Command:
    """A meta application and the one that it wraps are one command."""
    meta = route.apps[-1]
    wrapped = meta._meta_parent
    outer = _describe_function(route)
    own = [flag for flag in outer.flags if flag.dest]
    command = describe_app(Route((*route.apps[:-1], wrapped), route.names), [*inherited, *own])
    command.flags += [flag for flag in own if flag in command.inherited_flags]
    command.inherited_flags = [flag for flag in command.inherited_flags if flag not in own]
    command.groups += [group for group in outer.groups if all(member in command.flags for member in group.members)]
    _add_subcommands(command, route, [name for name in meta._commands if name not in wrapped._commands], inherited)
    return command


def _add_subcommands(command: Command, route: Route, names: Sequence[str], inherited: Sequence[Flag]) -> None:
    """A command whose name starts with a dash, such as `--install-completion`, is a flag to its users."""
    app = route.apps[-1]
    by_target: dict[int, list[str]] = {}
    for name in names:
        if name not in (*app.help_flags, *app.version_flags):
            by_target.setdefault(id(app._commands.get(name, name)), []).append(name)
    for name, *aliases in by_target.values():
        if name.startswith("-"):
            command.flags.append(Flag(spellings=[name, *aliases], arity=0, help=app[name].help))
        else:
            command.subcommands[name] = functools.partial(_subcommand, route, name, aliases, inherited)


def _subcommand(parent: Route, name: str, aliases: list[str], inherited: Sequence[Flag]) -> Command:
    app = parent.apps[-1][name]
    command = describe_app(Route((*parent.apps, app), (*parent.names, name)), inherited)
    command.aliases = aliases
    command.hidden = not app.show
    return command


def _describe_function(route: Route, *, lenient: bool = False) -> Command:
    app = route.apps[-1]
    arguments = route.arguments()
    prefixes = route.variable_prefixes()
    described = [(leaf.argument, describe_leaf(leaf, prefixes, app.default_command)) for leaf in leaves(arguments)]
    parameters = [parameter for _, found in described for parameter in found]
    _add_validators(app, described)
    flags = [parameter for parameter in parameters if isinstance(parameter, Flag)]
    taken = {spelling for flag in flags for spelling in flag.spellings}
    versions = [spelling for spelling in app.version_flags if spelling not in taken]
    if versions:
        flags.append(Flag(spellings=versions, arity=0, help="Display application version."))
    is_open = lenient or any(map(takes_any_keyword, arguments))
    return Command(
        flags=flags,
        positionals=list(_reachable_positionals(described)),
        groups=list(_groups(described)),
        settings={
            **_SETTINGS,
            "unknown_options": is_open,
            "extra_args": is_open,
            "help": sorted(set(app.help_flags) - taken),
        },
        runnable=app.default_command is not None,
        help=app.help,
        render_help=functools.partial(route.apps[0].help_print, list(route.names)),
        name=app.name[0],
        source=app.default_command,
        ask=exits_on(versions),
    )


def _reachable_positionals(described: Described) -> Iterator[Positional]:
    """A list takes every word that is left, unless it can only be given by position."""
    for argument, found in described:
        for parameter in found:
            if isinstance(parameter, Positional):
                yield parameter
                if parameter.arity == "*" and argument.field_info.kind is not inspect.Parameter.POSITIONAL_ONLY:
                    return


def _add_validators(app: Any, described: Described) -> None:
    """A validator of the program's own, on the command or on a group, may refuse any of the values that it sees."""
    for argument, found in described:
        validators = [*app.validator, *(check for group in argument.parameter.group for check in group.validator)]
        own = [check for check in validators if is_foreign(check)]
        for parameter in found if own else ():
            parameter.validated = True
            parameter.custom = [*parameter.custom, *own]


def _groups(described: Described) -> Iterator[Group]:
    """What each `LimitedChoice` demands, as far as a snapshot can say it."""
    members: dict[int, list[Parameter]] = {}
    groups = {}
    for argument, found in described:
        for group in argument.parameter.group if found else ():
            groups[id(group)] = group
            members.setdefault(id(group), []).append(found[0])
    for key, group in groups.items():
        for limits in group.validator:
            if is_instance(limits, "LimitedChoice"):
                yield from (Group(kind, members[key]) for kind in _kinds(limits, len(members[key])))


def _kinds(limits: Any, size: int) -> Iterator[str]:
    if limits.min < 0 or limits.min == size:
        yield "together"
    elif limits.max == 1:
        yield "exclusive"
    if limits.min and not setting(limits, "allow_none", False):
        yield "one_of"
