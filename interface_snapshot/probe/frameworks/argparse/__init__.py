"""argparse, with what builds on it without hiding it, such as ConfigArgParse."""

from __future__ import annotations

import argparse
import sys
from types import ModuleType

from ...adapter import Adapter, Binding, Command, Hooks, Parser
from .interception import Interception, as_parser
from .replay import bind
from .tree import describe_parser


class ArgparseAdapter(Adapter):
    modules = ("argparse",)
    packages = ("argparse", "configargparse")

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        if module is argparse:
            self._hooks = hooks
            Interception(hooks).install()

    def start(self, target: object) -> None:
        if isinstance(target, argparse.ArgumentParser) and not callable(target):
            self._hooks.stop(as_parser(target, sys.argv[1:]))

    def describe(self, parser: Parser) -> Command:
        return describe_parser(parser.target, lenient=parser.lenient, intermixed=bool(parser.context))

    def replay(self, parser: Parser, words: list[str]) -> Binding | None:
        return bind(parser.target, words, parser.armed, lenient=parser.lenient, intermixed=bool(parser.context))
