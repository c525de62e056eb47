"""traitlets. An application has aliases, flags and subcommands, and takes `--Class.trait` for each of its settings."""

from __future__ import annotations

import functools
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any

from ...adapter import Adapter, Binding, Command, Flag, Hooks, Parser
from ...search.words import HELP
from .parameters import bound_values, describe_flags, dynamic_defaults

_VERSION_SPELLINGS = ("--version", "-V")
_SETTINGS = {
    "framework": "traitlets",
    "extra_args": True,
    "short_equals": True,
    "dash_values": False,
    "negative_numbers": "plain",
    "help": ["--help", "--help-all", "-h"],
}


class _Reached(BaseException):
    """Carries the application that is about to parse."""


class TraitletsAdapter(Adapter):
    modules = ("traitlets.config.application",)

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        def parse_command_line(original: Any, app: Any, argv: Sequence[str] | None = None) -> Any:
            hooks.meet(Parser(app, sys.argv[1:] if argv is None else argv, has_subcommands=bool(app.subcommands)))
            return original(app, argv)

        self._base: Any = module.Application
        if not hasattr(self._base, "_classes_with_config_traits"):
            raise AttributeError("Application has no _classes_with_config_traits, which came with version 5")
        hooks.wrap(module.Application, "parse_command_line", parse_command_line)
        hooks.track(sys.modules["traitlets.traitlets"].TraitType, "__init__")

    def owns(self, target: object) -> bool:
        """An application builds an argparse parser for each line, which knows nothing of the traits."""
        return type(target).__module__.startswith("traitlets.config.")

    def describe(self, parser: Parser) -> Command:
        return self._describe(parser.target)

    def replay(self, parser: Parser, words: list[str]) -> Binding:
        app = parser.target
        commands: list[str] = []
        while words and words[0] in app.subcommands:
            commands.append(words[0])
            app, words = self._subapplication(app, words[0]), words[1:]
        self._base.parse_command_line(app, words)
        levels: list[dict[str, object]] = [{} for _ in commands]
        return Binding([*levels, bound_values(app)], commands, list(app.extra_args))

    def _describe(self, app: Any) -> Command:
        flags = describe_flags(app)
        taken = {spelling for flag in flags for spelling in flag.spellings}
        if taken.isdisjoint(_VERSION_SPELLINGS):
            flags.append(Flag(spellings=_VERSION_SPELLINGS, arity=0))
        command = Command(
            flags=flags,
            # Only the first word can name a subcommand. Any other is left to the program.
            settings={**_SETTINGS, "finds_command_first": bool(app.subcommands)},
            runnable=True,
            help=app.description,
            render_help=app.print_help,
            ask=functools.partial(_ask, app, flags),
        )
        for name, (_, summary) in app.subcommands.items():
            command.subcommands[name] = functools.partial(self._subcommand, app, name, summary)
        return command

    def _subcommand(self, parent: Any, name: str, summary: str) -> Command:
        try:
            app = self._subapplication(parent, name)
        except ImportError:  # It fails for its users too, until they install more.
            load = functools.partial(self._subapplication, parent, name)
            return Command(unknown=["flags"], runnable=True, help=summary, render_help=load)
        command = self._describe(app)
        command.help = summary or command.help
        return command

    def _subapplication(self, parent: Any, name: str) -> Any:
        """A subcommand's application, at the moment when it would parse."""

        def stop(app: Any, argv: object = None) -> None:
            raise _Reached(app)

        parse, self._base.parse_command_line = self._base.parse_command_line, stop
        try:
            parent.initialize_subcommand(name, [HELP])
            app = parent.subapp
        except _Reached as reached:
            app = reached.args[0]
        finally:
            self._base.parse_command_line = parse
        type(app).clear_instance()  # Only one application may exist at a time.
        return app


def _ask(app: Any, flags: Sequence[Flag], words: list[str], dest: str) -> dict[str, object]:
    if any(word in _VERSION_SPELLINGS for word in words):
        raise SystemExit(0)
    return {} if words else dynamic_defaults(app, flags)
