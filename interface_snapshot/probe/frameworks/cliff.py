"""cliff. One argparse parser takes the global flags from anywhere in the line, and each command has another."""

from __future__ import annotations

import argparse
import contextlib
import functools
import inspect
from collections.abc import Sequence
from types import ModuleType
from typing import Any

from ..adapter import Adapter, Binding, Command, Flag, Hooks, Parser, Rejected
from ..runtime import gaps
from .argparse.replay import bind
from .argparse.tree import describe_parser
from .internals import override

# The root takes out the flags that it knows, and leaves the other words in their order.
_ROOT_SETTINGS = {
    "framework": "cliff",
    "interspersed": True,
    "unknown_options": True,
    "command_matching": ["prefix"],
    "short_equals": True,
    "dash_values": False,
    "negative_numbers": "plain",
    "adds_to_default": True,
    "requires_exact_flag": True,
}


class _Initialized(BaseException):
    """The application has come to where it would print its help."""


class CliffAdapter(Adapter):
    modules = ("cliff.app",)

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        def run(original: Any, app: Any, argv: Sequence[str]) -> Any:
            hooks.meet(Parser(app, argv, has_subcommands=True))
            return original(app, argv)

        hooks.wrap(module.App, "run", run)

    def describe(self, parser: Parser) -> Command:
        app = parser.target
        has_started = _initialize(app)
        root = describe_parser(app.parser)
        if not has_started:  # It may need credentials, and have more commands than its help lists without them.
            root.unknown = ["hidden"]
            gaps.note("The application failed to initialize, so any command that it adds then was not seen.")
        chosen = {name: root.settings[name] for name in ("abbreviations", "help")}
        root.settings = {**_ROOT_SETTINGS, **chosen}
        root.runnable = True  # Without a command, it starts an interactive shell.
        manager = app.command_manager
        names = [name for name, _ in manager]
        legacy = manager._legacy if hasattr(manager, "add_legacy_command") else {}
        former_names = [old for old, new in legacy.items() if new in names]
        for name in (*names, *former_names):
            describe = functools.partial(_describe_command, app, name, root.flags, hidden=name in former_names)
            root.subcommands[tuple(name.split())] = describe
        return root

    def replay(self, parser: Parser, words: list[str]) -> Binding | None:
        app = parser.target
        _initialize(app)
        root = bind(app.parser, words, parser.armed, lenient=True)
        if root is None:
            return None
        values = [{dest: value for dest, value in root.values[0].items() if value is not app}]
        if not root.extras:
            return Binding([*values])
        try:
            factory, name, rest = app.command_manager.find_command(root.extras)
        except ValueError:
            raise Rejected from None
        own = bind(_parser_of(app, factory, name), rest, parser.armed)
        return own and Binding([*values, *own.values], [*name.split(), *own.commands])


def _initialize(app: Any) -> bool:
    """Take the application as far as `--help` does, since it may load commands on the way. False if it fails."""

    def stop() -> None:
        raise _Initialized

    app.options = argparse.Namespace(**{action.dest: action.default for action in reversed(app.parser._actions)})
    with contextlib.suppress(SystemExit):  # A global flag may be required.
        app.options = app.parser.parse_known_args([])[0]
    app.options.deferred_help = True
    override(app, "print_help_if_requested", stop)
    try:
        with contextlib.suppress(_Initialized):
            app.configure_logging()
            app.initialize_app([])
    except (Exception, SystemExit):
        return False
    return True


def _parser_of(app: Any, factory: Any, name: str) -> Any:
    takes_name = "cmd_name" in inspect.getfullargspec(factory.__init__).args
    command = factory(app, app.options, cmd_name=name) if takes_name else factory(app, app.options)
    return command.get_parser(f"{app.NAME} {name}")


def _describe_command(app: Any, name: str, global_flags: Sequence[Flag], *, hidden: bool) -> Command:
    def load() -> tuple[Any, Any]:
        factory = app.command_manager.find_command(name.split())[0]
        return factory, _parser_of(app, factory, name)

    try:
        factory, parser = load()
    except Exception:  # It fails for its users too.
        return Command(unknown=["flags"], runnable=True, render_help=load)
    command = describe_parser(parser)
    command.deprecated = getattr(factory, "deprecated", False) is True
    command.hidden = hidden or command.deprecated
    _drop_shadowed_spellings(command, global_flags)
    return command


def _drop_shadowed_spellings(command: Command, global_flags: Sequence[Flag]) -> None:
    """A spelling that a global flag has never reaches the command."""
    taken = {spelling for flag in global_flags for spelling in flag.spellings}
    for flag in command.flags:
        flag.spellings = [spelling for spelling in flag.spellings if spelling not in taken]
    lost = [flag for flag in command.flags if not flag.spellings and not flag.negations]
    command.flags = [flag for flag in command.flags if flag not in lost]
    for group in command.groups:
        group.members = [member for member in group.members if member not in lost]
