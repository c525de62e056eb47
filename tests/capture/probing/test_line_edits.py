"""Programs that read or edit their command line before their parser gets it."""

import pytest

from tests.probe.frameworks.programs import Program

SOURCE = """
import argparse, sys
def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--dry-run", action="store_true")
    commands = parser.add_subparsers()
    commands.add_parser("run").add_argument("--times")
    commands.add_parser("init")
    pass
    parser.parse_args()
    raise RuntimeError("No action may run.")
"""
VERSION = 'if sys.argv[1] in ("-V", "--version"): return print("1.0")'
DEBUG = 'if "--debug" in sys.argv: sys.argv.remove("--debug")'
CONFIG = 'if "--config" in sys.argv: at = sys.argv.index("--config"); del sys.argv[at : at + 2]'
RESPELLING = 'old = {"--dry_run": "--dry-run"}; sys.argv[1:] = [old.get(word, word) for word in sys.argv[1:]]'
DEFAULT = 'if sys.argv[1] not in ("run", "init", "--help"): sys.argv.insert(1, "run")'


def doing(*statements):
    return Program(SOURCE.replace("pass", "\n    ".join(statements)))


def test_a_flag_that_the_program_handles_itself_is_a_flag():
    flags = doing(VERSION, DEBUG, CONFIG, RESPELLING).surface.root.flags
    assert {flag.spellings: (flag.arity, flag.exits) for flag in flags} == {
        ("--version", "-V"): ("0", True),
        ("--debug",): ("0", False),
        ("--config",): ("1", False),
        ("--dry-run", "--dry_run"): ("0", False),
    }


def test_a_flag_may_be_handled_before_the_imports():
    early = 'import sys\nif "--version" in sys.argv: print("1.0"); sys.exit()\n'
    assert Program(early + SOURCE).surface.root.flag("version").exits


def test_a_flag_that_it_only_looks_for_is_none_since_the_parser_refuses_it():
    assert [flag.name for flag in doing('is_loud = "--loud" in sys.argv').surface.root.flags] == ["dry-run"]


@pytest.mark.parametrize(
    ("statement", "finding"), [(DEBUG, "debug: flag_removed"), (DEFAULT, ": parser_setting_changed")]
)
def test_to_drop_such_code_blocks(statement, finding):
    assert doing(statement).breaks_in(doing("pass")) == {finding}


def test_a_flag_may_move_out_of_the_parser():
    declared = doing(
        'parser.add_argument("--debug", action="store_true")',
        'parser.add_argument("-V", "--version", action="version", version="1.0")',
    )
    assert declared.breaks_in(doing(VERSION, DEBUG)) == set()


def test_lines_that_name_no_command_go_to_the_one_that_the_program_puts_in_front():
    doing(DEFAULT).agrees(["--times 2", "run --times 2", "init"], ["init --times 2", "--often"])
