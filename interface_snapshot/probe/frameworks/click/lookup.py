"""How a click group with a look-up of its own treats the words that are no command's name. It is asked, not read.

With the commands `order` and `history`:

    resolve_command(["histor"]) gives `history`                      it matches prefixes
    resolve_command(["no-such-command"]) gives `order` and the word  `order` is its default command
    parse_args([]) calls click's own with ["order"]                  that default also runs on an empty line
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ...search.words import NO_COMMAND
from ...values.custom_code import is_foreign, overrides

_MISSPELL: dict[str, Callable[[str], str]] = {
    "case": str.swapcase,
    "prefix": lambda name: name[:-1],
    "underscore": lambda name: name.replace("-", "_"),
}


class _Passed(BaseException):
    """Carries the words with which a subclass calls click's own `parse_args`."""


def try_word(group: Any, ctx: Any, word: str) -> Any:
    try:
        name = group.resolve_command_name(ctx, word) if hasattr(group, "resolve_command_name") else word  # cloup.
        return group.get_command(ctx, name)
    except (Exception, SystemExit):
        return None


class Lookup:
    def __init__(self, group: Any, ctx: Any, children: Mapping[str, Any]) -> None:
        self._group = group
        self._ctx = ctx
        self._children = children
        self._resolves = bool(children) and overrides(group, "get_command", "resolve_command")

    def default_command(self) -> str:
        for attribute in ("default_cmd_name", "default_command"):  # As click's extensions state it.
            stated = getattr(self._group, attribute, None)
            if stated and isinstance(stated, str):
                return stated
        return self._inserted([NO_COMMAND]) or self._reached(NO_COMMAND, left=[NO_COMMAND])

    def forwards_options(self) -> bool:
        return bool(self._inserted([f"--{NO_COMMAND}"]))

    def runs_default_bare(self) -> bool:
        return bool(getattr(self._group, "default_if_no_args", False) or self._inserted([]))

    def matching(self) -> list[str]:
        """The ways of misspelling a name that the group itself forgives."""
        normalize, fallback = self._ctx.token_normalize_func or str, self._reached(NO_COMMAND, left=[])
        names = [name for name in sorted(self._children, key=len)[::-1] if name != fallback and self._resolves]
        forgiven = []
        for way in _MISSPELL:
            misspelling = next(self._misspellings(way, names), None)
            if misspelling and self._forgives(*misspelling, normalize):
                forgiven.append(way)
        return forgiven

    def _forgives(self, word: str, name: str, normalize: Callable[[str], str]) -> bool:
        return normalize(word) != name == self._reached(word, left=[])

    def _misspellings(self, way: str, names: list[str]) -> Iterator[tuple[str, str]]:
        """Each word that could mean only the name beside it."""
        for name in names:
            word = _MISSPELL[way](name)
            rivals = (other for other in self._children if other != name and other.startswith(word))
            if word and word not in self._children and (way != "prefix" or not any(rivals)):
                yield word, name

    def _reached(self, word: str, *, left: list[str]) -> str:
        """The command that the word leads to, if it leaves these words for that command."""
        if not self._resolves:
            return ""
        try:
            _, command, rest = self._group.resolve_command(self._ctx, [word])
        except (Exception, SystemExit):
            return ""
        return next((name for name, child in self._children.items() if child is command and list(rest) == left), "")

    def _inserted(self, words: list[str]) -> str:
        """The command that the group's `parse_args` puts before these words. click's own is never reached."""
        if not self._children or not overrides(self._group, "parse_args"):
            return ""
        base: Any = next(b for b in type(self._group).__mro__ if not is_foreign(b) and "parse_args" in vars(b))
        original = base.parse_args
        base.parse_args = _pass
        try:
            with contextlib.suppress(Exception, SystemExit):
                self._group.parse_args(self._ctx, list(words))
        except _Passed as passed:
            return next((word for word in passed.args[:1] if word in self._children), "")
        finally:
            base.parse_args = original
        return ""


def _pass(group: Any, ctx: Any, args: list[str]) -> None:
    raise _Passed(*args)
