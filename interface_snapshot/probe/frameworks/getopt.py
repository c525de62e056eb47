"""getopt. It declares only spellings and which of them take a value; the program does the rest by hand."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NamedTuple

from ..adapter import Adapter, Binding, Command, Flag, Hooks, Parser, Rejected

_HAS_OPTIONAL_VALUES = sys.version_info >= (3, 14)


class _Call(NamedTuple):
    """One call of `getopt` or `gnu_getopt`, without its words."""

    function: Callable[..., Any]
    error: type[Exception]
    shorts: str
    longs: Sequence[str]

    @property
    def interspersed(self) -> bool:
        return self.function.__name__ == "gnu_getopt" and not self.shorts.startswith("+")


class GetoptAdapter(Adapter):
    modules = ("getopt",)

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        def parse(original: Any, args: Sequence[str], shortopts: str, longopts: Any = ()) -> Any:
            longs = [longopts] if isinstance(longopts, str) else list(longopts)
            call = _Call(original, module.GetoptError, shortopts, longs)
            hooks.meet(Parser(call, args, dispatches=not call.interspersed, answers_help=call.interspersed))
            return original(args, shortopts, longs)

        hooks.wrap(module, "getopt", parse)
        hooks.wrap(module, "gnu_getopt", parse)

    def describe(self, parser: Parser) -> Command:
        arities = _arities(parser.target)
        helps = ["--help"] if arities.get("--help") == 0 else []
        # Which short flag goes with which long one is decided in the program's own code, so each stands alone.
        flags = [
            Flag(spellings=[spelling], arity=arity, dest=spelling, const=True if arity == 0 else "")
            for spelling, arity in arities.items()
            if spelling not in helps
        ]
        return Command(
            flags=flags,
            settings={
                "framework": "getopt",
                "interspersed": parser.target.interspersed,
                "abbreviations": True,
                "extra_args": True,
                "optional_values_attached": True,
                "help": helps,
            },
            unknown=["defaults", "required", "types", "values"],
        )

    def replay(self, parser: Parser, words: list[str]) -> Binding:
        call = parser.target
        try:
            given, extras = call.function(words, call.shorts, call.longs)
        except call.error:
            raise Rejected from None
        arities = _arities(call)
        values = {spelling: True if arities.get(spelling) == 0 else value for spelling, value in given}
        return Binding([values], extras=extras)


def _arities(call: _Call) -> dict[str, int | str]:
    """How many values each spelling takes. Of two declarations, getopt heeds the first."""
    arities: dict[str, int | str] = {}
    for letter, colons in re.findall(r"([^:])(:*)", call.shorts.lstrip("+-")):
        is_optional = _HAS_OPTIONAL_VALUES and colons == "::"
        arities.setdefault(f"-{letter}", "?" if is_optional else len(colons[:1]))
    for declared in call.longs:
        name, equals, mark = declared.partition("=")
        is_optional = _HAS_OPTIONAL_VALUES and mark == "?"
        if name and (is_optional or not mark):
            arities.setdefault(f"--{name}", "?" if is_optional else len(equals))
    return arities
