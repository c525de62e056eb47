"""Find the subcommands of a click group, and their aliases."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ...runtime.errors import unloadable
from ...search.words import NO_COMMAND
from .lookup import try_word
from .types import awaited

_SEPARATOR = re.compile(r"\s*[|,]\s*")
_WORD = re.compile(r"\w[\w.:-]*")


class Child(NamedTuple):
    command: Any
    aliases: list[str]


def children_of(group: Any, ctx: Any, wants: Callable[[str], bool]) -> dict[str, Child]:
    """Each wanted subcommand by its name. Words that reach the same object are one command."""
    listed = [str(name) for name in awaited(group.list_commands(ctx))]
    by_identity: dict[int, Child] = {}
    for name in filter(wants, listed):
        command = _resolve(group, ctx, name)
        child = by_identity.setdefault(id(command), Child(command, []))
        child.aliases.extend(_joined_names(group, ctx, name, command))
    children = {}
    known = set(listed)
    for command, names in by_identity.values():
        name = command.name if command.name in names else names[0]
        children[name] = Child(command, [other for other in names if other != name])
        known.update(names)
    unlisted = sorted(set(_possible_aliases(group, children)) - known)
    return _with_unlisted(group, ctx, children, unlisted) if unlisted else children


def _with_unlisted(group: Any, ctx: Any, listed: dict[str, Child], words: list[str]) -> dict[str, Child]:
    """The children, with each of these words that reaches one as its alias, or is a command that is just not listed."""
    children = {name: Child(child.command, list(child.aliases)) for name, child in listed.items()}
    registered = getattr(group, "commands", {})
    fallback = try_word(group, ctx, NO_COMMAND)
    # `get_command` may hand out placeholders, so a word is compared with what it gives for each name.
    handed_out = {name: group.get_command(ctx, name) for name in children}
    names = {id(command): name for name, command in handed_out.items() if command}
    for word in words:
        found = try_word(group, ctx, word)
        name = names.get(id(found))
        if name and (found is not fallback or word in registered):
            children[name].aliases.append(word)
        elif found is not None and not name and registered.get(word) is found:
            children[word] = Child(found, [])
    return children


def _joined_names(group: Any, ctx: Any, name: str, command: Any) -> list[str]:
    """Some groups list a command with its aliases as one name, such as `list, ls`."""
    parts = _SEPARATOR.split(name)
    return parts if len(parts) > 1 and all(try_word(group, ctx, part) is command for part in parts) else [name]


def _resolve(group: Any, ctx: Any, name: str) -> Any:
    try:
        command = awaited(group.resolve_command(ctx, [name]))[1]
    except Exception as error:
        raise unloadable(_path(ctx, name), error) from error
    if command is None or type(command).__name__ == "BrokenCommand":  # How click-plugins hides a failed import.
        raise unloadable(_path(ctx, name), getattr(command, "help", "it is only listed"))
    return command


def _path(ctx: Any, name: str) -> str:
    return name if ctx is None else f"{_path(ctx.parent, ctx.info_name)} {name}"


def _possible_aliases(group: Any, children: dict[str, Child]) -> Iterator[str]:
    """Unlisted words that might resolve. click has no aliases, so each program keeps them in its own way."""
    holders: list[Any] = [getattr(group, "commands", {})]
    holders += [getattr(command, "aliases", None) for command, _ in children.values()]
    holders += [*vars(group).values(), *vars(type(group)).values()]
    look_up = type(group).get_command
    if hasattr(look_up, "__code__"):
        code = look_up.__code__
        holders += [code.co_consts, *code.co_consts, *map(look_up.__globals__.get, code.co_names)]
    for holder in holders:
        if isinstance(holder, (dict, list, tuple, set, frozenset)):
            for key in holder:
                if isinstance(key, str):
                    yield from filter(_WORD.fullmatch, _SEPARATOR.split(key))
