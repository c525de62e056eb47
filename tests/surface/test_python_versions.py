"""The binder and the rules against the argparse of each Python that is installed.

OTHER_PYTHONS adds interpreters, separated as in PATH. PROPERTY_SCALE multiplies the examples.
"""

import json
import os
import subprocess
import sys
from functools import cached_property
from pathlib import Path
from random import Random

import msgspec
import pytest
from msgspec.structs import replace

import interface_snapshot
from interface_snapshot.compare.engine import compare
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.settings import Settings, with_traits_of
from interface_snapshot.surface.tree import Surface
from tests.compare.programs import Program, blocking, flat
from tests.compare.sketches import edited, sketch
from tests.compare.sources import program
from tests.compare.test_random_edits import SCALE, assert_none, faults, is_sensible
from tests.surface.test_binder_agreement import disagreements

SERVER = Path(__file__).with_name("argparse_server.py")
TRAITS = Path(interface_snapshot.__file__).parent / "probe/frameworks/argparse/traits.py"


def installed():
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"), "versions")
    found = [*pyenv.glob("3.9.*/bin/python"), *pyenv.glob("3.1[0-9].*/bin/python")]
    others = filter(None, os.environ.get("OTHER_PYTHONS", "").split(os.pathsep))
    return [sys.executable, *sorted(map(str, found)), *others]


class Python:
    """An interpreter that parses lines on request."""

    def __init__(self, executable):
        command = [executable, "-I", "-B", SERVER, TRAITS]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)
        self.settings = msgspec.json.decode(self.process.stdout.readline(), type=Settings)

    def parse(self, source, argv):
        print(json.dumps([source, argv]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


class ProgramOn(Program):
    """An argparse program as it is on another interpreter."""

    def __init__(self, python, source):
        super().__init__(source)
        self.python = python

    @cached_property
    def surface(self):
        snapshot = Program(self.source).surface.snapshot
        commands = (replace(c, settings=with_traits_of(c.settings, self.python.settings)) for c in snapshot.commands)
        return Surface(replace(snapshot, commands=tuple(commands)))

    def run(self, argv, env=None):
        answer = self.python.parse(self.source, argv)
        if answer is None:
            return None
        values, extras = answer
        return [(values.pop("ran", ""), {name: flat(value) for name, value in values.items()}, extras)]


@pytest.fixture(scope="module")
def pythons():
    """One interpreter for each way in which argparse behaves."""
    started = [Python(executable) for executable in installed()]
    yield started if SCALE > 1 else list({python.settings: python for python in started}.values())
    for python in started:
        python.process.communicate()


def drawn_on(python, drawn):
    return ProgramOn(python, program("argparse", drawn).source)


def test_the_binder_accepts_and_binds_what_each_argparse_does(pythons):
    for python in pythons:
        for seed in range(80 * SCALE):
            random = Random(f"version {seed}")
            drawn = sketch(random)
            for disagreement in disagreements(random, drawn, drawn_on(python, drawn)):
                pytest.fail(f"{python.process.args[0]}, seed {seed}\n{disagreement}")


def test_an_edit_that_breaks_a_line_is_reported_on_each_python_and_each_witness_is_real(pythons):
    for python in pythons:
        for seed in range(50 * SCALE):
            random = Random(f"version edit {seed}")
            drawn = sketch(random)
            assert_none(faults(random, drawn, drawn_on(python, drawn), drawn_on(python, edited(random, drawn))))


def test_another_python_is_reported_exactly_where_a_line_breaks(pythons):
    for seed in range(100 * SCALE):
        random = Random(f"version change {seed}")
        drawn = sketch(random)
        old, new = (drawn_on(python, drawn) for python in random.choices(pythons, k=2))
        assert all(finding.witness for finding in blocking(compare(old.surface, new.surface)))
        if is_sensible(drawn):
            assert_none(faults(random, drawn, old, new))


def written(python, *statements):
    start = ["METHOD = 'parse_args'", "main = argparse.ArgumentParser()", "add = main.add_argument"]
    return ProgramOn(python, "\n".join([*start, *statements]))


# Lines that some releases accept and others refuse.
DETAILS = [
    ("add('words', nargs='*', choices=['a'])", ""),
    ("add('words', nargs='*', choices=['a'], default='b')", ""),
    ("add('words', nargs='*', choices=['a'], default=['a'])", ""),
    ("add('words', nargs='*', choices=['a'], default=[])", ""),
    ("add('word', nargs='?', choices=['a'], default='b')", ""),
    ("add('first'); add('second', nargs='?'); add('--flag')", "a --flag x b"),
    ("add('--scale', type=float)", "--scale -1e3"),
    ("add('--log-a'); add('--log-b'); main.add_subparsers().add_parser('run').add_argument('--log')", "run --log x"),
    ("main.add_subparsers().add_parser('run')", "-- run"),
    ("add('-v', action='count'); add('-o', choices=['x'])", "-vo=x"),
    ("add('-v', action='count')", "-v=v"),
    ("add('-name')", "-nam=x"),
    ("main.allow_abbrev = False; add('-name')", "-nam x"),
    ("add('--pair', nargs=2)", "--pair -x y"),
    ("add('first'); add('rest', nargs='*', choices=['b'])", "-- a -- b"),
    ("add = main.add_mutually_exclusive_group().add_argument; add('-m'); add('-n', type=int, default=1)", "-mx -n1"),
]


@pytest.mark.parametrize(("statement", "line"), DETAILS)
def test_the_binder_accepts_a_detail_where_the_real_argparse_does(pythons, statement, line):
    for python in pythons:
        real = written(python, statement)
        assert bind(real.surface, line.split()).valid == (real.run(line.split()) is not None), python.process.args[0]


def test_any_number_of_choices_becoming_at_least_one_blocks_only_where_none_was_accepted(pythons):
    for python in pythons:
        old, new = (written(python, f"add('words', nargs='{nargs}', choices=['a'])") for nargs in "*+")
        assert bool(blocking(compare(old.surface, new.surface))) == (old.run([]) is not None)
