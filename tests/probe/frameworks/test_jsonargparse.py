"""The adapter for jsonargparse, against the real package."""

import pytest

from tests.probe.frameworks.environments import python_with
from tests.probe.frameworks.programs import Program
from tests.probe.frameworks.typed_environments import both_versions, current_python

SOURCE = """
from dataclasses import dataclass
from typing import Literal

from jsonargparse import ActionYesNo, ArgumentParser
from jsonargparse.typing import NonNegativeInt, PositiveInt

@dataclass
class Data:
    batch: int = 8

class Model:
    def __init__(self, depth: int = 2, width: int = 4):
        raise RuntimeError("the action ran")

def main():
    fit = ArgumentParser()
    fit.add_argument("corpus", type=str)
    fit.add_argument("--size", type=Literal["small", "base"], default="base", help="How large.")
    fit.add_argument("--steps", type=int | str, default=100)
    fit.add_argument("--workers", type=NonNegativeInt, default=1)
    fit.add_argument("--shuffle", type=bool, default=True)
    fit.add_argument("--cache", action=ActionYesNo, default=True)
    fit.add_argument("--layers", type=list[int], default=[1])
    fit.add_argument("--data", type=Data)
    fit.add_argument("--model", type=Model)
    test = ArgumentParser()
    test.add_argument("--split", type=str, required=True)
    test.add_argument("--limit", type=int)
    parser = ArgumentParser(prog="acme", default_env=True)
    parser.add_argument("--seed", type=int, default=0)
    commands = parser.add_subcommands()
    commands.add_subcommand("fit", fit)
    commands.add_subcommand("test", test)
    parser.parse_args()
"""


@pytest.fixture(scope="module")
def program():
    return Program(SOURCE, current_python())


@both_versions
@pytest.mark.sampled
def test_the_snapshot_reads_lines_as_the_real_parser_does(requirements):
    full = "--seed 1 fit c --steps auto --shuffle false --no_cache --layers [2,3] --data.batch 4"
    accepted = [full, "test --split a", "fit c --model Model --model.depth 3"]
    refused = [
        "",
        "fit",
        "test",
        "fit c --size huge",
        "fit c --workers -1",
        "fit c --shuffle",
        "fit c --model Model --model.x 3",
    ]
    replay = Program(SOURCE, python_with(*requirements)).agrees(accepted, refused)[full]
    values = [replay.value_of(dest) for dest in ("seed", "shuffle", "cache", "layers", "data.batch")]
    assert (replay.commands, values) == (["fit"], [1, False, False, [2, 3], 4])


def test_each_kind_of_break_blocks(program):
    assert program.breaks(
        ('"small", "base"', '"base"'),
        ("int | str", "int"),
        ("type=NonNegativeInt", "type=PositiveInt"),
        ("ActionYesNo, default=True", '"store_true", default=True'),
        ("batch: int = 8", "batch: int = 16"),
        (", width: int = 4", ""),
        ('"--limit", type=int', '"--limit", type=int, required=True'),
        ('"--seed", type=int', '"--seed", dest="random_seed", type=int'),
    ) == {
        "fit cache: flag_removed",
        "fit data.batch: flag_default_changed",
        "fit model.width: flag_removed",
        "fit size: choices_narrowed",
        "fit steps: flag_type_changed",
        "fit workers: range_narrowed",
        "seed: env_var_removed",
        "test limit: flag_became_required",
    }


def test_additions_and_inner_changes_pass(program):
    assert not program.breaks(
        ("How large.", "The size."),
        ('"small", "base"', '"small", "base", "huge"'),
        ('"--limit", type=int', '"--limit", type=int | str | None'),
        ("width: int = 4", "width: int = 4, heads: int = 1"),
        ("class Data", "class Loader"),
        ("type=Data", "type=Loader"),
    )
