"""Start the program with `--help` and stop it at its parser, before any action can run."""

from __future__ import annotations

import argparse
import functools
import optparse
import os
import sys
from collections.abc import Callable, Collection, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, NamedTuple

from . import guard, places, stages
from .describing import ProbeError
from .fence import Fence
from .lookahead import is_starting_up, parser_ahead

_FIX = (
    "Set `script = false` and point `target` at a function that returns the parser, "
    "or describe the CLI with `command` or `file`"
)


class Found(NamedTuple):
    framework: str
    parser: Any
    keywords: dict[str, Any]  # For click's root context.
    lenient: bool = False
    intermixed: bool = False
    commands: Collection[str] = ()  # Words that may lead to a parser of their own.
    sliced: bool = False  # It is given only the first word.
    earlier: Sequence[Any] = ()  # The argparse parsers whose flags the same line may hold.
    forwarded: bool = False  # It is given only what those left over.
    rereads: bool = False  # It is given the word of its own command too.


class NoParser(ProbeError):
    """The program went straight to its work."""


class _Stop(BaseException):
    """Not an Exception, so that the program's own handlers let it pass."""


class Interceptor:
    def __init__(self, run: Callable[[list[str]], object]) -> None:
        self._run = run
        self._active = False
        self._words: list[str] = []
        self._passed = 0  # How many of the words a dispatching parser has taken.
        self._stages: list[Any] = []  # The parsers that have been let through since.
        self._parsing = False
        self._stops_at_once = False
        self._last: Found | None = None
        self._asked_last = False  # Whether --help came as far as that parser.
        self._found: Found | None = None
        self._fence = Fence(self._give_up)
        self._hook_standard_library()
        sys.meta_path.insert(0, _ClickFinder(self._hook_click))

    def find(self, words: list[str]) -> Found:
        """The parser that the program reaches after these words."""
        status = self._search(words, lambda: self._run([*words, "--help"]))
        found = self._found or self._after_the_end(status if isinstance(status, (int, str)) else 0)
        if self._passed < len(words):
            raise NoParser(f"no parser took {words[self._passed]} for a command")
        trunk = next(filter(stages.subparsers_of, found.earlier), None)
        if trunk and found.framework == "argparse" and not stages.subparsers_of(found.parser):
            # The commands are an early stage's, and the last one only reads what they leave.
            others = [each for each in (*found.earlier, found.parser) if each is not trunk]
            return Found("argparse", trunk, {}, lenient=True, earlier=others)
        return found

    def reach(self, parse: Callable[[], object]) -> Any:
        """The argparse parser at which this call starts to parse, if any."""
        self._stops_at_once = True
        try:
            self._search([], parse)
        finally:
            self._stops_at_once = False
        return self._found.parser if self._found and self._found.framework == "argparse" else None

    def _search(self, words: list[str], run: Callable[[], object]) -> object:
        self._active, self._words, self._passed, self._last, self._found = True, words, 0, None, None
        self._stages = []
        guard.refused.clear()
        guard.arm(lambda _: is_starting_up(sys._getframe()))
        status: object = None
        try:
            status = run()
            self._accept(status)
        except SystemExit as stop:
            status = stop.code
        except BaseException:
            if self._found is None and not guard.refused:
                raise
        finally:
            self._fence.take_down()
            self._active = False
            guard.disarm()
            vars(sys).setdefault("stdout", sys.__stdout__)  # Some programs delete it on their way out.
        return status

    def _after_the_end(self, status: int | str) -> Found:
        """The last parser is the surface only if nothing suggests that it was a helper to something else."""
        if guard.refused:
            raise NoParser(f"it ignored --help, and was stopped when it tried to {guard.refused[0]}. {_FIX}")
        if status:
            raise ProbeError(f"it exited ({status}) before it reached a parser. {_FIX}")
        if self._last is None:
            raise NoParser(f"it exited (0) before it reached a parser of click, typer, argparse or optparse. {_FIX}")
        answers_itself = self._asked_last and "--help" in getattr(self._last.parser, "_option_string_actions", ())
        printed = b"" if answers_itself else _printed()
        if b"usage:" in printed.lower() or (printed and not self._asked_last):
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

    def _give_up(self) -> None:
        guard.refused.append("act")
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
        self._wrap(argparse.ArgumentParser, "error", self._on_error)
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

    def _meet(self, found: Found, words: Sequence[str]) -> Found:
        """Its words show how a parser follows those before it."""
        self._fence.take_down()
        forwarded = any(isinstance(word, stages.LeftOver) for word in words)
        earlier = [each for each in self._stages if each is not found.parser and (forwarded or found.lenient)]
        rereads = self._passed > 0 and self._words[self._passed - 1] in words
        self._asked_last = "--help" in words
        self._last = found._replace(earlier=earlier, forwarded=forwarded, rereads=rereads)
        return self._last

    def _on_click(self, _: Any, command: Any, info_name: Any, args: Any, parent: Any = None, **keywords: Any) -> None:
        self._stop(self._meet(Found("click", command, keywords), args))

    def _on_optparse(self, parse: Any, parser: Any, largs: Any, rargs: list[str], values: Any) -> Any:
        found = self._meet(Found("optparse", parser, {}), rargs)
        if "--help" in rargs:
            self._stop(found)
        guard.arm(_between_stages)
        return parse(parser, largs, rargs, values)

    def _on_help(self, format_help: Any, parser: Any, *arguments: Any) -> Any:
        if self._last:
            self._stop(self._last)
        return format_help(parser, *arguments)

    def _on_error(self, error: Any, parser: Any, message: str) -> Any:
        """A program that refuses the word that went round its parser has no later stage, and is not lenient."""
        if self._last and self._last.parser is parser and not self._parsing and "help" in str(message):
            self._stop(self._last._replace(lenient=False))
        return error(parser, message)

    def _on_argparse(self, parse: Any, parser: Any, args: Sequence[str] | None = None, namespace: Any = None) -> Any:
        if self._parsing:
            return parse(parser, args, namespace)
        if self._stops_at_once:
            self._stop(Found("argparse", parser, {}))
        words, caller = list(sys.argv[1:] if args is None else args), sys._getframe(2)
        awaited = [*self._words, "--help"][self._passed]
        lenient = "known" in parse.__name__ and not stages.is_inside_parse_args(parser, caller)
        staged, sliced = lenient and parser_ahead(caller), words == [awaited] and isinstance(words[0], stages.Cut)
        help_action = parser._option_string_actions.get("--help")
        hands_on = staged or (lenient and (not help_action or bool(stages.subparsers_of(parser))))
        commands = stages.handed_commands(parser, caller, staged=hands_on, sliced=sliced)
        helps = "--help" in words and isinstance(help_action, argparse._HelpAction)
        if awaited in commands and awaited in words:
            self._passed, self._last, self._stages = self._passed + 1, None, []
            guard.arm()
            self._fence.take_down()
            result = self._hand_on(parse, parser, words, namespace, helps=helps and not stages.takes_the_rest(parser))
            self._fence.put_up(caller, stages.carriers(parser, sliced=sliced))
            return result
        found = self._meet(
            Found("argparse", parser, {}, lenient, "intermixed" in parse.__name__, commands, sliced), words
        )
        if (helps and not staged) or ("--help" in words and (commands or not lenient)):
            stages.adopt_defaults(parser, namespace)
            self._stop(found)
        self._stages += [parser] * (lenient and "--help" in words)
        guard.arm(_between_stages)
        return self._hand_on(parse, parser, words, namespace, helps=helps)

    def _hand_on(self, parse: Any, parser: Any, words: list[str], namespace: Any, *, helps: bool) -> Any:
        """Where the parser would answer --help itself, the word goes round it to the next one."""
        if "known" not in parse.__name__:
            return self._let_through(parse, parser, words, namespace)
        asked = [word for word in words if word == "--help" and helps]
        values, rest = self._let_through(parse, parser, [word for word in words if word not in asked], namespace)
        return values, [stages.LeftOver(word) if word == "--help" else word for word in (*rest, *asked)]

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


def _printed() -> bytes:
    """The gate points standard output at a file that can be read back."""
    sys.stdout.flush()
    os.lseek(1, 0, os.SEEK_SET)
    printed = os.read(1, 65536)
    os.lseek(1, 0, os.SEEK_END)
    return printed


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
