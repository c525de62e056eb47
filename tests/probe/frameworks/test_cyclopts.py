"""The adapter for cyclopts, against the real package."""

import pytest

from tests.probe.frameworks.environments import python_with
from tests.probe.frameworks.programs import Program
from tests.probe.frameworks.typed_environments import both_versions, current_python

SOURCE = '''
import enum
from dataclasses import dataclass
from typing import Annotated, Literal

from cyclopts import App, Group, Parameter, config, validators

app = App(name="acme")
volume = App(name=["volume", "vol"], config=config.Env("ACME_"))
app.command(volume)
style = Group("Style", validator=validators.MutuallyExclusive())

class Tier(enum.Enum):
    FREE_TRIAL = 1
    PAID = 2

@dataclass
class Limits:
    cpu: int = 1
    memory: int = 512

@app.command
def deploy(
    service: str,
    region: str = "eu",
    *,
    stage: Literal["dev", "qa"] = "dev",
    ticket: str | None = None,
    weight: Annotated[int, Parameter(name=["--weight", "-w"], validator=validators.Number(gte=0))] = 1,
    tag: list[str] | None = None,
    force: bool = False,
    tier: Tier = Tier.PAID,
    limits: Limits = Limits(cpu=2),
):
    """Roll a service out."""
    raise RuntimeError("the action ran")

@app.command
def copy(source: str, target: str, /): ...

@app.command
def show(item: str, *, json: Annotated[bool, Parameter(group=style)] = False, yaml: bool = False): ...

@volume.command
def create(*, size: int = 1, label: str = "x"): ...

@volume.command
def prune(): ...

@app.meta.default
def launch(*words: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)], profile: str = "main"):
    app(words)

main = app.meta
'''


@pytest.fixture(scope="module")
def program():
    return Program(SOURCE, current_python())


@both_versions
@pytest.mark.sampled
def test_the_snapshot_reads_lines_as_the_real_parser_does(requirements):
    full = "deploy web --tier free-trial --tag a --tag b --limits.memory 9 --no-force --profile ci"
    accepted = [full, "deploy --service web -w 0", "--profile ci vol create", "deploy web --empty-tag"]
    refused = ["deploy", "deploy web -w -1", "deploy web --stage live", "copy --source a b", "volume grow"]
    replays = Program(SOURCE, python_with(*requirements)).agrees(accepted, refused)
    values = {dest: replays[full].value_of(dest) for dest in ("service", "tag", "limits.memory", "profile")}
    assert values == {"service": "web", "tag": ["a", "b"], "limits.memory": 9, "profile": "ci"}


def test_each_kind_of_break_blocks(program):
    assert program.breaks(
        ('"dev", "qa"', '"dev"'),
        ("ticket: str", "ticket: int"),
        (', "-w"]', "]"),
        ("gte=0", "gte=1"),
        ("force: bool = False", 'force: str = ""'),
        ("FREE_TRIAL", "FREE"),
        ("Limits(cpu=2)", "Limits(cpu=4)"),
        ("source: str, target: str", "target: str, source: str"),
        ("show(item: str, *,", "show(*, item: str,"),
        ("yaml: bool", "yaml: Annotated[bool, Parameter(group=style)]"),
        ("size: int = 1", "size: int"),
        ("label: str", "title: str"),
        ("def prune", "def trim"),
    ) == {
        "copy: positionals_rebound",
        "deploy force: flag_no_opt_changed",
        "deploy force: flag_removed",
        "deploy force: flag_type_changed",
        "deploy limits.cpu: flag_default_changed",
        "deploy stage: choices_narrowed",
        "deploy ticket: flag_type_changed",
        "deploy tier: choices_narrowed",
        "deploy weight: flag_shorthand_changed",
        "deploy weight: range_narrowed",
        "show <item>: positional_removed",
        "show: group_tightened",
        "volume create label: flag_removed",
        "volume create size: flag_became_required",
        "volume prune: command_removed",
    }


def test_a_lost_variable_alias_or_global_flag_blocks(program):
    assert program.breaks(
        ('Env("ACME_")', 'Env("ACME_", command=False)'),
        ('["volume", "vol"]', '"volume"'),
        (', profile: str = "main"', ""),
    ) == {
        "copy profile: flag_removed",
        "deploy profile: flag_removed",
        "profile: flag_removed",
        "show profile: flag_removed",
        "vol: command_alias_removed",
        "volume create label: env_var_removed",
        "volume create profile: flag_removed",
        "volume create size: env_var_removed",
        "volume profile: flag_removed",
        "volume prune profile: flag_removed",
    }


def test_additions_and_inner_changes_pass(program):
    assert not program.breaks(
        ("Roll a service out.", "Deploy."),
        ('region: str = "eu",', 'region: str = "eu", zone: str = "a",'),
        ('"dev", "qa"', '"qa", "dev", "live"'),
        ("weight: Annotated", "share: Annotated"),
        ("source: str, target: str", "origin: str, destination: str"),
        ("create(*, size: int", "create(size: float"),
        ("def prune(): ...", "def prune(*, dry_run: bool = False): ...\n@volume.command\ndef grow(): ..."),
        ("class Limits", "class Quota"),
        ("Limits = Limits", "Quota = Quota"),
    )


def test_the_first_release_of_version_3_shows_types_and_is_replayed():
    Program(SOURCE, python_with("cyclopts==3.0.0")).agrees(["deploy web --stage qa"], ["deploy web --stage live"])
