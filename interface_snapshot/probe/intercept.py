"""Start the program with `--help` and stop it at its parser, before any action can run."""

from __future__ import annotations

import argparse
import functools
import optparse
import os
import sys
from collections.abc import Callable, Collection, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import FrameType, ModuleType
from typing import Any, NamedTuple

from . import guard, places
from .describing import ProbeError
from .lookahead import is_starting_up, parser_ahead

_FIX = "Point `target` at a function that returns the parser, or describe the CLI with `command` or `file`"


class Found(NamedTuple):
    framework: str
    parser: Any
    keywords: dict[str, Any]  # For click's root context.
    lenient: bool = False
    intermixed: bool = False
    stubs: Collection[str] = ()  # Subcommands that leave their words to a parser of their own.


class NoParser(ProbeError):
    """The program went straight to its work."""


class _Stop(BaseException):
    """Not an Exception, so that the program's own handlers let it pass."""


def dispatcher(parser: Any) -> Collection[str]:
    """The choices of a positional that only a REMAINDER follows: a hand-made subcommand."""
    positionals = parser._get_positional_actions()
    if len(positionals) == 2 and positionals[0].nargs is None and positionals[1].nargs == argparse.REMAINDER:
        return [choice for choice in positionals[0].choices or () if isinstance(choice, str)]
    return ()


class Interceptor:
    def __init__(self, run: Callable[[list[str]], object]) -> None:
        self._run = run
        self._active = False
        self._words: list[str] = []
        self._passed = 0  # How many of the words a dispatching parser has taken.
        self._parsing = False
        self._last: Found | None = None
        self._found: Found | None = None
        self._hook_standard_library()
        sys.meta_path.insert(0, _ClickFinder(self._hook_click))

    def find(self, words: list[str]) -> Found:
        """The parser that the program reaches after these words."""
        self._active, self._words, self._passed, self._last, self._found = True, words, 0, None, None
        guard.refused.clear()
        guard.arm(lambda _: is_starting_up(sys._getframe()))
        status: object = None
        try:
            status = self._run([*words, "--help"])
            self._accept(status)
        except SystemExit as stop:
            status = stop.code
        except BaseException:
            if self._found is None and not guard.refused:
                raise
        finally:
            self._active = False
            guard.disarm()
        return self._found or self._after_the_end(status if isinstance(status, (int, str)) else 0)

    def _after_the_end(self, status: int | str) -> Found:
        """The last parser is the surface only if nothing suggests that it was a helper to something else."""
        if guard.refused:
            raise NoParser(f"it ignored --help, and was stopped when it tried to {guard.refused[0]}. {_FIX}")
        if status:
            raise ProbeError(f"it exited ({status}) before it reached a parser. {_FIX}")
        if self._last is None:
            raise NoParser(f"it exited (0) before it reached a parser of click, typer, argparse or optparse. {_FIX}")
        if _printed_usage():
            raise ProbeError(f"it answers --help by other means than the {self._last.framework} parser it uses. {_FIX}")
        return self._last

    def _accept(self, returned: object) -> None:
        if isinstance(returned, argparse.ArgumentParser):
            self._stop(Found("argparse", returned, {}))
        if isinstance(returned, optparse.OptionParser):
            self._stop(Found("optparse", returned, {}))
        if callable(returned) and (hasattr(returned, "make_context") or hasattr(returned, "registered_commands")):
            returned()

    def _stop(self, found: Found) -> None:
        self._found = self._found or found
        guard.arm()  # In case the program catches even this, and carries on.
        raise _Stop

    def _wrap(self, owner: type, method: str, before: Callable[..., Any]) -> None:
        """While a search is on, `before` gets each call together with the real method."""
        original = getattr(owner, method)

        @functools.wraps(original)
        def wrapper(*arguments: Any, **keywords: Any) -> Any:
            return before(original, *arguments, **keywords) if self._active else original(*arguments, **keywords)

        setattr(owner, method, wrapper)

    def _hook_standard_library(self) -> None:
        for method in ("parse_args", "parse_known_args", "parse_intermixed_args", "parse_known_intermixed_args"):
            self._wrap(argparse.ArgumentParser, method, self._on_argparse)
        self._wrap(optparse.OptionParser, "_process_args", self._on_optparse)
        for owner in (argparse.ArgumentParser, optparse.OptionParser):
            self._wrap(owner, "format_help", self._on_help)
            places.track(owner, "__init__")
        places.track(argparse._ActionsContainer, "_add_action", argument=1)
        places.track(optparse.Option, "__init__")

    def _hook_click(self, core: ModuleType) -> None:
        owner = next(base for base in core.Command.__mro__ if "make_context" in vars(base))
        self._wrap(owner, "make_context", self._on_click)
        places.track(core.Command, "__init__")
        places.track(core.Parameter, "__init__")

    def _on_click(self, _: Any, command: Any, info_name: Any, args: Any, parent: Any = None, **keywords: Any) -> None:
        self._stop(Found("click", command, keywords))

    def _on_optparse(self, parse: Any, parser: Any, largs: Any, rargs: list[str], values: Any) -> Any:
        self._last = Found("optparse", parser, {})
        if "--help" in rargs:
            self._stop(self._last)
        guard.arm(_between_stages)
        return parse(parser, largs, rargs, values)

    def _on_help(self, format_help: Any, parser: Any, *arguments: Any) -> Any:
        if self._last:
            self._stop(self._last)
        return format_help(parser, *arguments)

    def _on_argparse(self, parse: Any, parser: Any, args: Sequence[str] | None = None, namespace: Any = None) -> Any:
        if self._parsing:
            return parse(parser, args, namespace)
        words = list(sys.argv[1:] if args is None else args)
        lenient = "known" in parse.__name__ and not _is_inside_parse_args(parser, sys._getframe(2))
        staged = lenient and parser_ahead(sys._getframe(2))
        found = Found("argparse", parser, {}, lenient, "intermixed" in parse.__name__, _stubs(parser) if staged else ())
        if self._passed < len(self._words) and self._words[self._passed] in (*dispatcher(parser), *found.stubs):
            self._passed, self._last = self._passed + 1, None
            guard.arm()
            return self._let_through(parse, parser, words, namespace)
        self._last = found
        helps = "--help" in words and isinstance(parser._option_string_actions.get("--help"), argparse._HelpAction)
        if (helps and not staged) or ("--help" in words and (found.stubs or not lenient)):
            self._stop(found)
        guard.arm(_between_stages)
        if not helps:
            return self._let_through(parse, parser, words, namespace)
        # An early stage would answer --help itself, so the word goes round it to the next one.
        values, rest = self._let_through(parse, parser, [word for word in words if word != "--help"], namespace)
        return values, [*rest, "--help"]

    def _let_through(self, parse: Any, parser: Any, words: list[str], namespace: Any) -> Any:
        demands = [each for each in (*parser._actions, *parser._mutually_exclusive_groups) if each.required]
        self._parsing = True
        try:
            for demand in demands:
                demand.required = False
            return parse(parser, words, namespace)
        finally:
            self._parsing = False
            for demand in demands:
                demand.required = True


