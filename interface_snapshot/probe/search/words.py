"""The words that the probe puts on a command line. They note what the program does with them.

A program that dispatches by hand compares its first argument with the names of its commands, or looks it up in a table,
an object or a package. That shows which words are worth trying. The words are subclasses of `str`, and `sys.argv` is
one of `list`, so they see this happen. With the line `shop --help`:

    if sys.argv[1] == "pull": ...      compared_with = {"pull"}
    COMMANDS.get(sys.argv[1])          table_keys = the keys of each table that this function can reach
    if "--debug" in sys.argv: ...      searched_flags = {"--debug"}

These are only suggestions. The capture runs `shop pull --help` to learn whether `pull` is a command.
"""

from __future__ import annotations

import contextlib
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import FrameType
from typing import Any

from ..runtime import places

HELP = "--help"
NO_COMMAND = "no-such-command"

_COMMAND_NAME = re.compile(r"[^\W_][\w.:-]*")
_FLAG = re.compile(r"--?[^\W_][\w.-]*")


class LineUse:
    """What the program has done with its command line so far."""

    def __init__(self) -> None:
        self.read_argv = False
        self.inspected = False  # It looked a watched word up, or at its letters.
        self.compared_with: set[str] = set()  # The names that it compared one with.
        self.table_keys: set[str] = set()  # The keys of the tables in which it may have looked one up.
        self.searched_names: set[str] = set()  # The names that it searched the whole line for.
        self.searched_flags: set[str] = set()  # The flags that its own package looked for, in any of these ways.

    def report(self) -> dict[str, object]:
        """The fields of `LineUse` in capture/probing/runs.py."""
        return {
            "reads_a_command": self.inspected or bool(self.compared_with - {"help"}),  # Any program may know `help`.
            "compared_with": sorted(self.compared_with),
            "table_keys": sorted(self.table_keys),
            "searched_names": sorted(self.searched_names),
            "searched_flags": sorted(self.searched_flags),
        }


seen = LineUse()


class Word(str):
    """A word of the line that a parser can recognise."""

    cut = False  # It was taken from `sys.argv` without those that follow it.
    left_over = False  # An early stage has handed it on.

    def marked(self, **marks: bool) -> Word:
        word = type(self)(str.__str__(self))
        vars(word).update(vars(self), **marks)
        return word


class WatchedWord(Word):
    """A word that stands where the name of a command would."""

    def __eq__(self, other: object) -> bool:
        self._note_a_comparison(other)
        return str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        self._note_a_comparison(other)
        return str.__ne__(self, other)

    def __hash__(self) -> int:
        frame = sys._getframe(1)
        if places.is_program_code(frame):
            seen.inspected = True
            keys = list(_keys_in_reach(frame))
            seen.table_keys.update(str(key) for key in keys if is_name(key))
            _note_flags(keys, frame)
        return str.__hash__(self)

    def startswith(self, *arguments: Any) -> bool:
        self._note_a_look()
        return str.startswith(self, *arguments)

    def __getitem__(self, index: Any) -> str:
        self._note_a_look()
        return str.__getitem__(self, index)

    def lower(self) -> str:
        return self._if_unchanged(str.lower(self))

    def casefold(self) -> str:
        return self._if_unchanged(str.casefold(self))

    def strip(self, *arguments: Any) -> str:
        return self._if_unchanged(str.strip(self, *arguments))

    def replace(self, *arguments: Any) -> str:
        self._note_a_look()
        return self._if_unchanged(str.replace(self, *arguments))

    def _if_unchanged(self, changed: str) -> str:
        """A word stays watched through the ways in which programs tidy one."""
        return self if str.__eq__(self, changed) else type(self)(changed)

    def _note_a_comparison(self, other: object) -> None:
        _note_flags([other], sys._getframe(2))
        if isinstance(other, str) and is_name(other) and places.is_program_code(sys._getframe(2)):
            seen.compared_with.add(str.__str__(other))

    def _note_a_look(self) -> None:
        if places.is_program_code(sys._getframe(2)):
            seen.inspected = True


class Argv(list[str]):
    """`sys.argv`, which notes that it is read, and marks a word that is taken without the rest."""

    def __getitem__(self, index: Any) -> Any:
        if index != 0:
            _note_a_reader()
        part = super().__getitem__(index)
        if not isinstance(index, slice):
            return _cut(part)
        return Argv(part if index.stop is None else map(_cut, part))

    def __setitem__(self, index: Any, value: Any) -> None:
        if index != 0:
            _note_a_reader()
        super().__setitem__(index, value)

    def __radd__(self, other: list[str]) -> list[str]:
        _note_a_reader()
        return [*other, *self]


def _noting_its_reader(method: Any) -> Any:
    is_a_search = method.__name__ in _SEARCHING.split()

    def noting(line: Argv, *arguments: Any) -> Any:
        _note_a_reader()
        if is_a_search and places.is_program_code(sys._getframe(1)):
            seen.searched_names.update(filter(is_name, arguments[:1]))
            _note_flags(arguments[:1], sys._getframe(1))
        return method(line, *arguments)

    return noting


_SEARCHING = "__contains__ count index remove"
_READING = "__add__ __eq__ __iter__ __len__ __ne__ __repr__ __reversed__ copy"
_CHANGING = "__delitem__ __iadd__ append clear extend insert pop reverse"
for _name in (*_SEARCHING.split(), *_READING.split(), *_CHANGING.split()):
    setattr(Argv, _name, _noting_its_reader(getattr(list, _name)))


def is_cut(words: Sequence[str]) -> bool:
    """Whether a parser is given only one word of the line."""
    if len(words) != 1:
        return False
    [word] = words
    return word != HELP or (isinstance(word, Word) and word.cut)


def is_left_over(words: Iterable[str]) -> bool:
    return any(isinstance(word, Word) and word.left_over for word in words)


def left_over(word: str) -> str:
    """The word as an early stage hands it on."""
    return word.marked(left_over=True) if isinstance(word, Word) else word


def _keys_in_reach(frame: FrameType) -> Iterator[object]:
    """The keys of the tables that a function holds or names, and of those that are written out in it."""
    names = frame.f_code.co_names
    values: list[Any] = [*frame.f_locals.values(), *(frame.f_globals.get(name) for name in names)]
    for owner in list(values):
        with contextlib.suppress(TypeError):
            attributes = {**vars(type(owner)), **vars(owner)}
            values += [attributes[name] for name in names if name in attributes]
    for value in values:
        if issubclass(type(value), (dict, set, frozenset)):
            yield from list(value)
    for constant in frame.f_code.co_consts:
        if isinstance(constant, (tuple, frozenset)):
            yield from constant
    if "globals" in names:
        yield from _functions_of(frame.f_globals)


def _functions_of(module: Mapping[str, Any]) -> list[str]:
    own = module.get("__name__")
    return [name for name, value in module.items() if callable(value) and getattr(value, "__module__", "") == own]


def _note_flags(texts: Iterable[object], frame: FrameType) -> None:
    if _is_own_code(frame):
        seen.searched_flags.update(text for text in texts if type(text) is str and _FLAG.fullmatch(text))


def _is_own_code(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] in places.own_packages


def is_name(word: Any) -> bool:
    return type(word) is str and _COMMAND_NAME.fullmatch(word) is not None and word != NO_COMMAND


def _cut(word: str) -> str:
    return word.marked(cut=True) if isinstance(word, Word) else word


def _note_a_reader() -> None:
    """Libraries often glance at the line while they are imported. Only the program's own code counts."""
    if _is_own_code(sys._getframe(2)):
        seen.read_argv = True
