import json

import pytest

from tests.probe.frameworks.environments import newest, python_with
from tests.probe.frameworks.programs import Program
from tests.probe.interpreters import pythons
from tests.support import capture, run, save

VOLATILE = """
import argparse, datetime, getpass, os, pathlib, random, secrets, socket, sys, tempfile, time, uuid
def main():
    os.environ["LOADED"] = (pathlib.Path(__file__).parent / "secret.txt").read_text()
    p = argparse.ArgumentParser()
    for name, value in dict(
        token=os.environ.get("TOKEN"), loaded=os.environ["LOADED"], home=pathlib.Path.home() / ".shop", cwd=os.getcwd(),
        here=os.path.dirname(__file__), tmp=tempfile.gettempdir(), python=sys.executable, user=getpass.getuser(),
        now=datetime.datetime.now(), today=str(datetime.date.today()), stamp=time.time(), cpus=os.cpu_count(),
        id=str(uuid.uuid4()), key=secrets.token_urlsafe(), lucky=random.random() < 2, thing=object(),
        run=f"run-{int(time.time())}", clock=time.strftime("%H%M%S"), pid=os.getpid(),
        host=f"me@{socket.gethostname()}", above=pathlib.Path(__file__).parents[1], outside=pathlib.Path.cwd().parent,
        tags={"b", "a", "c"},
    ).items():
        p.add_argument(f"--{name}", default=value, help=f"Default: {value}")
    p.parse_args()
"""
CLICK = """
import click
@click.group()
@click.option("-v", "--verbose", count=True)
def main(verbose): ...
@main.command(deprecated=True)
@click.option("--force", is_flag=True, help="Overwrite.")
@click.option("--color/--no-color")
@click.option("--fast", "mode", flag_value="fast", default=True)
@click.option("--safe", "mode", flag_value="safe")
@click.option("--tag", multiple=True, type=click.Choice(["b", "a"], case_sensitive=False))
@click.option("--new", "name", required=True, envvar="NAME")
@click.option("--old", "name", hidden=True, expose_value=False)
@click.option("--ratio", type=click.FloatRange(0, 1, max_open=True), default=0)
@click.argument("out", type=click.File("w"), default="-")
@click.argument("rest", nargs=-1)
def sync(**values): ...
"""
TYPER = """
import enum, pathlib, typing, typer
class Mode(enum.Enum):
    FAST = "fast"
main = typer.Typer(add_completion=False)
@main.command()
def sync(source: pathlib.Path = typer.Argument(..., exists=True), mode: Mode = "fast", force: bool = False,
         jobs: int = typer.Option(1, "--jobs", "-j", min=1, envvar="JOBS"), tag: typing.List[str] = typer.Option(["a"]),
         verbose: int = typer.Option(0, count=True), at: typing.Tuple[str, int] = typer.Option(("a", 1))): ...
"""
ARGPARSE = """
import argparse
def main():
    p = argparse.ArgumentParser()
    p.add_argument("--color", action=argparse.BooleanOptionalAction, default=True, help="Use colour.")
    run = p.add_subparsers().add_parser("run", aliases=["r"])
    run.add_argument("files", nargs="*")
    run.add_argument("rest", nargs=argparse.REMAINDER)
    p.parse_args()
"""


def test_no_secret_path_or_time_reaches_a_snapshot(tmp_path):
    snapshots = []
    for place in ("one", "two/deeper"):
        save(tmp_path / place / "secret.txt", f"hunter2-{place}")
        save(tmp_path / place / "app.py", VOLATILE)
        env = {"TOKEN": "hunter2", "PYTHONHASHSEED": "random"}
        snapshots.append(run("generate", "app.py:main", cwd=tmp_path / place, env=env).exits(0))
    assert snapshots[0].out == snapshots[1].out and "hunter2" not in snapshots[0].out
    flags = snapshots[0].json["commands"][0]["local_flags"]
    assert {flag["name"]: flag["default"] for flag in flags if "default" in flag} == {
        "above": "<source>/..",
        "cwd": "<cwd>",
        "here": "<source>",
        "home": "~/.shop",
        "lucky": "true",
        "python": "<python>",
        "tags": "[a,b,c]",
        "tmp": "<tmp>",
        "user": "<user>",
    }


