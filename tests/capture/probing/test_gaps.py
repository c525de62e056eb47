"""Each bound on an exploration is named when it is reached, and only then."""

import pytest

from interface_snapshot.capture import probing
from tests.support import launch_of

STAGES = """
import argparse, os
def main():
    early = argparse.ArgumentParser(add_help=False)
    early.add_argument("--backend", choices=["a", "b"], default="a")
    for number in range(SWITCHES): early.add_argument(f"--s{number}", action="store_true")
    chosen, rest = early.parse_known_args()
    BETWEEN
    late = argparse.ArgumentParser(); late.add_argument(f"--{chosen.backend}-only"); late.parse_args(rest)
"""
LENIENT = """
import argparse, os
def main():
    parser = argparse.ArgumentParser(); parser.add_argument("--all"); parser.parse_known_args()
    os.system("true")
"""


def staged(switches=0, between=""):
    return STAGES.replace("SWITCHES", str(switches)).replace("BETWEEN", between)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (staged(2), None),
        (staged(20), "Its switches were not tried"),
        (staged(between="assert chosen.backend == 'a'"), "`shop --backend b` crashed before its last parser"),
        (staged(between="for _ in range(40): early.parse_known_args(rest)"), "more than 32 parsers"),
        (LENIENT, "`shop` began to work or to wait"),
    ],
    ids=["none", "many switches", "a choice crashes", "many stages", "work after a lenient parser"],
)
def test_a_bound_that_is_reached_is_named(tmp_path, source, expected):
    gaps = probing.describe(launch_of(tmp_path, source), tmp_path).gaps
    assert [expected in gap for gap in gaps] == ([True] if expected else [])


def test_every_flag_that_the_program_searches_its_line_for_is_found(tmp_path):
    source = """
import argparse, sys
def main():
    if any(f"--show-{number}" in sys.argv for number in range(60)): return
    argparse.ArgumentParser().parse_args()
"""
    [root] = probing.describe(launch_of(tmp_path, source), tmp_path).commands
    assert len(root.flags) == 60
