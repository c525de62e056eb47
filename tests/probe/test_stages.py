"""Programs that share one command line among several parsers."""

import sys

import pytest

from interface_snapshot.capture import probing
from interface_snapshot.errors import CaptureError
from interface_snapshot.lines.model import Line
from tests import support
from tests.probe.interpreters import pythons
from tests.support import capture, launch_of, save

START = """
import argparse, sys
def parser(*flags, **keywords):
    made = argparse.ArgumentParser(**keywords)
    for flag in flags: made.add_argument(flag)
    return made
def pull(rest): parser("--all").parse_args(rest)
def push(rest): parser("--force").parse_args(rest)
COMMANDS = {"pull": pull, "push": push}
"""
EARLY = 'def main():\n    _, rest = parser("--config", add_help=False).parse_known_args()\n    '
DISPATCHERS = {
    "the first word, with choices": """
def main():
    p = parser(); p.add_argument("command", choices=["pull", "push"])
    globals()[p.parse_args(sys.argv[1:2]).command](sys.argv[2:])
""",
    "the first word, with subparsers": """
def main():
    p = parser(); commands = p.add_subparsers(dest="command")
    for name in ("pull", "push"): commands.add_parser(name)
    globals()[p.parse_args([sys.argv[1]]).command](sys.argv[2:])
""",
    "the first word, and methods": """
class App:
    def __init__(self): getattr(self, parser("command").parse_args(sys.argv[1:2]).command)()
    def pull(self): pull(sys.argv[2:])
    def push(self): push(sys.argv[2:])
    def tidy(self): raise RuntimeError("It has no parser, so it must not run.")
def main(): App()
""",
    "methods with a prefix, and a helper": """
class App:
    def __init__(self): getattr(self, "do_" + parser("command").parse_args(sys.argv[1:2]).command)()
    def do_parse(self, flag): parser(flag).parse_args(sys.argv[2:])
    def do_pull(self): self.do_parse("--all")
    def do_push(self): self.do_parse("--force")
def main(): App()
""",
    "a dict of classes": """
class Pull:
    def run(self, rest): pull(rest)
class Push:
    def run(self, rest): push(rest)
CLASSES = {"pull": Pull, "push": Push}
def main():
    p = parser("command"); p.add_argument("rest", nargs=argparse.REMAINDER)
    args = p.parse_args()
    command = CLASSES[args.command]()
    command.run(args.rest)
""",
    "functions as the subparsers' defaults": """
def main():
    p = parser(); commands = p.add_subparsers()
    for function in (pull, push): commands.add_parser(function.__name__, add_help=False).set_defaults(func=function)
    args, rest = p.parse_known_args()
    args.func(rest)
""",
    "a remainder, and a dict": """
def main():
    p = parser("command"); p.add_argument("rest", nargs=argparse.REMAINDER)
    args = p.parse_args()
    COMMANDS[args.command](args.rest)
""",
    "unknown words": """
def main():
    p = parser(); p.add_argument("command", choices=["pull", "push"])
    args, rest = p.parse_known_args()
    (pull if args.command == "pull" else push)(rest)
""",
    "unknown words, to a parser that is out of sight": """
def main():
    p = parser(add_help=False); p.add_argument("command", nargs="?", choices=["pull", "push"])
    args, rest = p.parse_known_args()
    globals()[args.command](rest)
""",
    "a second pass over subparsers": """
def main():
    p = parser(); commands = p.add_subparsers(dest="command")
    stubs = {name: commands.add_parser(name, add_help=False) for name in ("pull", "push")}
    name = p.parse_known_args()[0].command
    stubs[name].add_argument({"pull": "--all", "push": "--force"}[name])
    p.parse_args()
""",
    "a second pass over choices": """
def main():
    p = parser(); p.add_argument("command", choices=["pull", "push"])
    parser("command", {"pull": "--all", "push": "--force"}[p.parse_known_args()[0].command]).parse_args()
""",
    "subparsers that fill themselves": """
class Lazy(argparse.ArgumentParser):
    def parse_known_args(self, args=None, namespace=None):
        if len(self._actions) == 1: self.add_argument(self.description)
        return super().parse_known_args(args, namespace)
def main():
    p = parser(); commands = p.add_subparsers(parser_class=Lazy)
    commands.add_parser("pull", description="--all"); commands.add_parser("push", description="--force")
    p.parse_args()
""",
}


@pytest.fixture(params=[0, 1], ids=["oldest", "newest"])
def python(request):
    """The probe hooks into the standard library, which every version changes."""
    return pythons()[request.param]


def keys(surface):
    return {path: [p.key for p in (*c.flags, *c.positionals)] for path, c in surface.commands.items()}


