"""What a program looked at while it was imported. A fork is only good for a line that changes none of that."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any


class ImportReads:
    def __init__(self, folder: str) -> None:
        self.line = False  # It read more of `sys.argv` than the program's name.
        self._folder = folder
        self._variables: set[str] = set()
        self._all_variables = False
        self._working_folder = False
        self._paths: set[str] = set()  # Those in the folder that it opened, listed or looked for.
        self._watching = False

    def depend_on(self, variables: Iterable[str], *, has_moved: bool) -> bool:
        """Whether the import might go another way with these variables, and with what the folder holds now."""
        if any(self._all_variables or name in self._variables for name in variables):
            return True
        if has_moved and (self._working_folder or self._paths):
            return True
        return any(map(_holds_something, self._paths))

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        variables = type(os.environ)
        sys.argv = _watched_list(sys.argv, self._note_the_line)
        sys.addaudithook(self._audit)
        with contextlib.ExitStack() as hooks:
            hooks.enter_context(_noting(variables, "__getitem__", lambda _, name: self._variables.add(name)))
            hooks.enter_context(_noting(variables, "__iter__", lambda _: setattr(self, "_all_variables", True)))
            hooks.enter_context(_noting(os, "getcwd", lambda: setattr(self, "_working_folder", True)))
            hooks.enter_context(_noting(os, "stat", self._note_path))
            self._watching = True
            yield
            self._watching = False

    def _note_the_line(self) -> None:
        self.line = self.line or self._watching

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._watching and event in ("open", "os.listdir", "os.scandir"):
            self._note_path(arguments[0] or ".")

    def _note_path(self, path: Any = 0, *_: object) -> None:
        if self._watching and not isinstance(path, int):
            whole = os.path.join(self._folder, "work", os.fsdecode(path))
            if whole.startswith(self._folder):
                self._paths.add(whole)


def _holds_something(path: str) -> bool:
    return bool(os.listdir(path)) if os.path.isdir(path) else os.path.lexists(path)


@contextlib.contextmanager
def _noting(owner: object, name: str, note: Callable[..., object]) -> Iterator[None]:
    original = getattr(owner, name)

    def noted(*arguments: Any, **keywords: Any) -> Any:
        note(*arguments)
        return original(*arguments, **keywords)

    # A built-in function does not become a method in a class that keeps it, so neither may what stands for it.
    setattr(owner, name, noted if isinstance(owner, type) else _Function(noted))
    try:
        yield
    finally:
        setattr(owner, name, original)


class _Function:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._function(*arguments, **keywords)


def _watched_list(words: list[str], note: Callable[[], None]) -> list[str]:
    def watched(name: str) -> Callable[..., Any]:
        def method(self: list[str], *arguments: Any) -> Any:
            if (name, arguments) != ("__getitem__", (0,)):
                note()
            return getattr(list, name)(self, *arguments)

        return method

    reading = ("__getitem__", "__iter__", "__len__", "__contains__", "__add__", "copy", "count", "index", "pop")
    watched_words: list[str] = type("list", (list,), {name: watched(name) for name in reading})(words)
    return watched_words
