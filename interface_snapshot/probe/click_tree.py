"""Walk a click or typer command tree. Everything is duck-typed, since click may be vendored or absent."""

from __future__ import annotations

import contextlib
import functools
import inspect
import re
import sys
from collections.abc import Iterator
from typing import Any

from . import places, text
from .click_lookup import NO_COMMAND, Lookup, try_word
from .click_params import Parameters
from .click_types import is_framework
from .describing import Description, Json, ProbeError, child_path, deprecation, one_word, unloadable
from .intercept import Found

_SEPARATOR = re.compile(r"\s*[|,]\s*")


def describe(found: Found, name: str, description: Description) -> None:
    _walk(found.parser, _context(found.parser, name, None, found.keywords), name, [], [], description)


def is_group(command: Any) -> bool:
    return hasattr(command, "resolve_command")


def _context(command: Any, name: str, parent: Any, keywords: Json) -> Any:
    """What `make_context` builds, without its parsing."""
    return command.context_class(command, info_name=name, parent=parent, **{**command.context_settings, **keywords})


@contextlib.contextmanager
def _current(ctx: Any) -> Iterator[None]:
    core = sys.modules[next(base for base in type(ctx).__mro__[::-1] if base.__name__ == "Context").__module__]
    core.push_context(ctx)
    try:
        yield
    finally:
        core.pop_context()


def _awaited(result: Any) -> Any:
    """asyncclick looks commands up in coroutines that wait for nothing."""
    if inspect.iscoroutine(result):
        try:
            result.send(None)
        except StopIteration as done:
            return done.value
        raise ProbeError("it looks a command up asynchronously")
    return result


def _walk(command: Any, ctx: Any, path: str, aliases: list[str], above: list[Any], description: Description) -> None:
    if not description.admits(path, command, above):
        return
    with _current(ctx):
        parameters = Parameters(command, ctx)
        children = _children(command, ctx, path, description) if is_group(command) else {}
        lookup = Lookup(command, ctx, {name: child for name, (child, _) in children.items()})
        settings = _settings(command, ctx, parameters, lookup)
        fields = {
            "path": path,
            "aliases": sorted(map(one_word, aliases)),
            "runnable": _runs_bare(command) or lookup.runs_default_bare(),
            "hidden": bool(command.hidden),
            "deprecated": deprecation(command.deprecated),
            "summary": text.summary(command.short_help or command.help),
            "settings": settings,
            "groups": parameters.groups(),
            "bool_const_params": _constants(command),
        }
        place = places.of_function(command.callback) or places.of(command)
        description.add(fields, parameters.flags, parameters.positionals, place)
        keywords = {"allow_interspersed_args": False} if settings["chain"] else {}
        for name, (child, others) in children.items():
            below = _context(child, name, ctx, keywords)
            _walk(child, below, child_path(path, name), others, [*above, command], description)


def _runs_bare(command: Any) -> bool:
    return not is_group(command) or bool(command.invoke_without_command)


def _settings(command: Any, ctx: Any, parameters: Parameters, lookup: Lookup) -> Json:
    normalize = ctx.token_normalize_func or str
    pairs = {"case": ("A", "a"), "underscore": ("a_b", "a-b")}
    prefixes = {word[0] for flag in parameters.flags for word in flag["spellings"] + flag["negations"]}
    demands = any(each["required"] and not each["env"] for each in parameters.flags + parameters.positionals)
    return {
        "parser": "click",
        "interspersed": bool(ctx.allow_interspersed_args),
        "unknown_options": bool(ctx.ignore_unknown_options) or lookup.forwards_options(),
        "extra_args": bool(ctx.allow_extra_args) and not is_group(command),
        "needs_args": bool(command.no_args_is_help) and _runs_bare(command) and not demands,
        "chain": bool(getattr(command, "chain", False)),
        "default_command": lookup.default_command(),
        "command_matching": lookup.matching(),
        "normalizes": [name for name, (one, other) in pairs.items() if normalize(one) == normalize(other)],
        "prefix_chars": "".join(sorted({"-", *prefixes})),
        "help": parameters.help,
    }


