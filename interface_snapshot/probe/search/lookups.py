"""See which commands a program finds among an object's attributes or a package's modules.

Such a program builds a name from the word, so the word itself is never asked. In the one run that gives it
`no-such-command`, its own modules therefore get a `getattr` and a `hasattr` that watch for that word:

    getattr(self, "do_no_such_command")    the object's `do_pull` and `do_dry_run` suggest `pull` and `dry-run`
    import shop.commands.no_such_command   the other modules of `shop.commands` are suggested

Libraries keep the real builtins.
"""

from __future__ import annotations

import builtins
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ..runtime import places
from . import words


class _BuiltName(NamedTuple):
    prefix: str
    separator: str  # What stands for the word's dashes.
    suffix: str


def watch() -> None:
    for name in list(sys.modules):
        _give_watchers_to(name)
    sys.addaudithook(_before_a_module_runs)
    sys.meta_path.insert(0, _ImportWatcher())


def _before_a_module_runs(event: str, _: object) -> None:
    if event == "exec":
        _give_watchers_to(next(reversed(sys.modules)))  # It has just been put there.
        _give_watchers_to("__main__")


def _give_watchers_to(module: str) -> None:
    if module.partition(".")[0] in places.own_packages:
        variables = getattr(sys.modules.get(module), "__dict__", {})
        variables.setdefault("getattr", _watching(builtins.getattr))
        variables.setdefault("hasattr", _watching(builtins.hasattr))


def _watching(look_up: Callable[..., Any]) -> Callable[..., Any]:
    def watching(owner: object, name: str, *default: object) -> Any:
        if built := _split(name):
            _suggest(built, dir(owner))
        return look_up(owner, name, *default)

    return watching


class _ImportWatcher:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        built = _split(name.rpartition(".")[2])
        if path and built:
            import pkgutil

            _suggest(built, [module.name for module in pkgutil.iter_modules(path)])


def _split(name: object) -> _BuiltName | None:
    """None unless the name was built from the word."""
    if not isinstance(name, str):
        return None
    for separator in "-_":
        prefix, word, suffix = str.partition(name, words.NO_COMMAND.replace("-", separator))
        if word:
            return _BuiltName(prefix, separator, suffix)
    return None


def _suggest(built: _BuiltName, names: Iterable[str]) -> None:
    """Note the word from which each of these names would be built in the same way."""
    for name in names:
        if name.startswith(built.prefix) and name.endswith(built.suffix):
            word = name.removeprefix(built.prefix).removesuffix(built.suffix)
            if words.is_name(word):
                words.seen.table_keys.add(word.replace(built.separator, "-"))
