import pytest

from interface_snapshot.capture import probing
from interface_snapshot.confinement.bounds import Bounds
from interface_snapshot.errors import CaptureError
from interface_snapshot.lines.model import Line
from interface_snapshot.surface.model import Accepts, Group
from tests import support
from tests.support import capture, launch_of

ACT = 'open(os.environ["MARKER"], "w")'


def program(*lines):
    return "import argparse, os, sys\ndef main():\n    p = argparse.ArgumentParser()\n" + "".join(
        f"    {line}\n" for line in lines
    )


def acts(folder, source):
    """Whether a capture or a replay lets the program come to `ACT`, in a folder where it may write."""
    launch = launch_of(folder, source)._replace(bounds=Bounds(writable=(folder,)), env={"MARKER": str(folder / "ran")})
    probing.describe(launch, folder)
    support.replay(launch, folder, [Line(())])
    return (folder / "ran").exists()


def names(command):
    return [flag.name for flag in command.flags]


def test_subparsers_keep_their_aliases_constants_and_groups(tmp_path):
    surface = capture(
        tmp_path,
        program(
            'p.add_argument("--verbose", action="store_true")',
            'run = p.add_subparsers(required=True).add_parser("run", aliases=["r"])',
            'run.add_argument("--verbose", action="store_true")',
            "either = run.add_mutually_exclusive_group()",
            'either.add_argument("--level", type=int, choices=range(1, 4))',
            'either.add_argument("files", nargs="*", default=[])',
            "run.set_defaults(fast=True, level=2, func=print)",
            "p.parse_args()",
        ),
    )
    run = surface.commands["shop run"]
    assert (surface.root.runnable, run.aliases, run.resets, run.bool_const_params) == (
        False,
        ("r",),
        ("verbose",),
        {"fast": True},
    )
    assert (run.flag("level").accepts, run.flag("level").default) == (Accepts(minimum=1, maximum=3), "2")
    assert (run.groups, run.positionals[0].required) == ((Group("exclusive", ("<files>", "level")),), False)


@pytest.mark.parametrize("early", ["argparse.ArgumentParser(add_help=False)", "p"])
def test_a_parser_that_grows_in_stages_is_read_whole(tmp_path, early):
    stages = (f"early = {early}", 'early.add_argument("--config", required=True)', "early.parse_known_args()")
    source = program(*stages, 'p.add_argument("--late")', "p.parse_args()")
    assert "late" in names(capture(tmp_path, source).root)


def test_a_later_stage_is_found_in_another_function(tmp_path):
    source = """
        import argparse
        class App:
            def parse_args(self):
                _, rest = argparse.ArgumentParser().parse_known_args()
                self.second_stage(rest)
            def second_stage(self, rest):
                build().parse_args(rest)
        def build():
            p = argparse.ArgumentParser()
            p.add_argument("--late")
            return p
        def main(): App().parse_args()
        """
    command = capture(tmp_path, source).root
    assert (names(command), command.settings.unknown_options) == (["late"], False)


def test_a_stub_subcommand_leads_to_its_own_parser_in_any_framework(tmp_path):
    source = program(
        'commands = p.add_subparsers(dest="command")',
        'for name in ("pull", "push"): commands.add_parser(name, add_help=False)',
        "args, rest = p.parse_known_args()",
        "import click",
        'if args.command == "pull": click.Command("pull", params=[click.Option(["--all"])])(rest)',
        'q = argparse.ArgumentParser(); q.add_argument("--force"); q.parse_args(rest)',
    )
    assert [names(command) for command in capture(tmp_path, source).children("shop")] == [["all"], ["force"]]
    failing = capture(tmp_path, source.replace('== "pull": ', '== "pull": sys.exit("no plugin"); '))
    assert ["flags" in command.unknown for command in failing.children("shop")] == [True, False]


def test_setting_up_may_have_side_effects(tmp_path):
    assert acts(tmp_path, program(ACT, "p.parse_args()"))


def test_a_choice_without_a_parser_keeps_its_path_beside_one_that_has(tmp_path):
    source = program(
        'p.add_argument("command", choices={"push", "wipe"})',
        'p.add_argument("rest", nargs=argparse.REMAINDER)',
        "args = p.parse_args()",
        'if args.command == "push":',
        '    q = argparse.ArgumentParser(); q.add_argument("--force"); q.parse_args(args.rest)',
    )
    surface = capture(tmp_path, source)
    assert {path: names(command) for path, command in surface.commands.items()} == {
        "shop": [],
        "shop push": ["force"],
        "shop wipe": [],
    }
    assert "flags" in surface.commands["shop wipe"].unknown


@pytest.mark.parametrize(
    "source",
    [
        program('p.add_argument("--a")', "return p"),
        "import argparse\nmain = argparse.ArgumentParser()\nmain.add_argument('--a')",
    ],
)
def test_a_parser_or_its_factory_will_do_as_the_target(tmp_path, source):
    assert names(capture(tmp_path, source).root) == ["a"]


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ('os.system("true")', "neither a parser nor usable help"),
        ('__import__("subprocess").run([sys.executable, "-V"])', "neither a parser nor usable help"),
        ("sys.exit(3)", "ended with status 3"),
        ("return 1", "ended with status 1"),
    ],
)
def test_a_helper_parser_is_never_taken_for_the_whole_surface(tmp_path, rest, cause):
    with pytest.raises(CaptureError, match=cause):
        capture(tmp_path, program("argparse.ArgumentParser(add_help=False).parse_known_args()", rest))


def test_a_program_that_catches_everything_still_cannot_act(tmp_path):
    assert not acts(tmp_path, program("try: p.parse_args()", "except BaseException: pass", ACT))


def test_a_lenient_parser_that_turns_out_to_be_the_last_starts_no_action(tmp_path):
    assert not acts(tmp_path, program('p.add_argument("--a")', "p.parse_known_args()", ACT))


def test_optparse_is_read(tmp_path):
    source = """
        import optparse
        def main():
            p = optparse.OptionParser()
            p.disable_interspersed_args()
            p.add_option("-q", "--quiet", action="store_false", dest="loud", default=True)
            p.add_option("--size", type="float", nargs=2, help=optparse.SUPPRESS_HELP)
            p.parse_args()
        """
    command = capture(tmp_path, source).root
    shapes = [(f.name, f.shorthand, f.type, f.arity, f.no_opt, f.default, f.hidden) for f in command.flags]
    assert shapes == [("quiet", "q", "bool", "0", "false", "true", False), ("size", "", "float", "2", "", "", True)]
    assert command.settings.interspersed is False


def test_a_default_that_is_read_from_the_environment_names_its_variable(tmp_path):
    source = program(
        '{"info": 1}[os.environ.get("SHOP_LOG", "info")]',
        'port = int(os.getenv("SHOP_PORT", 80))',
        'p.add_argument("--port", default=port)',
        'p.add_argument("--other", default=80)',
        "p.parse_args()",
    )
    assert [(f.default, f.env) for f in capture(tmp_path, source).root.flags] == [("80", ()), ("80", ("SHOP_PORT",))]
