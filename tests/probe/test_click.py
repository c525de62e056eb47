import pytest

from interface_snapshot.errors import CaptureError
from interface_snapshot.surface.model import Accepts, Group
from tests.support import capture

GROUP = "import click\n@click.group(cls=globals().get('Custom'))\ndef main(): ...\n@main.command()\ndef list(): ...\n"


def test_flags_are_recorded_by_what_they_do(tmp_path):
    command = capture(
        tmp_path,
        """
        import click
        @click.command(context_settings={"auto_envvar_prefix": "SHOP", "default_map": {"port": 80}})
        @click.option("-v", "--verbose", count=True)
        @click.option("--color/--no-color", default=True, allow_from_autoenv=False)
        @click.option("--upper", "case", flag_value="upper")
        @click.option("--lower", "case", flag_value="lower", default=True)
        @click.option("--port", type=click.IntRange(0, 10_000, min_open=True), envvar="PORT", required=True)
        @click.option("--pair", type=(str, int), multiple=True)
        @click.option("--log", is_flag=False, flag_value="info", default=lambda: 1 / 0)
        @click.argument("files", nargs=-1, type=click.Path(exists=True), required=True)
        def main(**values): ...
        """,
    ).root
    shapes = {f.name: (f.type, f.arity, f.repeat, f.no_opt, f.default, f.required) for f in command.flags}
    assert shapes == {
        "color": ("bool", "0", "last", "true", "true", False),
        "log": ("string", "?", "last", "info", "", False),
        "lower": ("string", "0", "last", "lower", "lower", False),
        "pair": ("string,int", "2", "append", "", "", False),
        "port": ("int", "1", "last", "", "80", False),
        "upper": ("string", "0", "last", "upper", "lower", False),
        "verbose": ("count", "0", "count", "+1", "", False),
    }
    assert (command.flag("port").accepts, command.flag("port").env) == (
        Accepts(minimum=1, maximum=10_000),
        ("PORT", "SHOP_PORT"),
    )
    assert command.flag("color").negations == ("--no-color",) and command.flag("log").computed_default
    assert [(p.arity, p.required, p.accepts.path) for p in command.positionals] == [("*", True, ("exists",))]


def test_lazy_commands_are_loaded_and_a_wrapper_is_followed(tmp_path):
    surface = capture(
        tmp_path,
        """
        import click
        class Lazy(click.Group):
            def list_commands(self, ctx): return ["late"]
            def get_command(self, ctx, name): return click.Command(name, params=[click.Option(["--deep"])])
        def main():
            try:
                Lazy()(auto_envvar_prefix="SHOP")
            except Exception:
                raise SystemExit("swallowed")
        """,
    )
    assert surface.commands["shop late"].flag("deep").env == ("SHOP_LATE_DEEP",)


@pytest.mark.parametrize("failure", ["None", "__import__('not_there')"])
def test_a_command_that_cannot_be_loaded_fails_the_capture(tmp_path, failure):
    custom = f"import click\nclass Custom(click.Group):\n    def get_command(self, ctx, name): return {failure}\n"
    with pytest.raises(CaptureError, match="`shop list` cannot be loaded"):
        capture(tmp_path, custom + GROUP)


@pytest.mark.parametrize(
    "source",
    [
        GROUP + "main.add_command(list, 'ls')",
        "import click\nSHORT = {'ls': 'list', 'rm': 'gone'}\nclass Custom(click.Group):\n"
        "    def get_command(self, ctx, name): return super().get_command(ctx, SHORT.get(name, name))\n" + GROUP,
    ],
)
def test_aliases_are_the_words_that_really_resolve(tmp_path, source):
    assert [(c.path, c.aliases) for c in capture(tmp_path, source).children("shop")] == [("shop list", ("ls",))]


def test_a_vendored_click_is_read(tmp_path):
    import shutil

    import click

    shutil.copytree(click.__path__[0], tmp_path / "vendor/click")
    assert list(capture(tmp_path, GROUP.replace("import click", "from vendor import click")).commands) == [
        "shop",
        "shop list",
    ]


def test_a_hidden_option_is_an_alias_only_of_exactly_one_twin(tmp_path):
    command = capture(
        tmp_path,
        """
        import click
        @click.command()
        @click.option("--new", "a", type=int, default=3)
        @click.option("--old", "a", hidden=True, expose_value=False)
        @click.option("--many", "b", multiple=True)
        @click.option("--one", "b", hidden=True, expose_value=False)
        @click.option("--left", "c")
        @click.option("--right", "c")
        @click.option("--either", "c", hidden=True)
        def main(**values): ...
        """,
    ).root
    assert {f.name: f.alias_of for f in command.flags if f.hidden} == {"old": "new", "one": "", "either": ""}
    assert (command.flag("old").type, command.flag("old").default) == ("int", "3")


def test_a_legacy_spellings_own_type_binds_both_spellings(tmp_path):
    source = """
        import click
        @click.command()
        @click.option("--new", "a")
        @click.option("--old", "a", hidden=True, expose_value=False, type=click.Choice(["x"]))
        def main(a): ...
        """
    assert [flag.accepts.choices for flag in capture(tmp_path, source).root.flags] == [("x",), ("x",)]


def test_option_groups_become_constraints(tmp_path):
    command = capture(
        tmp_path,
        """
        import click
        from click_option_group import AllOptionGroup, RequiredMutuallyExclusiveOptionGroup, optgroup
        @click.command()
        @optgroup.group("Source", cls=RequiredMutuallyExclusiveOptionGroup)
        @optgroup.option("--a")
        @optgroup.option("--b")
        @optgroup.group("Login", cls=AllOptionGroup)
        @optgroup.option("--user")
        @optgroup.option("--password")
        @click.option("--c")
        def main(**values): ...
        """,
    ).root
    assert [flag.name for flag in command.flags] == ["a", "b", "c", "password", "user"]
    assert command.groups == (
        Group("exclusive", ("a", "b")),
        Group("one_of", ("a", "b")),
        Group("together", ("password", "user")),
    )


def test_typers_completion_options_are_ordinary_flags(tmp_path):
    root = capture(tmp_path, "import typer\nmain = typer.Typer()\n@main.command()\ndef shop(): ...\n").root
    assert [flag.name for flag in root.flags] == ["install-completion", "show-completion"]
