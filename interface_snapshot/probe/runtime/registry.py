"""Load each adapter when the program imports its framework, and let it install its hooks.

The probe never imports a framework itself: the program may bring its own copy, or none. So an import hook waits. When
the program imports `app._vendor.click.core`, the name `click` in it loads the click adapter, and as soon as that module
has run, the adapter's `install` gets it, before the program can use it.
"""

from __future__ import annotations

import builtins
import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from ..adapter import Adapter, Hooks
from ..frameworks import REGISTRY
from . import places, releases
from .after_import import AfterImport
from .errors import OWN_ADAPTER, OwnAdapterError, require_lists

_PROBE = __name__.rsplit(".", 2)[0]  # A private name, since the program may be this very package.
_PUBLIC_NAME = "interface_snapshot.probe"


class Registry:
    """The loaded adapters. It is also the import hook that loads them."""

    def __init__(self, hooks_for: Callable[[Adapter], Hooks]) -> None:
        self.adapters: list[Adapter] = []
        self._hooks_for = hooks_for
        self._unloaded = dict(REGISTRY)
        self._packages = {package for packages in REGISTRY.values() for package in packages}
        self._waiting: list[ModuleType] = []  # The modules that are yet to be hooked.

    def watch_imports(self, own_adapter: str) -> None:
        """`own_adapter` is the source text of the project's own adapter, if it has one."""
        if own_adapter and not self._add(_run_own_adapter(own_adapter)):
            raise OwnAdapterError(
                "its `adapter` file defines no subclass of Adapter with `modules`. See docs/adapters.md"
            )
        for name, module in list(sys.modules.items()):
            if self._is_watched(name):
                self.imported(module)
        sys.meta_path.insert(0, AfterImport(self._is_watched, self.imported))

    def imported(self, module: ModuleType) -> None:
        """Hook a module that has just been executed."""
        self._waiting.append(module)
        if len(self._waiting) > 1:  # An adapter that is being loaded has imported it, and may be needed for it.
            return
        try:
            for waiting in self._waiting:
                self._hook(waiting)
        finally:
            self._waiting.clear()

    def _hook(self, module: ModuleType) -> None:
        name = module.__name__
        for adapter_name, packages in list(self._unloaded.items()):
            if not set(packages).isdisjoint(name.split(".")):
                del self._unloaded[adapter_name]
                self._add(importlib.import_module(f"{_PROBE}.frameworks.{adapter_name}"))
        for adapter in self.adapters:
            if any(f".{name}".endswith(f".{wanted}") for wanted in adapter.modules):
                self._install(adapter, module)

    def _is_watched(self, name: str) -> bool:
        return not name.startswith(f"{_PROBE}.") and not self._packages.isdisjoint(name.split("."))

    def _add(self, module: ModuleType) -> list[Adapter]:
        added = [kind() for kind in vars(module).values() if _is_adapter_of(module, kind)]
        for adapter in added:
            require_lists(adapter, "modules", "packages")
            roots = {name.partition(".")[0] for name in adapter.modules}
            self._packages |= roots
            places.add_framework(adapter.packages or roots - places.own_packages)
        self.adapters += added
        return added

    def _install(self, adapter: Adapter, module: ModuleType) -> None:
        source = type(adapter).__module__
        try:
            adapter.install(module, self._hooks_for(adapter))
        except Exception as error:
            # What looked like a vendored copy may be an unrelated module of the same name.
            if releases.is_built_in(source):
                if places.in_framework(module.__name__):
                    releases.note_unhooked(source, module.__name__, error)
            elif module.__name__ in adapter.modules or not isinstance(error, AttributeError):
                raise


def _is_adapter_of(module: ModuleType, kind: Any) -> bool:
    if not isinstance(kind, type) or not issubclass(kind, Adapter):
        return False
    return bool(kind.modules) and f"{kind.__module__}.".startswith(f"{module.__name__}.")


def _run_own_adapter(source: str) -> ModuleType:
    """The adapter imports the protocol by its public name, which the program's environment need not have."""

    def import_with_probe(name: str, *details: Any, **keywords: Any) -> ModuleType:
        if f"{name}.".startswith(f"{_PUBLIC_NAME}."):
            name = _PROBE + name[len(_PUBLIC_NAME) :]
        return builtins.__import__(name, *details, **keywords)

    module = sys.modules["_own_adapter"] = ModuleType("_own_adapter")
    vars(module)["__builtins__"] = {**vars(builtins), "__import__": import_with_probe}
    try:
        exec(compile(source.encode(), OWN_ADAPTER, "exec", dont_inherit=True), vars(module))
    except Exception as error:
        raise OwnAdapterError(f"its `adapter` file cannot be loaded: {type(error).__name__}: {error}") from error
    return module
