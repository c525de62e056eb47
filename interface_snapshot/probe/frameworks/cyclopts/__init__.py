"""cyclopts 3 and later. A command is a function, whose parameters are flags, positionals or both."""

from __future__ import annotations

import importlib
import inspect
import shlex
import sys
from types import ModuleType
from typing import Any

from ...adapter import Adapter, Binding, Command, Hooks, Parser, Rejected
from .parameters import leaves
from .tree import Route, describe_app, forwards_words


class CycloptsAdapter(Adapter):
    modules = ("cyclopts.core",)

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        def parse(original: Any, app: Any, tokens: Any = None, **keywords: Any) -> Any:
            given = sys.argv[1:] if tokens is None else tokens
            words = shlex.split(given) if isinstance(given, str) else list(given)
            hooks.meet(Parser(app, words, context=original.__name__ == "parse_known_args", has_subcommands=True))
            return original(app, words, **keywords)

        if not hasattr(module.App, "assemble_argument_collection"):
            raise AttributeError("App has no assemble_argument_collection, which came with version 3")
        hooks.wrap(module.App, "parse_args", parse)
        hooks.wrap(module.App, "parse_known_args", parse)

    def describe(self, parser: Parser) -> Command:
        return describe_app(Route((parser.target,), ()), lenient=bool(parser.context))

    def replay(self, parser: Parser, words: list[str]) -> Binding:
        app = parser.target
        binding = Binding()
        while True:
            names, apps, _ = _parse_commands(app, words)
            function, bound, binding.extras = _parse(app, words, lenient=bool(parser.context))
            app = apps[-1]
            if function is not app.default_command or any(name.startswith("-") for name in names):
                raise SystemExit(0)  # It prints the help or the version.
            bound.apply_defaults()
            arguments = Route(apps, names).arguments()
            binding.commands += names
            binding.values.append({leaf.dest: leaf.value_in(bound.arguments) for leaf in leaves(arguments)})
            if not forwards_words(app):
                return binding
            app, words = app._meta_parent, _variadic_words(bound)


def _parse_commands(app: Any, words: list[str]) -> Any:
    if "include_parent_meta" in inspect.signature(app.parse_commands).parameters:
        return app.parse_commands(list(words), include_parent_meta=False)
    return app.parse_commands(list(words))  # Early in version 3, it never includes them.


def _parse(app: Any, words: list[str], *, lenient: bool) -> tuple[Any, inspect.BoundArguments, list[str]]:
    """The function that the words select, its arguments, and the words that are left."""
    try:
        function, bound, unused, *_ = app.parse_known_args(list(words))
    except importlib.import_module("cyclopts").CycloptsError:
        raise Rejected from None
    if unused and not lenient:
        raise Rejected
    return function, bound, unused


def _variadic_words(bound: inspect.BoundArguments) -> list[str]:
    parameters = bound.signature.parameters.values()
    name = next(parameter.name for parameter in parameters if parameter.kind is parameter.VAR_POSITIONAL)
    return list(bound.arguments[name])
