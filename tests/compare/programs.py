"""Small programs in this process: what the probe reads from them, and what their real parsers make of a line."""

import argparse
import contextlib
import datetime
import enum
import io
import optparse
import os
import re
import sys
from functools import cached_property
from pathlib import Path

import msgspec
import typer

from interface_snapshot.capture.revision import encode_commands
from interface_snapshot.compare.engine import RULES
from interface_snapshot.probe.adapter import Parser
from interface_snapshot.probe.frameworks.argparse import ArgparseAdapter
from interface_snapshot.probe.frameworks.click import ClickAdapter
from interface_snapshot.probe.frameworks.optparse import OptparseAdapter
from interface_snapshot.probe.runtime import places
from interface_snapshot.probe.runtime.describing import Description
from interface_snapshot.surface.formats.reader import SnapshotReader
from interface_snapshot.surface.model import Command
from interface_snapshot.surface.tree import Surface

SEVERITY = {rule.kind: rule.severity for rule in RULES}

ADAPTERS = {"argparse": ArgparseAdapter(), "click": ClickAdapter(), "optparse": OptparseAdapter()}
places.add_framework(name for adapter in ADAPTERS.values() for name in adapter.packages or adapter.modules)

SHORTHAND = Path(__file__).with_name("shorthand.py").read_text(encoding="utf-8")
_START = compile(SHORTHAND, "<shorthand>", "exec")


class Program:
    """The source binds `main` to a parser or an application, and may name an argparse method in `METHOD`."""

    def __init__(self, source):
        self.source = source
        self._code = compile(source, "<program>", "exec")
        self.names, self.parser = self._load()
        self.method = self.names.get("METHOD", "parse_args")
        kinds = {argparse.ArgumentParser: "argparse", optparse.OptionParser: "optparse"}
        self.framework = kinds.get(type(self.parser), "click")

    def _load(self):
        names = {"__name__": "program"}
        exec(_START, names)
        exec(self._code, names)
        main = names["main"]
        return names, typer.main.get_command(main) if isinstance(main, typer.Typer) else main

    @cached_property
    def surface(self):
        context = "intermixed" in self.method if self.framework == "argparse" else {}
        parser = Parser(self.parser, context=context, lenient="known" in self.method)
        description = Description()
        description.add_tree("shop", ADAPTERS[self.framework].describe(parser))
        commands = msgspec.convert(description.commands, tuple[Command, ...])
        return Surface(SnapshotReader().read(encode_commands(commands), "program"))

    def run(self, argv, env=None):
        """None for a refused line. Otherwise, for each parser on the way: its command, its values and its extras."""
        with _quiet(env or {}):
            # A default may be read from the environment while the parser is built.
            names, parser = self._load() if env and "environ" in self.source else (self.names, self.parser)
            try:
                levels = getattr(self, f"_{self.framework}")(names, parser, list(argv))
            except SystemExit:
                return None
        return levels and [(name, {k: flat(v) for k, v in values.items()}, extras) for name, values, extras in levels]

    def _click(self, names, command, argv):
        names["seen"].clear()
        try:
            command.main(argv, "shop")
        except SystemExit as stop:
            return None if stop.code else list(names["seen"]) or None

    def _argparse(self, names, parser, argv):
        result = getattr(parser, self.method)(argv)
        namespace, extras = result if "known" in self.method else (result, [])
        values = vars(namespace)
        return [(values.pop("ran", ""), values, extras)]

    def _optparse(self, names, parser, argv):
        defaults = {dest: list(value) if isinstance(value, list) else value for dest, value in parser.defaults.items()}
        values, extras = parser.parse_args(argv, optparse.Values(defaults))
        return [("", vars(values), extras)]


@contextlib.contextmanager
def _quiet(env):
    stdin, sys.stdin = sys.stdin, io.StringIO()
    os.environ.update(env)
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            yield
    finally:
        sys.stdin = stdin
        for name in env:
            del os.environ[name]


def flat(value):
    """A value as text, with what is only a matter of Python's types left out."""
    if isinstance(value, list | tuple):
        if len(value) > 1 and all(isinstance(item, list) for item in value):
            return Grouped(word for item in value for word in flat(item))
        return tuple(word for item in value for word in flat(item))
    if isinstance(value, enum.Enum):
        return flat(value.value)
    if isinstance(value, datetime.datetime):
        return (value.isoformat(),)
    if value is None or value is False or value == "":
        return ()
    text = "true" if value is True else str(value)
    return (text.removesuffix(".0") if re.fullmatch(r"-?\d+\.0", text) else text,)


class Grouped(tuple):
    """The words of a list of lists."""


def bears_out(witness, old, new):
    """Whether the real parsers show what the witness claims."""
    before, after = (program.run(witness.argv, witness.env) for program in (old, new))
    if before is None:
        return False
    if witness.effect == "rejected":
        return after is None
    return after is not None and (before != after or _grouping(before) != _grouping(after))


def _grouping(levels):
    return [isinstance(value, Grouped) for _, values, _ in levels for value in values.values()]


def blocking(findings):
    return [finding for finding in findings if SEVERITY[finding.kind] == "block"]
