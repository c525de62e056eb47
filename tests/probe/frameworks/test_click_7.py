import pytest

from tests.probe.frameworks.environments import CURRENT, OTHER, python_with
from tests.probe.frameworks.programs import Program

SOURCE = """
    import click

    @click.group(context_settings={"default_map": {"order": {"size": "big"}}})
    @click.option("-v", "--verbose", count=True)
    @click.version_option("1.0")
    def main(verbose): ...

    @main.command()
    @click.option("--count", type=click.IntRange(1, 9), default=1, envvar="COUNT")
    @click.option("--size", type=click.Choice(["small", "big"]))
    @click.option("--wrap/--no-wrap", default=True)
    @click.option("--rush", is_flag=True)
    @click.option("--air", "route", flag_value="air", default=True)
    @click.option("--sea", "route", flag_value="sea")
    @click.option("--tag", multiple=True)
    @click.option("--note", default=lambda: "none")
    @click.argument("item")
    @click.argument("extras", nargs=-1)
    def order(**values): raise SystemExit("acted")

    @main.command()
    @click.option("--user", prompt=True)
    def login(user): raise SystemExit("acted")
"""


@pytest.mark.parametrize("requirements", [CURRENT, OTHER], ids=["7.1", "7.0"])
def test_the_snapshot_and_the_real_parser_agree(requirements):
    line = "-vv order tea --no-wrap --tag a"
    program = Program(SOURCE, python_with(*requirements))
    replay = program.agrees([line, "--version"], ["order", "order tea --count 10", "login"])[line]
    assert [replay.value_of(dest) for dest in ("verbose", "size", "wrap", "route")] == [2, "big", False, "air"]


def test_an_upgrade_to_click_8_shows_only_what_the_program_changed():
    old = Program(SOURCE, python_with(*CURRENT))
    assert old.breaks_in(Program(SOURCE.replace("--rush", "--hurry"))) == {"order rush: flag_removed"}
