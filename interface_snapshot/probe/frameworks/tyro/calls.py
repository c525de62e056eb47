"""Repeat the program's call of `tyro.cli`, but only as far as its specification or its parsed words.

tyro has no parser object to keep: one function builds a specification, parses by it and calls the program. So the call
is made again, with the next step replaced by one that raises what it was given. For `parse(["--count", "2"])`, that
step is the one which would call the program, and it gets the specification and {"count": ["2"]}.
"""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..internals import either


class _Reached(BaseException):
    """Carries what tyro had made by the point at which it was stopped."""


def is_version_1() -> bool:
    return hasattr(importlib.import_module("tyro.conf"), "CascadeSubcommandArgs")


class Call(NamedTuple):
    """One call of tyro's `_cli_impl`, which all of its front ends go through."""

    function: Any
    subject: Any  # The function or type that the line is for.
    keywords: Mapping[str, Any]

    @property
    def is_lenient(self) -> bool:
        return bool(self.keywords.get("return_unknown_args"))

    @property
    def adds_help(self) -> bool:
        return bool(self.keywords.get("add_help", True))

    @property
    def uses_argparse(self) -> bool:
        """Whether argparse reads the words, as it always did before tyro 1."""
        if not is_version_1():
            return True
        settings = importlib.import_module("tyro._settings")
        return bool(settings._experimental_options["backend"] == "argparse")

    @contextlib.contextmanager
    def context(self) -> Iterator[None]:
        """The state in which tyro spells names and finds constructors for this call. It does both lazily."""
        strings = importlib.import_module("tyro._strings")
        spelling = either(strings, "delimiter_context", "delimeter_context")
        registry = self.keywords.get("registry") or contextlib.nullcontext()
        with spelling("_" if self.keywords.get("use_underscores") else "-"), registry:
            yield

    def dest_of_choice(self, choice: Any) -> str:
        """The key under which the parsed words hold the name of the chosen subcommand."""
        return str(importlib.import_module("tyro._strings").make_subparser_dest(choice.intern_prefix))

    def specification(self) -> Any:
        kind = importlib.import_module("tyro._parsers").ParserSpecification
        build = kind.from_callable_or_type

        def build_and_stop(*arguments: Any, **keywords: Any) -> None:
            kind.from_callable_or_type = staticmethod(build)  # It calls itself for the nested types.
            raise _Reached(build(*arguments, **keywords))

        kind.from_callable_or_type = staticmethod(build_and_stop)
        return self._run([])[0]

    def parse(self, words: Sequence[str]) -> tuple[Any, Mapping[str, Any]]:
        """The specification, and the words by destination. Nothing is constructed or called."""
        calling: Any = importlib.import_module("tyro._calling")

        def stop(subject: Any, specification: Any, default: Any, parsed: Any, **_: Any) -> None:
            raise _Reached(specification, parsed)

        name = "callable_with_args" if hasattr(calling, "callable_with_args") else "call_from_args"
        original = getattr(calling, name)
        setattr(calling, name, stop)
        try:
            specification, parsed = self._run(words)
        finally:
            setattr(calling, name, original)
        return specification, parsed

    def _run(self, words: Sequence[str]) -> tuple[Any, ...]:
        try:
            with self.context():
                self.function(self.subject, **{**self.keywords, "args": list(words)})
        except _Reached as reached:
            return reached.args
        raise RuntimeError("it parsed without coming to where it was to be stopped")
