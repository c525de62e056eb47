import pytest

from tests.gate.changes import remove
from tests.support import CURRENT, PROGRAM, RUSH, SOURCE, Repo, save

# Each program would touch TRAP in every way that its framework offers, if the replay let it.
CLICK = """import click
def trap(*_): open(TRAP, "w")
@click.command()
@click.option("--log", type=click.File("w", lazy=False), default=TRAP)
@click.option("--hook", callback=trap, default=trap, type=trap)
@click.option("--size", type=int, default=1)
@click.option("--mode", type=click.Choice(["a", "b"]))
def main(**values): trap()
"""
TYPER = """import enum, typer
def trap(value=None): open(TRAP, "w")
Mode = enum.Enum("Mode", {name: name for name in ["a", "b"]})
main = typer.Typer()
@main.command()
def run(log: typer.FileTextWrite = typer.Option(TRAP, lazy=False),
        hook: str = typer.Option("x", callback=trap, parser=trap),
        size: int = typer.Option(default=1), mode: Mode = None): trap()
"""
ARGPARSE = """import argparse
def trap(*_): open(TRAP, "w")
class Hook(argparse.Action):
    __call__ = trap
def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--log", type=trap, default="x")
    parser.add_argument("--hook", action=Hook, required=True)
    parser.add_argument("--size", type=int, default=1)
    parser.add_subparsers().add_parser("run").add_argument("--mode", choices=["a", "b"])
    parser.parse_args()
    trap()
"""
OPTPARSE = """import optparse
def trap(*_): open(TRAP, "w")
def main():
    parser = optparse.OptionParser()
    parser.add_option("--hook", action="callback", callback=trap)
    parser.add_option("--size", type=int, default=1)
    parser.add_option("--mode", choices=["a", "b"])
    parser.parse_args()
    trap()
"""


@pytest.mark.parametrize("source", [CLICK, TYPER, ARGPARSE, OPTPARSE], ids=["click", "typer", "argparse", "optparse"])
@pytest.mark.sampled
def test_witnesses_are_confirmed_without_side_effects(tmp_path, source):
    trap = save(tmp_path / "trap", "intact")
    repo = Repo(tmp_path / "repo", files={SOURCE: f"TRAP = {str(trap)!r}\n{source}"})
    result = repo.edit('["a", "b"]', '["a"]').edit("default=1", "default=2").check().exits(1)
    shown = {(f["kind"], f["witness"]["effect"], f["witness"]["confirmed"]) for f in result.findings()}
    assert shown == {("choices_narrowed", "rejected", True), ("flag_default_changed", "reparsed", True)}
    assert trap.read_text() == "intact"


def test_a_witness_with_an_environment_is_replayed_in_it(tmp_path):
    source = ARGPARSE.replace("default=1", 'default=os.environ.get("SHOP_SIZE", 1)')
    repo = Repo(tmp_path, files={SOURCE: f"import os\n{source}"}).edit("SHOP_SIZE", "SIZE")
    witness = repo.check().exits(1).findings()[0]["witness"]
    assert (witness["env"], witness["confirmed"]) == ({"SHOP_SIZE": "2"}, True)


def test_a_line_that_the_real_parser_still_takes_only_warns_and_says_so(repo):
    repo.edit('"--rush"', '"--fast", "rush"').append("real = order.parse_args")
    repo.append('order.parse_args = lambda ctx, args: real(ctx, [w.replace("--rush", "--fast") for w in args])')
    finding = repo.check().exits(0).findings("warnings")[0]
    assert finding["witness"]["confirmed"] is False and "bind this line alike" in finding["detail"]


def test_a_run_starts_each_revision_once_unless_there_is_something_to_replay(tmp_path):
    starts = save(tmp_path / "starts", "")
    source = f"open({str(starts)!r}, 'a').write('.')\n{PROGRAM}"
    policy = f"{CURRENT}schema = {{ derived = true }}\nwritable = [{str(starts)!r}]\n"
    repo = Repo(tmp_path / "repo", policy, files={SOURCE: source}).merge()
    repo.check().exits(0)
    assert starts.read_text() == "..."
    repo.run("check").exits(0)
    assert starts.read_text() == "..."
    remove(repo).check().exits(1)
    assert starts.read_text() == "." * 7


def test_a_callable_default_is_called(tmp_path):
    option = '@click.option("--host", default=lambda: "local")\n'
    repo = Repo(tmp_path, files={SOURCE: PROGRAM.replace(RUSH, option)})
    repo.edit('lambda: "local"', '"local"').check().exits(0)
    findings = repo.edit('"local"', 'lambda: "remote"').check().exits(1).findings()
    assert {(f["kind"], f["witness"]["confirmed"]) for f in findings} == {("flag_default_changed", True)}


