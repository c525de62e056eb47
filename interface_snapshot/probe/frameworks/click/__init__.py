"""click and typer, with their extensions. Everything is duck-typed, since click may be vendored or absent.

Every line goes through `make_context`, so the first call of that gives the root command. To describe a command,
tree.py builds its context without parsing, and parameters.py reads the option parser that the command then makes:

    @click.option("--log", is_flag=False, flag_value="info")
    the parser's table has {"--log": entry}, and the entry takes a value that may be left out
    Flag(spellings=["--log"], arity="?", const="info")

Subcommands are found as users reach them, by `list_commands` and `resolve_command`, so lazy groups work too.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from ...adapter import Adapter, Binding, Command, Hooks, Parser
from .replay import bind
from .tree import describe_root
from .types import is_group


class ClickAdapter(Adapter):
    modules = ("click.core", "_click.core", "asyncclick.core")
    packages = ("click", "_click", "asyncclick", "typer", "rich_click", "cloup", "click_option_group")

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        def make_context(
            original: Any, command: Any, info_name: Any, args: Any, parent: Any = None, **extra: Any
        ) -> Any:
            hooks.stop(Parser(command, args, extra, has_subcommands=is_group(command)))
            return original(command, info_name, args, parent, **extra)

        owner = next(base for base in module.Command.__mro__ if "make_context" in vars(base))
        hooks.track(module.Parameter, "__init__")
        hooks.track(module.Command, "__init__")
        hooks.wrap(owner, "make_context", make_context)

    def start(self, target: object) -> None:
        if callable(target) and (hasattr(target, "make_context") or hasattr(target, "registered_commands")):
            target()

    def describe(self, parser: Parser) -> Command:
        return describe_root(parser.target, parser.context, parser.wants)

    def replay(self, parser: Parser, words: list[str]) -> Binding:
        return bind(parser.target, words, parser.context, parser.armed)
