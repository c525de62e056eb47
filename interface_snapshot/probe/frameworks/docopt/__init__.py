"""docopt and docopt-ng. The pattern that they make of the usage text is the declaration."""

from __future__ import annotations

import contextlib
import inspect
import sys
from collections.abc import Sequence
from dataclasses import replace
from types import ModuleType
from typing import Any, cast

from ...adapter import Adapter, Binding, Command, Hooks, Parser, Rejected
from ...runtime import places
from .forms import forms_of
from .tree import command_of


class _Call:
    """One call of `docopt`, which can be repeated with other words."""

    def __init__(self, module: Any, function: Any, arguments: dict[str, Any]) -> None:
        self.module = module
        self._function = function
        text_name = next(iter(arguments))  # "doc" or "docstring".
        self._arguments = {**arguments, text_name: arguments[text_name] or _callers_docstring()}
        self.text: str = self._arguments[text_name]
        self.options_first = bool(arguments.get("options_first"))
        self.answers_help = bool(arguments.get("help", arguments.get("default_help")))
        self.answers_version = bool(arguments.get("version"))

    def parse(self, words: Sequence[str]) -> Any:
        """docopt's result. It gets exact strings, since it takes the probe's marked words for lists of letters."""
        marked = {str.__str__(word): word for word in words}
        values = self._function(**{**self._arguments, "argv": [str.__str__(word) for word in words]})
        for name, value in values.items():
            if isinstance(value, str):
                values[name] = marked.get(value, value)
            elif isinstance(value, list):
                values[name] = [marked.get(word, word) for word in value]
        return values

    def reads_numbers(self) -> bool:
        """Whether `-5` is a word, and not an option."""
        try:
            self._function("Usage: probe <number>", ["-5"])
        except SystemExit:
            return False
        return True

    def pattern(self) -> Any:
        """The pattern as docopt matches it, with `[options]` filled in and the repeatable elements marked."""
        name = "parse_pattern" if hasattr(self.module, "parse_pattern") else "_parse_pattern"
        parse_pattern = getattr(self.module, name)
        patterns = []

        def keep(*arguments: Any) -> Any:
            patterns.append(parse_pattern(*arguments))
            return patterns[-1]

        setattr(self.module, name, keep)
        try:
            with contextlib.suppress(SystemExit):
                self.parse([])
        finally:
            setattr(self.module, name, parse_pattern)
        return patterns[0]


class DocoptAdapter(Adapter):
    modules = ("docopt",)

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        met: set[tuple[str, ...]] = set()

        def docopt(original: Any, *arguments: Any, **keywords: Any) -> Any:
            bound = inspect.signature(original).bind(*arguments, **keywords)
            bound.apply_defaults()
            call = _Call(module, original, dict(bound.arguments))
            argv = bound.arguments.get("argv")
            words = sys.argv[1:] if argv is None else argv
            if isinstance(words, str):
                words = words.split()
            line = (call.text, *map(str.__str__, words))
            if line in met:  # A program may read its global options ahead, and then the same line again.
                return call.parse(words)
            parser = _parser(call, words)
            goes_on = hooks.meet(parser)
            met.add(line)
            if not goes_on and not parser.dispatches:
                # The page would only repeat the pattern, and seem to give the root the flags of every subcommand.
                raise SystemExit(0)
            return call.parse(words)

        # A package that merely imports the function from its own copy of docopt has been hooked there.
        if hasattr(module, "DocoptLanguageError") and module.docopt.__module__ == module.__name__:
            hooks.wrap(module, "docopt", docopt)

    def describe(self, parser: Parser) -> Command:
        root: Command = parser.context
        return root

    def replay(self, parser: Parser, words: list[str]) -> Binding:
        call = parser.target
        try:
            values = call.parse(words)
        except call.module.DocoptLanguageError:  # docopt-ng's answer to an ambiguous abbreviation.
            raise Rejected from None
        binding = Binding([dict(values)])
        command = parser.context
        for word in words:
            if word in command.subcommands and values[word]:
                binding.commands.append(word)
                command = command.subcommands[word]
        return binding


def _parser(call: _Call, words: Sequence[str]) -> Parser:
    reads_numbers = call.reads_numbers()  # First, since docopt remembers the last usage text for its errors.
    root = command_of(
        forms_of(call.pattern()),
        call.text,
        options_first=call.options_first,
        answers_help=call.answers_help,
        answers_version=call.answers_version,
        reads_numbers=reads_numbers,
    )
    # `acme <command> [<args>...]` with `options_first` leaves the rest of the line to the command's own parser.
    takes_the_rest = any(_takes_the_rest(command) for command in (root, *root.subcommands.values()))
    dispatches = call.options_first and takes_the_rest
    if dispatches:
        root = _as_dispatcher(root, call.text)
    return Parser(
        call,
        words,
        context=root,
        answers_help=not dispatches,
        dispatches=dispatches,
        commands=list(root.subcommands) if dispatches and not _takes_the_rest(root) else (),
        has_subcommands=bool(root.subcommands),
    )


def _as_dispatcher(root: Command, text: str) -> Command:
    """The root with all the flags, which stand before the command's name. Its page may list the commands."""
    flags = {flag.dest: flag for flag in root.flags}
    subcommands = {}
    for name, command in cast("dict[str, Command]", root.subcommands).items():
        if _takes_the_rest(command):
            flags.update({flag.dest: replace(flag, required=False) for flag in command.flags if flag.dest not in flags})
            command = replace(command, flags=[], groups=[])
        subcommands[name] = command
    settings = {**root.settings, "finds_command_first": False}
    return replace(
        root, flags=list(flags.values()), subcommands=dict(subcommands), settings=settings, render_help=lambda: text
    )


def _takes_the_rest(command: Any) -> bool:
    return any(positional.arity == "*" for positional in command.positionals)


def _callers_docstring() -> str:
    """Where docopt-ng looks for the usage text when it is given none."""
    frames = filter(places.is_program_code, places.frames_of(sys._getframe()))
    return next(filter(None, (frame.f_globals.get("__doc__") for frame in frames)), "")