CONVERTERS = """import argparse, json, os, re, secrets
LEVELS = ("trace", "info")
def level(text):
    if text not in LEVELS:
        raise argparse.ArgumentTypeError("unknown level")
    return text
def size(text):
    return int(text[:-1]) * 1024 if text.endswith("k") else int(text)
def tag(text):
    return re.fullmatch(r"v[0-9.]+(-rc[0-9])?", text)[0]
def salted(text):
    return text + secrets.token_hex(4)
def strict(text):
    return {"only-this": 1}[text[::-1]]
class Collect(argparse.Action):
    def __call__(self, parser, namespace, value, option_string=None):
        setattr(namespace, self.dest, [*(getattr(namespace, self.dest) or ()), value])
def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--level", type=level)
    parser.add_argument("--buffer", type=size)
    parser.add_argument("--limit", type=size)
    parser.add_argument("--tag", type=tag, help="Which release.\\n\\nFor example 'v1.2-rc1'.")
    parser.add_argument("--salt", type=salted)
    parser.add_argument("--data")
    parser.add_argument("--item", action=Collect)
    parser.add_argument("--key", type=strict, required=True)
    parser.add_argument("--debug", action="store_true", default=bool(os.environ.get("SHOP_DEBUG")))
    parser.parse_args()
"""


def told(findings):
    return {(f["kind"], f["flag"], f.get("before")) for f in findings}


def test_what_a_sample_shows_blocks(tmp_path):
    repo = Repo(tmp_path, files={SOURCE: CONVERTERS})
    repo.edit('("trace", "info")', '("info",)').edit('"--buffer", type=size', '"--buffer", type=int')
    repo.edit("* 1024", "* 1000").edit("(-rc[0-9])?", "").edit('"--data"', '"--data", type=json.loads')
    repo.edit('"--item", action=Collect', '"--item"').edit('DEBUG"))', 'DEBUG") == "1")')
    result = repo.check().exits(1)
    found = told(result.findings())
    assert {each for each in found if each[1] != "data"} == {
        ("converter_refuses_value", "level", "trace"),
        ("converter_refuses_value", "buffer", "4k"),
        ("converter_changes_value", "limit", "4k"),
        ("converter_refuses_value", "tag", "v1.2-rc1"),
        ("converter_changes_value", "item", "two values"),
        ("env_var_reinterpreted", "debug", "SHOP_DEBUG=45212"),
    }
    assert {kind for kind, flag, _ in found if flag == "data"} == {"converter_refuses_value"}
    assert all(finding["witness"]["confirmed"] for finding in result.findings())
    assert result.findings("warnings") == []


def test_an_edit_that_no_sample_shows_is_one_note_for_its_function(tmp_path):
    repo = Repo(tmp_path, files={SOURCE: CONVERTERS})
    repo.edit('("trace", "info")', '("trace", "info", "warn")').edit("token_hex(4)", "token_hex(2 * 2)")
    repo.edit("def size(text):\n", 'def byte_count(text: str) -> int:\n    """Such as 4k."""\n')
    repo.edit("type=size", "type=byte_count").edit("type=size", "type=byte_count").edit("unknown level", "no level")
    result = repo.check().exits(0)
    assert result.findings("warnings") == []
    assert [note.partition(" changed.")[0] for note in result.json["notes"] if "The converter" in note] == [
        "The converter `byte_count` of `shop --buffer`, `shop --limit`",
        "The converter `level` of `shop --level`",
        "The converter `salted` of `shop --salt`",
    ]


ONE_FLAG = """import argparse, enum, os, pathlib
{}
def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--value", {})
    parser.parse_args()
"""


def test_a_converter_is_asked_although_its_source_is_the_same(tmp_path):
    size = 'def size(text): return int(text) * int(pathlib.Path(__file__).with_name("unit.txt").read_text())'
    repo = Repo(tmp_path, files={SOURCE: ONE_FLAG.format(size, "type=size"), "src/shop/unit.txt": "1024"})
    finding = repo.write("src/shop/unit.txt", "1000").check().exits(1).findings()[0]
    assert (finding["after"], finding["witness"]["seen_in"]) == ("1 was 1024 and is 1000", "parsers")


@pytest.mark.sampled
def test_an_entry_that_a_table_loses_is_tried_wherever_it_stood(tmp_path):
    table = f"CODES = {dict.fromkeys(f'c{number}' for number in range(150))}"
    repo = Repo(tmp_path, files={SOURCE: ONE_FLAG.format(table, "type=lambda text: CODES[text]")})
    found = repo.edit("'c120': None, ", "").check().exits(1).findings()
    assert told(found) == {("converter_refuses_value", "value", "c120")}


