"""What a finding of the parser is worth once both programs have run."""

from tests.support import CURRENT, SOURCE, Repo

PROGRAM = """\
import argparse, sys


def main():
    parser = argparse.ArgumentParser(allow_abbrev=False)
    commands = parser.add_subparsers(dest="command", required=True)
{declarations}
    o = parser.parse_args()
{bodies}
"""
CODECS = "'--codec', choices=['gzip', 'zstd']"
CHECKED = "sys.exit(None if o.codec in (None, 'gzip') else f'no codec {o.codec}')"
# Before and after: a flag's declaration, and the body. Then the verdict.
CASES = {
    "moved-to-the-body": (f"{CODECS}, default='gzip'", "print(o.codec)", CODECS, "print(o.codec or 'gzip')", ""),
    "moved-and-changed": (f"{CODECS}, default='gzip'", "print(o.codec)", CODECS, "print(o.codec or 'zstd')", "blocks"),
    "moved-unseen": (f"{CODECS}, default='gzip'", "pass", CODECS, "pass", "warns"),
    "moved-and-reworded": (f"{CODECS}, default='gzip'", "print('a')", CODECS, "print('b')", "warns"),
    "changed-unseen": (f"{CODECS}, default='gzip'", "pass", f"{CODECS}, default='zstd'", "pass", "blocks"),
    "moved-beside-another-edit": (
        *(f"{CODECS}, default='gzip'", "print(o.codec)"),
        *(CODECS, "print(o.codec or 'gzip'); print('Done.')", ""),
    ),
    "beyond-the-data": (
        *("'--most', type=int, default=10", "print('abc'[:o.most])"),
        *("'--most', type=int, default=20", "print('abc'[:o.most])", "blocks"),
    ),
    "another-day": (
        *("'--day', default='2020-01-02'", "print(o.day)"),
        *("'--day', default='2020-01-03'", "print(o.day)", "blocks"),
    ),
    "another-version": (
        *("'--api', default='1.2'", "print('version', o.api)"),
        *("'--api', default='1.3'", "print('version', o.api)", "blocks"),
    ),
    "check-moved-to-the-parser": ("'--codec'", CHECKED, "'--codec', choices=['gzip']", "pass", ""),
    "crash-becomes-a-choice": (
        *("'--codec'", "{None: str, 'gzip': str}.get(o.codec)(1)"),
        *("'--codec', choices=['gzip']", "pass", ""),
    ),
    "newly-checked": ("'--codec'", "pass", "'--codec', choices=['gzip']", "pass", "blocks"),
    "lost-switch-that-fails-here": ("'--push', action='store_true'", "sys.exit(o.push)", "'--other'", "pass", "blocks"),
}


def program(side):
    declarations = [f"    commands.add_parser({name!r}).add_argument({case[side]})" for name, case in CASES.items()]
    bodies = [f"    if o.command == {name!r}: {case[side + 1]}" for name, case in CASES.items()]
    return PROGRAM.format(declarations="\n".join(declarations), bodies="\n".join(bodies))


def verdicts(result):
    [comparison] = [
        each for each in result.json["comparisons"] if (each["surface"], each["reference"]) == ("interface", "base")
    ]
    found = dict.fromkeys(CASES, "")
    for level, verdict in (("warnings", "warns"), ("blocking", "blocks")):
        found |= {finding["path"].removeprefix("shop "): verdict for finding in comparison[level]}
    return found


def test_the_runs_and_their_control_decide(tmp_path):
    result = Repo(tmp_path, files={SOURCE: program(0)}).write(SOURCE, program(2)).check().exits(1)
    assert verdicts(result) == {name: case[4] for name, case in CASES.items()}
    shown = next(finding for finding in result.findings() if finding["path"] == "shop moved-and-changed")
    assert "-gzip\n+zstd" in shown["detail"] and shown["witness"]["seen_in"] == "programs"


def test_where_no_line_runs_only_one_value_for_another_blocks(tmp_path):
    repo = Repo(tmp_path, f"{CURRENT}run = []\n", files={SOURCE: program(0)}).write(SOURCE, program(2))
    found = verdicts(repo.check())
    assert (found["moved-and-changed"], found["changed-unseen"]) == ("warns", "blocks")


def test_flags_that_the_body_refused_together_may_become_an_exclusive_group(tmp_path):
    source = """\
import argparse


def main():
    parser = argparse.ArgumentParser()
    first, second = GROUPS
    for group, flag in ((first, "--a"), (first, "--b"), (second, "--c"), (second, "--d")):
        group.add_argument(flag, action="store_true")
    o = parser.parse_args()
    if o.a and o.b:
        parser.error("give --a or --b")
"""
    repo = Repo(tmp_path, files={SOURCE: source.replace("GROUPS", "parser, parser")})
    repo.edit("parser, parser", "(parser.add_mutually_exclusive_group() for _ in range(2))")
    assert {tuple(finding["witness"]["argv"]) for finding in repo.check().findings()} == {("--c", "--d")}


OF_ARGPARSE = """\
import argparse, os


def existing(path):
    os.stat(path)
    return path


def main():
    parser = argparse.ArgumentParser(allow_abbrev=False)
    sign = parser.add_subparsers(dest="command").add_parser("sign", allow_abbrev=False)
    sign.add_argument("--key", type=lambda word: word.strip())
    sign.add_argument("--by")
    sign.add_argument("--dated", action="store_true")
    sign.add_argument("file", type=existing)
    o = parser.parse_args()
    if not o.command:
        return BARE
    assert o.by == "me" or not o.dated
    print(bool(o.dated))
"""
OF_CLICK = """\
import click


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
def main(): ...


@main.command()
@click.option("--key", type=lambda word: word.strip())
@click.option("--by")
@click.option("--dated", flag_value="yes")
@click.argument("file", type=click.Path(exists=True))
def sign(dated, **others):
    print(bool(dated))
"""
AS_OLD_CLICK = """
def main(group=main):
    import sys
    return group() if sys.argv[1:] else print("Usage: shop [--help] COMMAND")
"""


def test_a_move_to_another_parser_is_not_blamed_for_what_both_programs_do_alike(tmp_path):
    readme = "```sh\nshop sign --dated --by me /dev/null\n```\n"
    files = {SOURCE: OF_ARGPARSE.replace("BARE", "parser.print_help()"), "README.md": readme}
    blocked = Repo(tmp_path, files=files).write(SOURCE, OF_CLICK + AS_OLD_CLICK).check().findings()
    assert [each["kind"] for each in blocked if each["path"] == "shop" or each.get("flag") in ("key", "dated")] == []


def test_a_bare_command_that_did_its_work_may_not_become_its_help(tmp_path):
    repo = Repo(tmp_path, files={SOURCE: OF_ARGPARSE.replace("BARE", "print('3 files')")})
    assert "command_became_non_runnable" in repo.write(SOURCE, OF_CLICK + AS_OLD_CLICK).check().kinds()["base"]
