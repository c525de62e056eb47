"""The words that the probe puts on a command line. They note what the program does with them.

A program that dispatches by hand compares its first argument with the names of its commands, or looks it up in a table,
an object or a package. That shows which words are worth trying.
"""

from __future__ import annotations

import builtins
import contextlib
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import FrameType
from typing import Any

from ..runtime import places

HELP = "--help"
NO_COMMAND = "no-such-command"
STAND_IN = "stand-in-for-a-command"

_COMMAND_NAME = re.compile(r"[^\W_][\w.:-]{0,60}")
_FLAG = re.compile(r"--?[^\W_][\w.-]{0,60}")


class Observations:
    """What the program has done with its command line so far."""

    def __init__(self) -> None:
        self.read_argv = False
        self.looked = False  # It looked a watched word up, or at its letters.
        self.compared: set[str] = set()  # The names that it compared one with.
        self.sought: set[str] = set()  # The names that it looked for anywhere in the line.
        self.flags: set[str] = set()  # The flags that its own package looked for, in any of these ways.
        self.nearby: set[str] = set()  # The keys of the tables in which it may have looked one up.

    @property
    def examined(self) -> bool:
        """Whether it treated a watched word as it would a command's name. Any program may look for `help`."""
        return self.looked or bool(self.compared - {"help"})


seen = Observations()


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

    notes = seen

    def __eq__(self, other: object) -> bool:
        self._note_a_comparison(other)
        return str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        self._note_a_comparison(other)
        return str.__ne__(self, other)

    def __hash__(self) -> int:
        frame = sys._getframe(1)
        if places.is_program_code(frame):
            self.notes.looked = True
            keys = list(_keys_in_reach(frame))
            self.notes.nearby.update(str(key) for key in keys if _is_name(key))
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
        if isinstance(other, str) and _is_name(other) and places.is_program_code(sys._getframe(2)):
            self.notes.compared.add(str.__str__(other))

    def _note_a_look(self) -> None:
        if places.is_program_code(sys._getframe(2)):
            self.notes.looked = True


class StandIn(WatchedWord):
    """Holds the place of a command's name until a parser comes to read it."""

    notes = Observations()

    def _note_a_comparison(self, other: object) -> None:
        """Whoever makes it, since `name in sys.argv` compares from within `Argv`."""
        caller = sys._getframe(2)
        if isinstance(other, str) and (caller.f_globals is globals() or places.is_program_code(caller)):
            self.notes.compared.add(str.__str__(other))

    @classmethod
    def may_matter(cls, name: str) -> bool:
        """Whether the program might have gone another way if it had had that name in its place."""
        return cls.notes.looked or name in cls.notes.compared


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
            seen.sought.update(filter(_is_name, arguments[:1]))
            _note_flags(arguments[:1], sys._getframe(1))
        return method(line, *arguments)

    return noting


_SEARCHING = "__contains__ count index remove"
_READING = "__add__ __eq__ __iter__ __len__ __ne__ __repr__ __reversed__ copy"
_CHANGING = "__delitem__ __iadd__ append clear extend insert pop reverse"
for _name in (*_SEARCHING.split(), *_READING.split(), *_CHANGING.split()):
    setattr(Argv, _name, _noting_its_reader(getattr(list, _name)))

_waiting_for_a_read: list[Callable[[], None]] = []


def before_the_first_read(action: Callable[[], None]) -> None:
    """Do this just before anybody next uses more of `sys.argv` than the program's name."""
    _waiting_for_a_read.append(action)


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


def watch_lookups() -> None:
    """Note the names beside which `NO_COMMAND` is looked for, among an object's attributes or a package's modules."""
    for name in ("getattr", "hasattr"):
        setattr(builtins, name, _watching_attributes(getattr(builtins, name)))
    sys.meta_path.insert(0, _ModuleWatcher())


def _watching_attributes(look_up: Any) -> Any:
    def watching(owner: object, name: str, *default: object) -> Any:
        if isinstance(name, str) and "such" in name:
            _note_siblings(name, dir(owner))
        return look_up(owner, name, *default)

    return watching


class _ModuleWatcher:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        if path and "such" in name:
            import pkgutil

            _note_siblings(name.rpartition(".")[2], [module.name for module in pkgutil.iter_modules(path)])


def _note_siblings(wanted: str, names: Iterable[str]) -> None:
    """With `do_no_such_command` wanted, `do_dry_run` stands for the word `dry-run`."""
    for separator in "-_":
        prefix, found, suffix = str.partition(wanted, NO_COMMAND.replace("-", separator))
        for name in names if found else ():
            if name.startswith(prefix) and name.endswith(suffix):
                word = name[len(prefix) : len(name) - len(suffix)]
                if _is_name(word):
                    seen.nearby.add(word.replace(separator, "-"))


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
        seen.flags.update(text for text in texts if type(text) is str and _FLAG.fullmatch(text))


def _is_own_code(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] in places.own_packages


def _is_name(word: Any) -> bool:
    return type(word) is str and _COMMAND_NAME.fullmatch(word) is not None and word != NO_COMMAND


def _cut(word: str) -> str:
    return word.marked(cut=True) if isinstance(word, Word) else word


def _note_a_reader() -> None:
    """Libraries often glance at the line while they are imported. Only the program's own code counts."""
    if _waiting_for_a_read:
        _waiting_for_a_read.pop()()
    if _is_own_code(sys._getframe(2)):
        seen.read_argv = True