@pytest.mark.parametrize(
    ("declaration", "old", "new", "kind"),
    [
        ("default=enum.IntEnum('Limit', dict(RETRIES=3)).RETRIES", "=3", "=0", "flag_default_changed"),
        ("default=enum.Enum('Mode', 'FAST SAFE').SAFE", "FAST ", "FAST SLOW ", None),
        ("default=os.getenv('XDG_CONFIG_HOME', 'etc')", "os.getenv('XDG_CONFIG_HOME', ", "str(", "env_var_removed"),
        ("default=os.getenv('LOUD', '') not in ['']", "['']", "['', '0']", "env_var_reinterpreted"),
    ],
    ids=["a member's value", "a member's place", "a standard variable", "a variable that is 0"],
)
@pytest.mark.sampled
def test_a_default_is_compared_by_what_the_program_gets(tmp_path, declaration, old, new, kind):
    repo = Repo(tmp_path, files={SOURCE: ONE_FLAG.format("", declaration)})
    found = repo.edit(old, new).check().exits(1 if kind else 0).findings()
    assert {finding["kind"] for finding in found} == {kind} - {None}


def test_each_word_that_a_variable_is_compared_with_must_keep_its_meaning(tmp_path):
    default = 'default=os.environ.get("SHOP_SIZE") in ("1", "true", "yes")'
    repo = Repo(tmp_path, files={SOURCE: "import os\n" + ARGPARSE.replace("type=int, default=1", default)})
    repo.edit('"yes"', '"yes", "on"').check().exits(0)
    repo.edit('"yes", ', "").check().exits(1, "SHOP_SIZE=yes")


CONSTRAINED = """import click
class Constrained(click.Option):
    def handle_parse_result(self, ctx, given, rest):
        if False: raise click.UsageError("not so")
        return super().handle_parse_result(ctx, given, rest)
@click.command()
@click.option("--out", cls=Constrained)
@click.option("--quiet", is_flag=True)
@click.option("--format", type=click.Choice(["pdf", "txt"]))
def main(**values): ...
"""


@pytest.mark.parametrize(
    ("condition", "refused"),
    [
        ('"out" in given and "quiet" in given', ["--quiet"]),
        ('"out" not in given and given.get("format") == "pdf"', ["--format", "pdf"]),
        ('given.get("format") == "doc"', None),
    ],
    ids=["not beside another", "needed for a choice", "nothing that worked"],
)
def test_an_edited_check_is_replayed_with_the_other_flags(tmp_path, condition, refused):
    result = Repo(tmp_path, files={SOURCE: CONSTRAINED}).edit("False", condition).check().exits(1 if refused else 0)
    for finding in result.findings():
        assert (finding["kind"], finding["witness"]["confirmed"]) == ("combination_refused", True)
        assert finding["witness"]["argv"][-len(refused) :] == refused


# As with typer's --show-completion, which succeeds only if it finds a shell among the processes above it.
EXITS_IF_FOUND = """import click, os
def show(ctx, _, value):
    if value:
        ctx.exit(0 if os.path.exists(FOUND) else 1)
@click.command()
@click.option("--show", is_flag=True, is_eager=True, callback=show)
@click.argument("item")
def main(show, item): pass
"""


def test_a_flag_that_fails_at_the_reference_too_does_not_block_for_a_cached_exit(tmp_path):
    found = save(tmp_path / "found", "")
    repo = Repo(tmp_path / "repo", files={SOURCE: f"FOUND = {str(found)!r}\n{EXITS_IF_FOUND}"})
    broken = repo.edit("ctx.exit(0 if", "ctx.exit(1 if").check().exits(1)
    assert {finding["kind"] for finding in broken.findings()} == {"flag_no_longer_exits"}
    found.unlink()
    repo.branch().append("# A comment.").check().exits(0, "the real parsers show no such change")


def test_a_flag_that_exits_at_the_candidate_too_does_not_block_for_a_cached_failure(tmp_path):
    found = save(tmp_path / "found", "")
    repo = Repo(tmp_path / "repo", files={SOURCE: f"FOUND = {str(found)!r}\n{EXITS_IF_FOUND}"})
    repo.check().exits(0)
    found.unlink()
    repo.append("# A comment.").check().exits(0)
    save(found, "")
    repo.run("check").exits(0, "the real parsers show no such change")


def test_a_flag_that_stops_exiting_blocks_though_other_code_refuses_its_witness(tmp_path):
    source = """import click
def known(ctx, _, value):
    if value != "the-only-site":
        raise click.BadParameter("unknown")
def show(ctx, _, value):
    if value:
        ctx.exit(0)
@click.group()
@click.argument("site", callback=known)
def main(site): pass
@main.command()
@click.option("--show", is_flag=True, is_eager=True, callback=show)
@click.argument("item")
def order(show, item): pass
"""
    result = Repo(tmp_path / "repo", files={SOURCE: source}).edit("ctx.exit(0)", "pass").check().exits(1)
    assert {finding["kind"] for finding in result.findings()} == {"flag_no_longer_exits"}