def _between_stages(program: str) -> bool:
    """A program may ask an interpreter about itself before it builds its next parser."""
    return program.startswith("python") and parser_ahead(sys._getframe())


def _is_inside_parse_args(parser: Any, frame: FrameType | None) -> bool:
    """A subclass's `parse_args` refuses unknown words itself."""
    while frame is not None and frame.f_locals.get("self") is parser:
        if frame.f_code.co_name == "parse_args":
            return True
        frame = frame.f_back
    return False


def _stubs(parser: Any) -> list[str]:
    groups = (action.choices for action in parser._actions if isinstance(action, argparse._SubParsersAction))
    return [name for choices in groups for name, child in choices.items() if not child._actions]


def _printed_usage() -> bool:
    """The gate points standard output at a file that can be read back."""
    sys.stdout.flush()
    os.lseek(1, 0, os.SEEK_SET)
    printed = os.read(1, 65536)
    os.lseek(1, 0, os.SEEK_END)
    return b"usage:" in printed.lower()


class _ClickFinder:
    """Hooks each copy of click as it is imported. The probe never imports one itself."""

    def __init__(self, hook: Callable[[ModuleType], None]) -> None:
        self._hook = hook

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.endswith("click.core") else None
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_and_hook(module: ModuleType) -> None:
                execute(module)
                if hasattr(module, "Command") and hasattr(module, "Parameter"):
                    self._hook(module)

            spec.loader.exec_module = execute_and_hook  # type: ignore[method-assign]
        return spec
