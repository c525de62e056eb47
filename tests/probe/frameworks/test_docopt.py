from functools import cache

import pytest

from interface_snapshot.compare.engine import compare
from tests.probe.frameworks.environments import CURRENT, OTHER, python_with
from tests.probe.frameworks.programs import Program

SOURCE = '''
    """Keep folders in step.

    Usage:
      shop push [options] <folder> [--tag=<t>]...
      shop pull <folder> [<remote>] [--fast] [--safe]
      shop copy <source> <target>
      shop service (start | stop | reload) <name> [--wait]
      shop lock <name> (take | free | steal)
      shop login [--user=<u>] [--password=<p>]
      shop log (--all | <file>...) [-v...]
      shop -h | --help
      shop --version

    Options:
      -d --delete   Remove files that are gone.
      --limit=<kb>  Bandwidth [default: 500].
    """
    from docopt import docopt

    def main():
        docopt(__doc__, version="1.0")
        raise SystemExit("acted")
'''
BOTH = pytest.mark.parametrize("requirements", [CURRENT, OTHER], ids=["docopt", "docopt-ng"])


@cache
def program(requirements=CURRENT):
    return Program(SOURCE, python_with(*requirements))


@BOTH
def test_the_snapshot_and_the_real_parser_agree(requirements):
    line = "-d push docs --lim 9 --tag a --tag b"
    accepted = [line, "service stop web", "lock a free", "log a b -vv", "log --all", "--version"]
    refused = ["", "pull docs -d", "service web", "lock a open", "log", "log --all a", "copy a"]
    replay = program(requirements).agrees(accepted, refused)[line]
    assert (replay.commands, replay.value_of("--limit"), replay.value_of("--tag")) == (["push"], "9", ["a", "b"])


def test_breaks_block():
    assert program().breaks(
        ("default: 500", "default: 100"),
        ("-d --delete", "--delete"),
        ("[<remote>]", "<remote>"),
        ("[--fast] [--safe]", "[--fast | --safe]"),
        ("<source> <target>", "<target> <source>"),
        (" | reload", ""),
        ("[--wait]", "--wait"),
        (" | steal", ""),
        ("[--user=<u>] [--password=<p>]", "[(--user=<u> [--password=<p>])]"),
    ) == {
        "push limit: flag_default_changed",
        "push delete: flag_shorthand_changed",
        "pull <remote>: positional_became_required",
        "pull: group_tightened",
        "copy: positionals_rebound",
        "service reload: command_removed",
        "service start wait: flag_became_required",
        "service stop wait: flag_became_required",
        "lock <word>: choices_narrowed",
        "login: group_tightened",
    }


def test_a_change_to_what_goes_with_a_later_word_is_reported():
    old = program().edited(("(take | free | steal)", "(take | free | steal) [--wait]"))
    new = old.edited(("(take | free | steal) [--wait]", "(take [--wait] | free | steal)"))
    assert [(each.path, each.kind) for each in compare(old.surface, new.surface)] == [
        ("shop lock", "converter_changed")
    ]


def test_rewording_and_new_forms_pass():
    assert not program().breaks(
        ("Remove files", "Delete files"),
        ("<source> <target>", "<from> <to> [<mode>]"),
        ("(take | free | steal)", "(steal | free | take | show)"),
        ("  shop --version", "  shop --version\n  shop --list\n  shop service <name>\n  shop pull --all"),
    )


def test_a_command_with_a_usage_text_of_its_own_is_followed():
    source = '''
        """Usage: shop [--quiet] <command> [<args>...]"""
        from docopt import docopt

        def main():
            docopt(__doc__, options_first=True)
            given = docopt(__doc__, options_first=True)
            if given["<command>"] == "add":
                docopt("Usage: shop add [--force] <file>", argv=["add", *given["<args>"]])
            raise SystemExit("no such command")
    '''
    Program(source, python_with(*CURRENT)).agrees(["--quiet add --force a"], ["add", "add a --fast"])
