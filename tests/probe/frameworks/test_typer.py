"""typer rebuilt its types in 0.29, and has changed their internals in most releases since."""

import pytest

from interface_snapshot.errors import UnknownRelease
from tests.probe.frameworks.environments import python_with
from tests.probe.frameworks.programs import Program

SOURCE = """
    import enum, pathlib, typer
    from typing import List, Tuple

    class Size(enum.Enum):
        SMALL = "small"
        BIG = "big"

    main = typer.Typer(add_completion=False)

    @main.command()
    def order(
        item: str,
        count: int = typer.Option(1, min=1, max=9),
        size: List[Size] = typer.Option([]),
        at: Tuple[str, int] = typer.Option(("a", 1)),
        log: typer.FileTextWrite = typer.Option(None),
        into: pathlib.Path = typer.Option(None, file_okay=False),
    ): raise SystemExit("acted")
"""
CHECKED = """
    import typer
    from typing import Annotated
    from pydantic import Field

    main = typer.Typer(add_completion=False)

    @main.command()
    def order(
        count: Annotated[int, typer.Option(gt=0, lt=10)] = 1,
        ratio: Annotated[float, typer.Option(gt=0.0, le=1.0)] = 0.5,
        both: Annotated[int, Field(ge=2, le=50), typer.Option(ge=0, le=8)] = 3,
        ports: list[Annotated[int, Field(le=99)]] = [],
        pairs: Annotated[list[tuple[str, int]], typer.Option()] = [],
        code: Annotated[str, Field(max_length=4)] = "a",
    ): raise SystemExit("acted")
"""


@pytest.mark.parametrize("version", ["0.28.0", "0.29.0", "0.30.3", "0.31.1"])
def test_an_earlier_release_gives_the_same_commands_and_replays(version):
    program = Program(SOURCE, python_with(f"typer=={version}"))
    line = "tea --count 9 --size big --size small --at b 2 --log out.txt"
    replay = program.agrees([line], ["tea --count 10", "tea --size huge", "tea --at b c", "tea --at b"])[line]
    assert [replay.value_of(dest) for dest in ("count", "log")] == [9, "out.txt"]
    assert program.breaks_in(Program(SOURCE)) == set()


def test_open_bounds_and_pydantics_checks_are_read_as_the_real_parser_applies_them():
    accepted = ["--count 1", "--count 9", "--ratio 1", "--both 2", "--both 8", "--ports 99", "--pairs a 1 --pairs b 2"]
    refused = ["--count 0", "--count 10", "--ratio 0", "--both 1", "--both 9", "--ports 100", "--pairs a b"]
    Program(CHECKED).agrees(accepted, refused)


def test_a_tighter_check_blocks_and_the_same_range_in_other_words_does_not():
    program = Program(CHECKED)
    assert program.breaks(("lt=10", "lt=9"), ("le=99", "lt=99")) == {
        "count: range_narrowed",
        "ports: range_narrowed",
    }
    assert program.breaks(("gt=0, lt=10", "ge=1, le=9"), ("le=50", "le=40"), ("le=99", "lt=100")) == set()


def test_internals_that_the_adapter_does_not_know_are_not_blamed_on_the_program():
    source = """
        import typer
        app = typer.Typer()

        @app.command()
        def order(count: int = 1): ...

        main = typer.main.get_command(app)
        main.params[0].type_descriptor = object()
    """
    with pytest.raises(UnknownRelease, match="the adapter for click does not know the release"):
        Program(source).surface  # noqa: B018 (it captures)