def replay(folder, source, *lines, python=sys.executable):
    return support.replay(launch_of(folder, source, python), folder, [Line(tuple(line.split())) for line in lines])


@pytest.mark.parametrize("dispatcher", DISPATCHERS.values(), ids=DISPATCHERS)
@pytest.mark.sampled
def test_each_commands_own_parser_is_read_and_replayed(tmp_path, dispatcher, python):
    found = keys(capture(tmp_path, START + dispatcher, python))
    assert found == {"shop": [], "shop pull": ["all"], "shop push": ["force"]}
    right, wrong = replay(tmp_path, START + dispatcher, "push --force yes", "pull --force yes", python=python)
    assert (right.commands, right.values["force"], wrong.accepted) == (["push"], ["yes"], False)


def test_a_plain_positional_with_choices_is_no_command(tmp_path):
    source = """
def main():
    p = parser(); p.add_argument("how", choices=list(COMMANDS))
    COMMANDS[p.parse_args().how]([])
"""
    assert keys(capture(tmp_path, START + source)) == {"shop": ["<how>"]}


@pytest.mark.parametrize(
    "last",
    [
        'parser("--late").parse_args(rest)',
        'parser("--late").parse_known_args()',
        'import click; click.Command("shop", params=[click.Option(["--late"])])(rest)',
        'import optparse; p = optparse.OptionParser(); p.add_option("--late"); p.parse_args(rest)',
    ],
)
def test_an_early_stages_flags_belong_to_the_command(tmp_path, last):
    assert keys(capture(tmp_path, START + EARLY + last)) == {"shop": ["config", "late"]}
    [result] = replay(tmp_path, START + EARLY + last, "--config a --late b")
    assert result.values == {"config": ["a"], "late": ["b"]}


def test_an_early_flag_that_the_last_parser_refuses_does_not(tmp_path):
    assert keys(capture(tmp_path, START + EARLY + 'parser("--late").parse_args()')) == {"shop": ["late"]}


def test_a_default_may_be_a_stream_a_builtin_or_already_in_the_namespace(tmp_path):
    source = """
def main():
    p = parser("--level")
    for name, default in dict(log=sys.stderr, out=sys.stdout, pick=max).items():
        p.add_argument(f"--{name}", default=default)
    p.parse_args(namespace=argparse.Namespace(level=2))
"""
    assert [flag.default for flag in capture(tmp_path, START + source).root.flags] == ["2", "<stderr>", "-", "max"]


def test_a_program_that_refuses_unknown_words_itself_has_no_later_stage(tmp_path):
    source = """
def main():
    p = parser("--all")
    if rest := p.parse_known_args()[1]: p.error(f"Unknown: {rest}")
    parser().parse_args([])
"""
    root = capture(tmp_path, START + source).root
    assert ([flag.name for flag in root.flags], root.settings.unknown_options) == (["all"], False)


def test_a_parser_that_never_sees_the_request_for_help_is_not_the_surface(tmp_path):
    source = 'def main():\n    parser("--settings").parse_known_args(sys.argv[2:])\n    print("Done.")'
    with pytest.raises(CaptureError, match="neither a parser nor usable help"):
        capture(tmp_path, START + source)


def test_a_parser_whose_own_flag_prints_the_help_is_the_surface(tmp_path):
    source = """
def main():
    p = parser("--all", add_help=False); p.add_argument("--help", action="store_true")
    if p.parse_known_args()[0].help: print("Usage: shop")
    del sys.stdout
"""
    assert keys(capture(tmp_path, START + source)) == {"shop": ["all"]}


def test_an_early_flag_is_taken_from_every_subcommand(tmp_path):
    source = """
def main():
    early = parser(add_help=False); early.add_argument("-c", "--config")
    p = parser(); p.add_subparsers().add_parser("run").add_argument("-c", "--count")
    p.parse_args(early.parse_known_args()[1])
"""
    run = capture(tmp_path, START + source).commands["shop run"]
    assert [flag.spellings for flag in (*run.local_flags, *run.inherited_flags)] == [("--count",), ("--config", "-c")]


def test_a_last_parser_for_the_left_over_words_does_not_hide_the_commands(tmp_path):
    source = """
def main():
    p = parser(); p.add_subparsers().add_parser("run").add_argument("--jobs")
    _, rest = p.parse_known_args()
    parser("--fast").parse_args(rest)
"""
    assert keys(capture(tmp_path, START + source)) == {"shop": ["fast"], "shop run": ["jobs", "fast"]}


def test_the_blanks_in_a_help_text_are_filled_in(tmp_path):
    source = """
def main():
    p = parser(); p.add_argument("--how", choices=["a", "b"], default="a", help="%(choices)s; 99%% use %(default)s")
    p.parse_args()
"""
    assert capture(tmp_path, START + source).root.flags[0].summary == "a, b; 99% use a"


