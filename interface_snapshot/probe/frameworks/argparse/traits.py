"""What the target's argparse does in the details in which Python's releases differ.

Each is learnt by parsing a line that shows it, since patch releases and distributions backport such changes.
"""

from __future__ import annotations

import argparse
import functools
import importlib.util
from typing import Any, Callable, NoReturn


def _unpatched_argparse() -> Any:
    """A copy of the module that neither the probe nor the program has patched."""
    spec: Any = argparse.__spec__
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class _Refused(Exception):
    pass


class _Parser(_unpatched_argparse().ArgumentParser):  # type: ignore[misc]
    """A parser that raises where argparse would print an error and exit."""

    def __init__(self, **keywords: Any) -> None:
        super().__init__(**{"prog": "probe", "usage": "probe", "add_help": False, **keywords})

    def error(self, message: str) -> NoReturn:
        raise _Refused(message)

    def having(self, *names: str, **keywords: Any) -> _Parser:
        self.add_argument(*names, **keywords)
        return self

    def having_subcommand(self, name: str, flag: str) -> _Parser:
        self.add_subparsers().add_parser(name).add_argument(flag, action="store_true")
        return self

    def read(self, line: str) -> dict[str, Any] | None:
        """The values that the line binds, or None if it is refused."""
        try:
            return dict(vars(self.parse_args(line.split())))
        except _Refused:
            return None

    def accepts(self, line: str) -> bool:
        return self.read(line) is not None


def _optional_positionals_wait() -> bool:
    return _Parser().having("first").having("second", nargs="?").having("--flag").accepts("a --flag x b")


def _empty_list_unchecked() -> bool:
    return _Parser().having("words", nargs="*", choices=["a"]).accepts("")


def _defaults_unchecked() -> bool:
    return _Parser().having("word", nargs="?", choices=["a"], default="b").accepts("")


def _ambiguity_when_read() -> bool:
    return _Parser().having("--log-a").having("--log-b").having_subcommand("run", "--log").accepts("run --log")


def _dashes_before_subcommand() -> bool:
    return _Parser().having_subcommand("run", "--flag").accepts("-- run")


def _later_dashes_kept() -> bool:
    values = _Parser().having("first").having("rest", nargs="*").read("-- a -- b")
    return values == {"first": "a", "rest": ["--", "b"]}


def _clusters_split() -> bool:
    return _Parser().having("-v", action="store_true").having("-o").read("-vo=x") == {"v": True, "o": "x"}


def _single_dash_exact() -> bool:
    return not _Parser(allow_abbrev=False).having("-name").accepts("-nam x")


def _single_dash_equals() -> bool:
    return _Parser().having("-name").accepts("-nam=x")


def _counted_values_take_flags() -> bool:
    return _Parser().having("--pair", nargs=2).accepts("--pair -x y")


def _intermixed_in_one_pass() -> bool:
    _, extras = _Parser().having("words", nargs="*").parse_known_intermixed_args(["a", "--unknown", "b"])
    return list(extras) == ["--unknown"]


def _groups_count_defaults() -> bool:
    parser = _Parser()
    parser.add_mutually_exclusive_group(required=True).add_argument("--level", type=int, default=1)
    return parser.accepts("--level 1")


# The names are those of `Settings.refinements`.
_REFINEMENTS: dict[str, Callable[[], bool]] = {
    "ambiguity-when-read": _ambiguity_when_read,
    "clusters-split": _clusters_split,
    "counted-values-take-flags": _counted_values_take_flags,
    "dashes-before-subcommand": _dashes_before_subcommand,
    "defaults-unchecked": _defaults_unchecked,
    "empty-list-unchecked": _empty_list_unchecked,
    "groups-count-defaults": _groups_count_defaults,
    "intermixed-in-one-pass": _intermixed_in_one_pass,
    "later-dashes-kept": _later_dashes_kept,
    "optional-positionals-wait": _optional_positionals_wait,
    "single-dash-equals": _single_dash_equals,
    "single-dash-exact": _single_dash_exact,
}


@functools.cache
def traits() -> dict[str, Any]:
    """The settings that every argparse parser of this interpreter shares."""
    reads_exponents = _Parser().having("--number").accepts("--number -1e3")
    return {
        "framework": "argparse",
        "two_pass": True,
        "short_equals": True,
        "dash_values": False,
        "negative_numbers": "prefix" if reads_exponents else "plain",
        "refinements": [name for name, holds in _REFINEMENTS.items() if holds()],
        "adds_to_default": True,
        "requires_exact_flag": True,
    }
