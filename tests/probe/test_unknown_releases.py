"""A release of a framework whose internals have moved gives the same snapshot, or is read from its help and says so."""

import re
from pathlib import Path

import click
import pytest

from interface_snapshot.capture import probing
from interface_snapshot.errors import CaptureError, UnknownRelease
from tests.probe.frameworks.environments import python_with
from tests.support import SOURCE, Repo, launch_of

PROGRAM = """\
import click


@click.group(chain=True, context_settings={"auto_envvar_prefix": "SHOP"})
def main(): ...


@main.command(no_args_is_help=True)
@click.option("--log", is_flag=False, flag_value="info")
@click.option("--user", prompt=True, prompt_required=False)
@click.option("--ratio", type=click.FloatRange(0, 1, min_open=True))
@click.option("--into", type=click.Path(executable=True))
@click.option("--count", type=int, deprecated=True)
@click.option("--rush", is_flag=True)
@click.argument("item")
def order(**values): ...
"""


def click_with(pattern, replacement):
    """The files of the real click, after one renaming."""
    files = {file.name: file.read_text(encoding="utf-8") for file in Path(click.__file__).parent.glob("*.py")}
    renamed = {name: re.sub(pattern, replacement, text) for name, text in files.items()}
    assert renamed != files
    return renamed


def describe(folder, files=None):
    launch = launch_of(folder, PROGRAM)
    for name, text in (files or {}).items():
        (folder / "click").mkdir(exist_ok=True)
        (folder / "click" / name).write_text(text, encoding="utf-8")
    return probing.describe(launch, folder).commands


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return describe(tmp_path_factory.mktemp("usual"))


@pytest.mark.parametrize("name", ["_flag_needs_value", "_parameter_source"])
def test_what_the_parser_can_be_asked_does_not_depend_on_its_private_names(tmp_path, usual, name):
    assert describe(tmp_path, click_with(rf"\b{name}\b", "_moved")) == usual


@pytest.mark.parametrize(
    "pattern",
    [
        r"\bIntParamType\b",
        r"(?<=\.)_long_opt\b",
        r"(?<=\.)_args\b",
        r"(?<=\.)prompt_required\b",
        r"(?<=\.)allow_from_autoenv\b",
        r"(?<=\.)min_open\b",
        r"(?<=self\.)executable\b",
        r"(?<=self\.)no_args_is_help\b",
        r"(?<=\.)(?<!itertools\.)chain\b",
        r"\biter_params_for_processing\b",
        r"\bmake_context\b",
    ],
)
@pytest.mark.sampled
def test_anything_else_that_has_moved_is_an_unknown_release(tmp_path, pattern):
    with pytest.raises(UnknownRelease, match="the adapter for click does not know the release"):
        describe(tmp_path, click_with(pattern, "_moved"))


def test_with_one_revision_on_an_unknown_release_all_are_read_from_their_help(tmp_path):
    shop = Repo(tmp_path, files={SOURCE: PROGRAM})
    for name, text in click_with(r"(?<=\.)_long_opt\b", "_moved").items():
        shop.write(f"src/click/{name}", text)
    result = shop.check().exits(0, "read from its help", "the adapter for click does not know the release")
    assert result.kinds("warnings") == result.kinds("additions") == {}
    shop.edit('@click.option("--rush", is_flag=True)\n', "")
    assert shop.check().exits(1).kinds() == {"base": ["flag_removed"], "stable": ["flag_removed"]}


def test_a_framework_that_is_only_imported_may_be_of_any_release(tmp_path):
    (tmp_path / "invoke").mkdir()
    (tmp_path / "invoke/program.py").write_text("")
    launch = launch_of(tmp_path, f"import invoke.program\n{PROGRAM}")
    assert not any(command.from_help for command in probing.describe(launch, tmp_path).commands)


def test_an_error_of_the_programs_own_is_not_blamed_on_the_release(tmp_path):
    source = PROGRAM + "main.list_commands = lambda ctx: ctx.missing"
    with pytest.raises(CaptureError, match=r"it raised AttributeError.*app\.py"):
        probing.describe(launch_of(tmp_path, source), tmp_path)


@pytest.mark.parametrize(
    ("requirement", "source"),
    [
        ("tyro==0.8.14", "import tyro\ndef order(count: int = 1): ...\ndef main(): tyro.cli(order)"),
        (
            "invoke==0.22.1",
            "import collections, collections.abc, inspect\n"
            "collections.Hashable, inspect.getargspec = collections.abc.Hashable, inspect.getfullargspec\n"
            "from invoke import Collection, Program, task\n"
            "main = Program(namespace=Collection(order=task(lambda c, count=1: None))).run",
        ),
    ],
    ids=["tyro", "invoke"],
)
@pytest.mark.sampled
def test_a_release_from_before_the_adapters_range_is_unknown(tmp_path, requirement, source):
    with pytest.raises(UnknownRelease):
        probing.describe(launch_of(tmp_path, source, python_with(requirement)), tmp_path)
