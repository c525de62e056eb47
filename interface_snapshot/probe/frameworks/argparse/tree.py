"""Describe an argparse parser and its subparsers."""

from __future__ import annotations

import argparse
import functools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ...adapter import Command, Flag, Group, Parameter
from .parameters import HAS_DEPRECATION, describe_flag, describe_positional, is_custom, is_help
from .replay import bind_alone
from .traits import traits


class _Entry(NamedTuple):
    """How a subcommand is listed."""

    name: str
    aliases: list[str]
    help: str | None
    hidden: bool
    deprecated: bool


class _Reached(BaseException):
    """Carries the parser at which a subcommand starts to parse."""


def describe_parser(
    parser: Any, *, lenient: bool = False, intermixed: bool = False, above: Sequence[Flag] = ()
) -> Command:
    """The parser as a command. `lenient` stands for `parse_known_args`, and `above` holds its ancestors' flags."""
    subparsers = subparsers_of(parser)
    helps = [action for action in parser._actions if is_help(action)]
    actions = [action for action in parser._actions if action not in helps and action is not subparsers]
    flags = {action: describe_flag(parser, action) for action in actions if action.option_strings}
    positionals = {action: describe_positional(parser, action) for action in actions if _is_positional(action)}

    with_default = {action.dest for action in parser._actions if action.default is not argparse.SUPPRESS}
    overwritten = with_default | set(parser._defaults)
    owned = {action.dest for action in parser._actions}
    unowned = {dest: value for dest, value in parser._defaults.items() if dest not in owned}
    _keep_ancestors_defaults([flag for flag in flags.values() if flag.dest not in overwritten], above)

    command = Command(
        flags=list(flags.values()),
        positionals=list(positionals.values()),
        groups=list(_groups(parser, {**flags, **positionals})),
        settings=_settings(parser, helps, lenient=lenient, intermixed=intermixed),
        runnable=not (subparsers and subparsers.required),
        help=parser.description,
        render_help=parser.format_help if helps else None,
        name=str(parser.prog),
        source=parser,
        constants={dest: value for dest, value in unowned.items() if type(value) is bool},
        injected={dest: value for dest, value in unowned.items() if all(flag.dest != dest for flag in above)},
        ask=functools.partial(bind_alone, parser),
        resets=[flag for flag in above if flag.dest in overwritten],
        reset_values={flag: unowned[flag.dest] for flag in above if flag.dest in unowned},
    )
    inherited = [*above, *command.flags]
    for entry in _entries(subparsers) if subparsers else ():
        command.subcommands[entry.name] = functools.partial(_subcommand, subparsers, entry, lenient, inherited)
    return command


def subparsers_of(parser: Any) -> Any:
    return next((action for action in parser._actions if isinstance(action, argparse._SubParsersAction)), None)


def _is_positional(action: Any) -> bool:
    return not action.option_strings and action.nargs not in (0, argparse.SUPPRESS)


def _subcommand(subparsers: Any, entry: _Entry, lenient: bool, above: Sequence[Flag]) -> Command:
    parser = _filled(subparsers, entry.name)
    command = describe_parser(parser, lenient=lenient, above=above)
    if subparsers.dest is not argparse.SUPPRESS:
        command.keeps_name = _keeps_name(parser, subparsers.dest, entry.name)
    command.aliases = entry.aliases
    command.hidden = entry.hidden
    command.deprecated = entry.deprecated
    command.help = entry.help or command.help
    return command


def _keeps_name(parser: Any, dest: str, name: str) -> bool:
    """Whether no default of the subcommand takes the place of its name."""
    defaults = [action.default for action in parser._actions if action.dest == dest]
    defaults += [value for key, value in parser._defaults.items() if key == dest]
    return all(default is argparse.SUPPRESS or default == name for default in defaults)


def _filled(subparsers: Any, name: str) -> Any:
    """A subcommand's parser. A subclass may add its arguments only when it comes to parse them."""
    child = subparsers.choices[name]
    if type(child).parse_known_args.__module__ == "argparse" and not is_custom(subparsers):
        return child

    def stop(parser: Any, *_: object, **__: object) -> None:
        raise _Reached(parser)

    base: Any = argparse.ArgumentParser
    original, base.parse_known_args = base.parse_known_args, stop
    try:
        subparsers(argparse.ArgumentParser(), argparse.Namespace(), [name])
    except _Reached as reached:
        return reached.args[0]
    except SystemExit:
        pass
    finally:
        base.parse_known_args = original
    return child


def _keep_ancestors_defaults(flags: list[Flag], above: Sequence[Flag]) -> None:
    """A subcommand's flag that suppresses its default leaves that of an ancestor in place."""
    defaults = {flag.dest: flag.default for flag in above if flag.dest} if flags else {}
    for flag in flags:
        flag.default = defaults.get(flag.dest, flag.default)


def _entries(subparsers: Any) -> Iterator[_Entry]:
    names: dict[int, list[str]] = {}
    for name, parser in subparsers.choices.items():
        names.setdefault(id(parser), []).append(name)
    helps = {entry.dest: entry.help for entry in subparsers._choices_actions}
    in_metavar = set(re.split(r"[\s{},|]+", str(subparsers.metavar)))
    for name, *aliases in names.values():
        # With no metavar, the usage line lists every name, whether or not it has a help entry.
        in_usage = subparsers.metavar is None or name in in_metavar
        left_out = bool(helps) and name not in helps and not in_usage
        hidden = helps.get(name) is argparse.SUPPRESS or left_out
        deprecated = HAS_DEPRECATION and name in subparsers._deprecated
        yield _Entry(name, aliases, None if hidden else helps.get(name), hidden, deprecated)


def _settings(parser: Any, helps: list[argparse.Action], *, lenient: bool, intermixed: bool) -> dict[str, object]:
    return {
        **traits(),
        "abbreviations": bool(parser.allow_abbrev),
        "unknown_options": lenient,
        "extra_args": lenient,
        "intermixed": intermixed,
        "prefix_chars": "".join(sorted(parser.prefix_chars)),
        "fromfile_chars": "".join(sorted(parser.fromfile_prefix_chars or "")),
        "help": sorted(word for action in helps for word in action.option_strings),
    }


def _groups(parser: Any, described: dict[Any, Parameter]) -> Iterator[Group]:
    for group in parser._mutually_exclusive_groups:
        members = [described[action] for action in group._group_actions if action in described]
        yield Group("exclusive", members)
        if group.required:
            yield Group("one_of", members)
