"""The adapter for pydantic-settings, against the real package."""

import pytest

from tests.probe.frameworks.environments import python_with
from tests.probe.frameworks.programs import Program
from tests.probe.frameworks.typed_environments import both_versions, current_python

SOURCE = """
    import enum
    from typing import Literal

    from pydantic import BaseModel, Field
    from pydantic_settings import BaseSettings, CliPositionalArg, CliSubCommand

    class Size(enum.Enum):
        SMALL = "s"
        BIG = "b"

    class Store(BaseModel):
        host: str = "here"
        port: int = Field(80, ge=1)

    class Order(BaseModel):
        item: CliPositionalArg[str]
        size: Size = Size.SMALL
        wrap: Literal["box", "bag"] = "box"
        count: int

    class Shop(BaseSettings, cli_parse_args=True, env_prefix="SHOP_", env_nested_delimiter="__"):
        store: Store = Store(port=81)
        tags: list[str] = Field(default_factory=list)
        rush: bool = False
        order: CliSubCommand[Order]

    def main():
        Shop()
        raise RuntimeError("the action ran")
"""


@both_versions
@pytest.mark.sampled
def test_the_snapshot_reads_lines_as_the_real_parser_does(requirements):
    full = "--store.port 9 --tags a,b --rush true order tea --size s --count 2"
    refused = ["--store.port 0", "--rush maybe", "order tea", "order tea --count x", "order tea --count 1 --wrap tin"]
    replay = Program(SOURCE, python_with(*requirements)).agrees([full, "order tea --count 1 --size b"], refused)[full]
    assert [replay.value_of(dest) for dest in ("store.port", "tags", "order.count")] == [9, ["a", "b"], 2]


def test_each_kind_of_break_blocks_and_a_widening_does_not():
    program = Program(SOURCE, current_python())
    assert program.breaks(
        ("port=81", "port=82"),
        ("ge=1", "ge=2"),
        ('"box", "bag"', '"box"'),
        ('host: str = "here"', 'host: str = "here"\n    zone: str = "a"'),
        ("rush: bool = False", 'rush: bool = Field(False, validation_alias="rush")\n    token: str'),
    ) == {
        "store.port: flag_default_changed",
        "store.port: range_narrowed",
        "order wrap: choices_narrowed",
        "rush: env_var_removed",
        "token: required_flag_added",
    }
    assert program.breaks(("ge=1", "ge=0"), ("count: int", "count: int = 1"), ('"bag"', '"bag", "tin"')) == set()


def test_a_program_that_only_keeps_its_settings_there_is_read_by_its_own_parser():
    source = """
        import pydantic_settings
        import argparse

        def main():
            parser = argparse.ArgumentParser()
            parser.add_argument("--count", type=int)
            parser.parse_args()
    """
    root = Program(source, current_python()).surface.root
    assert not root.from_help and [flag.type for flag in root.flags] == ["int"]