def test_a_parser_in_another_branch_is_no_later_stage(tmp_path):
    source = """
def pull(rest):
    parser("--all").parse_known_args(rest)
    raise RuntimeError("pull")
def main():
    p = parser(); p.add_argument("command", choices=["pull", "push"]); p.add_argument("rest", nargs=argparse.REMAINDER)
    args = p.parse_args()
    if args.command == "pull":
        pull(args.rest)
    else:
        push(args.rest)
"""
    assert keys(capture(tmp_path, START + source)) == {"shop": [], "shop pull": ["all"], "shop push": ["force"]}


def test_an_early_flags_default_is_judged_alike_wherever_it_is_inherited(tmp_path):
    source = """
import os, time
def main():
    early = parser(add_help=False)
    early.add_argument("--at", default=time.time())
    early.add_argument("--port", default=os.environ.get("SHOP_PORT"))
    p = parser(); p.add_subparsers().add_parser("run")
    p.parse_args(early.parse_known_args()[1])
"""
    surface = capture(tmp_path, START + source)
    assert [(flag.computed_default, flag.env) for flag in surface.root.flags] == [(True, ()), (False, ("SHOP_PORT",))]
    assert surface.commands["shop run"].inherited_flags == surface.root.local_flags


@pytest.mark.parametrize("trigger", ["early.upgrade", "os.environ.get('SHOP_UPGRADE')"], ids=["a switch", "a variable"])
def test_an_action_that_a_trial_sets_off_is_stopped_before_it_gets_far(tmp_path, trigger):
    log = save(tmp_path / "granted/log", "")
    source = f"""
import os, subprocess
def main():
    subprocess.run(["git", "--version"], capture_output=True)
    first = parser(add_help=False); first.add_argument("--upgrade", action="store_true")
    early, rest = first.parse_known_args()
    for _ in range(50 if {trigger} else 0):
        with open("{log}", "a") as log: log.write(".")
    parser("--late").parse_args(rest)
"""
    launch = launch_of(tmp_path, START + source)
    launch = launch._replace(bounds=launch.bounds.with_writable(log))
    [root] = probing.describe(launch, tmp_path).commands
    assert [flag.name for flag in root.flags] == ["late", "upgrade"]
    assert 0 < len(log.read_text()) < 10


def test_a_later_stage_is_tried_with_each_choice_of_the_earlier_one(tmp_path):
    source = """
def main():
    p = parser(add_help=False); p.add_argument("--store", choices=["disk", "cloud"], default="disk")
    early, rest = p.parse_known_args()
    parser({"disk": "--folder", "cloud": "--bucket"}[early.store]).parse_args(rest)
"""
    assert keys(capture(tmp_path, START + source)) == {"shop": ["bucket", "folder", "store"]}


def test_a_choice_may_take_much_more_setting_up_than_the_default(tmp_path):
    source = """
import subprocess
def main():
    p = parser(add_help=False); p.add_argument("--store", choices=["disk", "cloud"], default="disk")
    early, rest = p.parse_known_args()
    for _ in range(8 if early.store == "cloud" else 0): subprocess.run(["git", "--version"], capture_output=True)
    parser({"disk": "--folder", "cloud": "--bucket"}[early.store]).parse_args(rest)
"""
    assert keys(capture(tmp_path, START + source)) == {"shop": ["bucket", "folder", "store"]}


REMEMBERS = """
import argparse
class Once(argparse.Action):
    given = False
    def __call__(self, parser, namespace, value, option_string=None):
        if self.given: parser.error("given twice")
        self.given = True
        namespace.tag = value
def main():
    early = argparse.ArgumentParser(add_help=False)
    early.add_argument("--unit", choices=["k", "m"], default="k")
    chosen, _ = early.parse_known_args()
    parser = argparse.ArgumentParser(parents=[early])
    parser.add_argument("--tag", action=Once)
    parser.add_argument("--size", type=lambda text: text + chosen.unit)
    parser.parse_args()
"""


def test_samples_that_share_a_run_bind_as_they_would_alone(tmp_path):
    tags = [Line(("--tag", word), armed=("tag",)) for word in "abc"]
    sizes = [Line(tuple(line.split()), armed=("size",)) for line in ("--size 1", "--size 2", "--unit m --size 3")]
    parsed = support.replay(launch_of(tmp_path, REMEMBERS), tmp_path, [*tags, *sizes])
    assert [each.value_of("tag") for each in parsed[:3]] == ["a", "b", "c"]
    assert [each.value_of("size") for each in parsed[3:]] == ["1k", "2k", "3m"]