def _constants(command: Any) -> dict[str, bool] | None:
    callback, owned = command.callback, {param.name for param in command.params}
    while not isinstance(callback, functools.partial) and hasattr(callback, "__wrapped__"):
        callback = callback.__wrapped__
    keywords = callback.keywords if isinstance(callback, functools.partial) else {}
    return {k: v for k, v in sorted(keywords.items()) if isinstance(v, bool) and k not in owned} or None


def _children(group: Any, ctx: Any, path: str, description: Description) -> dict[str, tuple[Any, list[str]]]:
    """Each subcommand by its name, with its aliases. Words that reach the same object are one command."""
    words: dict[int, tuple[Any, list[str]]] = {}
    registered = getattr(group, "commands", {})
    listed = [str(name) for name in group.list_commands(ctx)]
    for name in listed:
        if not description.excludes(child_path(path, name)):
            command = _resolve(group, ctx, name, child_path(path, name))
            words.setdefault(id(command), (command, []))[1].extend(_joined_names(group, ctx, name, command))
    children = {}
    for command, names in words.values():
        name = command.name if command.name in names else names[0]
        children[name] = (command, [other for other in names if other != name])
    # `get_command` may hand out placeholders, so a word is compared with what it gives for each name.
    unlisted = set(_possible_aliases(group, children)).difference(listed, *(names for _, names in words.values()))
    fallback = unlisted and try_word(group, ctx, NO_COMMAND)
    handed_out = {id(found): (name, found) for name in children if unlisted and (found := group.get_command(ctx, name))}
    for word in sorted(unlisted):
        found = try_word(group, ctx, word)
        name = handed_out.get(id(found), ("", None))[0]
        if name and (found is not fallback or word in registered):
            children[name][1].append(word)
        elif found is not None and not name and registered.get(word) is found:
            children[word] = (found, [])
    return children


def _joined_names(group: Any, ctx: Any, name: str, command: Any) -> list[str]:
    """Some groups list a command with its aliases as one name, such as `list, ls`."""
    parts = _SEPARATOR.split(name)
    return parts if len(parts) > 1 and all(try_word(group, ctx, part) is command for part in parts) else [name]


def _resolve(group: Any, ctx: Any, name: str, path: str) -> Any:
    try:
        command = _awaited(group.resolve_command(ctx, [name]))[1]
    except Exception as error:
        raise unloadable(path, f"{type(error).__name__}: {error}") from error
    if command is None or type(command).__name__ == "BrokenCommand":  # How click-plugins hides a failed import.
        raise unloadable(path, getattr(command, "help", "it is only listed"))
    return command


def _possible_aliases(group: Any, children: dict[str, tuple[Any, list[str]]]) -> Iterator[str]:
    """Unlisted words that might resolve. click has no aliases, so each program keeps them in its own way."""
    holders: list[Any] = [getattr(group, "commands", {})]
    holders += [getattr(command, "aliases", None) for command, _ in children.values()]
    look_up = type(group).get_command
    if not is_framework(look_up) or getattr(group, "_alias_mapping", None):
        holders += [*vars(group).values(), *vars(type(group)).values()]
        if hasattr(look_up, "__code__"):
            holders += [look_up.__code__.co_consts, *map(look_up.__globals__.get, look_up.__code__.co_names)]
            holders += [constant for constant in look_up.__code__.co_consts if isinstance(constant, (tuple, frozenset))]
    for holder in holders:
        if isinstance(holder, (dict, list, tuple, set, frozenset)):
            for key in holder:
                if isinstance(key, str) and len(key) < 80 and "\n" not in key:
                    yield from (word for word in _SEPARATOR.split(key) if re.fullmatch(r"\w[\w.:-]*", word))
