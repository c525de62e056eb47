"""An import hook that hands some modules to a function, as soon as each has been executed."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType


class AfterImport:
    """Put it first in `sys.meta_path`. The other finders still find and load each module."""

    def __init__(self, is_wanted: Callable[[str], bool], act: Callable[[ModuleType], None]) -> None:
        self._is_wanted = is_wanted
        self._act = act
        self._finding: set[str] = set()

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not self._is_wanted(name) or name in self._finding:
            return None
        self._finding.add(name)
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        finally:
            self._finding.discard(name)
        if spec is None or spec.loader is None or not hasattr(spec.loader, "exec_module"):
            return spec
        execute = spec.loader.exec_module

        def execute_and_act(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == name:  # One loader may serve many modules.
                self._act(module)

        spec.loader.exec_module = execute_and_act  # type: ignore[method-assign]
        return spec