@pytest.mark.parametrize(
    ("source", "oldest", "newest"),
    [
        (CLICK, ["click==8.0.4"], ["click"]),
        (TYPER, ["typer==0.12.5", "click==8.1.8"], ["typer"]),
        (ARGPARSE, ["six"], ["six"]),
    ],
    ids=["click", "typer", "argparse"],
)
@pytest.mark.sampled
def test_one_program_gives_the_same_bytes_on_the_oldest_and_newest_of_everything(tmp_path, source, oldest, newest):
    save(tmp_path / "app.py", source)
    old, new = (
        run(
            "generate",
            "app.py:main",
            "--name=shop",
            f"--python={python}",
            *(f"--package={p}" for p in packages),
            cwd=tmp_path,
        )
        for python, packages in zip(pythons(), (oldest, newest), strict=True)
    )
    assert without_syntax(old.exits(0).json) == without_syntax(new.exits(0).json)


def without_syntax(snapshot):
    """The snapshot's JSON, but for the ways in which later versions of argparse really read a line differently."""
    for command in snapshot["commands"]:
        for trait in ("refinements", "negative_numbers"):
            command["settings"].pop(trait, None)
    return json.dumps(snapshot)


EXTENSIONS = {
    "cloup": """
import cloup
@cloup.group()
def main(): ...
@main.command(aliases=["i"])
@cloup.option_group("Output", cloup.option("--a"), cloup.option("--b"), constraint=cloup.constraints.RequireExactly(1))
def install(a, b): ...
""",
    "asyncclick": "import asyncclick\nmain = asyncclick.Group(commands=[asyncclick.Command('install')])",
    "configargparse": """
import configargparse
def main():
    p = configargparse.ArgParser(auto_env_var_prefix="shop_")
    install = p.add_subparsers().add_parser("install")
    install.add_argument("--a", env_var="A")
    p.parse_args()
""",
}


def test_extensions_of_the_frameworks_are_read(tmp_path):
    found = {}
    for name, source in EXTENSIONS.items():
        save(tmp_path / "app.py", source)
        packages = (f"--package={package}" for package in (*EXTENSIONS, "anyio"))
        found[name] = (
            run("generate", "app.py:main", "--name=shop", *packages, cwd=tmp_path).exits(0).json["commands"][1]
        )
    assert (found["cloup"]["aliases"], [g["kind"] for g in found["cloup"]["groups"]]) == (
        ["i"],
        ["exclusive", "one_of"],
    )
    assert found["asyncclick"]["path"] == "shop install"
    assert found["configargparse"]["local_flags"][0]["env"] == ["A"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.py:main"], "has no"),
        (["no-such-script"], "--package"),
        (["a:b", "--python=no-such-python"], "cannot start"),
    ],
)
def test_a_target_that_is_not_there_is_explained(tmp_path, arguments, cause):
    run("generate", *arguments, "--output=out.json", cwd=tmp_path).exits(2, cause)
    assert list(tmp_path.iterdir()) == []


def test_what_a_variable_makes_random_is_left_out(tmp_path):
    source = """
import argparse, os, tempfile, time, uuid
def main():
    p = argparse.ArgumentParser(epilog=str(time.time()))
    p.add_argument("--home", default=tempfile.mkdtemp() if os.environ.get("SHOP_FRESH") else "here")
    p.add_argument("--run", default=f"{os.environ.get('SHOP_JOB')}-{uuid.uuid4()}")
    p.parse_args()
"""
    first, second = (capture(tmp_path, source).root for _ in range(2))
    assert first == second
    assert [flag.env for flag in first.flags] == [("SHOP_FRESH",), ("SHOP_JOB",)]


def test_a_constraint_of_cloup_that_no_group_expresses_is_custom_code():
    source = """
        import cloup
        options = [cloup.option(f"--{name}", is_flag=True) for name in "abcd"]

        @cloup.command()
        @cloup.option_group("Some", *options, constraint=cloup.constraints.AcceptAtMost(MOST))
        def main(**values): ...
    """
    python = python_with(*newest("cloup==4.0.0"))
    one, two, three = (Program(source.replace("MOST", most), python).surface.root.flags[0] for most in "123")
    assert not one.validated and two.validated and two.code != three.code


def test_a_table_of_addresses_does_not_change_the_hash_of_its_converter(tmp_path):
    source = """
    import argparse
    NAMES = {id(object): "object"}
    def main():
        parser = argparse.ArgumentParser()
        parser.add_argument("--kind", type=lambda word: NAMES.get(word, word))
        parser.parse_args()
    """
    assert capture(tmp_path, source).snapshot == capture(tmp_path, source).snapshot


def test_a_lazy_module_is_never_asked(tmp_path):
    source = """
    import argparse, sys, types
    class Alias(types.ModuleType):
        def __getattribute__(self, name): return None
    sys.modules["app.lazy"] = Alias("app.lazy")
    def main():
        parser = argparse.ArgumentParser()
        parser.add_argument("--agent", default="shop/1.0")
        parser.parse_args()
    """
    assert capture(tmp_path, source).root.flag("agent")
