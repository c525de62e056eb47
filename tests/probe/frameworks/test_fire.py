from functools import cache

import pytest

from tests.probe.frameworks.environments import CURRENT, OTHER, python_with
from tests.probe.frameworks.programs import Program

SOURCE = """
    import logging
    import fire

    class Tags:
        def __init__(self, notes):
            self.notes = notes
        def drop(self, *names): raise SystemExit("acted")
        def show(self, **filters): raise SystemExit("acted")

    class Notes:
        def __init__(self, folder="."):
            self.folder = folder
            self.log = logging.getLogger()
            self.tags = Tags(self)
        def add(self, text, pinned=False): raise SystemExit("acted")
        def copy(self, source, target): raise SystemExit("acted")
        def most_recent(self, limit=10, *, per_page=5): raise SystemExit("acted")
        def archive(self): raise SystemExit("acted")
        @property
        def version(self): return "1.0"
        def _helper(self): ...

    def main():
        fire.Fire(Notes)
"""


@cache
def program(requirements=CURRENT):
    return Program(SOURCE, python_with(*requirements))


def paths(surface):
    return {path.removeprefix("shop ") for path in surface.commands} - {"shop"}


@pytest.mark.parametrize("requirements", [CURRENT, OTHER], ids=["0.7", "0.4"])
def test_the_snapshot_and_the_real_parser_agree(requirements):
    line = "copy --source a b --folder x"
    accepted = [line, "add milk --nopinned", "most-recent -l -3 --per-page=2", "tags drop a b", "tags show --any=1"]
    replays = program(requirements).agrees(accepted, ["add", "add milk --sticky", "most_recent 1 2", "drop"])
    assert replays[line].values == {"folder": ["x"], "source": ["a"], "target": ["b"]}
    assert replays["tags drop a b"].commands == ["tags", "drop"]


def test_fires_own_flags_do_not_end_a_replay():
    given, lacking = program().replay("add milk -- --verbose", "add -- --verbose")
    assert (given.value_of("text"), lacking.accepted) == ("milk", False)


def test_data_and_libraries_are_no_commands():
    expected = {"add", "archive", "copy", "most_recent", "tags", "tags drop", "tags show", "version"}
    assert paths(program().surface) == expected


def test_breaks_block():
    assert program().breaks(
        ("def archive", "def _archive"),
        ("pinned=False", "pinned=False, private=False"),
        ("source, target", "target, source"),
        ("limit=10", "limit=25"),
        ("per_page=5", "per_page"),
        (", **filters", ""),
    ) == {
        "archive: command_removed",
        "add pinned: flag_shorthand_changed",
        "copy: positionals_rebound",
        "most_recent limit: flag_default_changed",
        "most_recent per_page: flag_became_required",
        "tags show: parser_setting_changed",
    }


def test_internal_names_and_additions_pass():
    assert not program().breaks(
        ("self.log =", "self.logger ="),
        ("self.folder =", "self.home ="),
        ("*names", "*labels"),
        ("pinned=False", "pinned=False, color=None"),
        ("source, target", "source, target='.'"),
        ("def _helper", "def count"),
    )


def test_without_a_component_the_programs_own_functions_are_the_commands():
    source = """
        import os, fire
        from json import dumps
        LIMIT = 3
        class Failure(Exception): ...
        class Deploy:
            def __init__(self, region):
                os._exit(9)
        def greet(name): ...
        def main():
            fire.Fire()
    """
    surface = Program(source, python_with(*CURRENT)).surface
    assert paths(surface) == {"Deploy", "greet", "main"}
    assert surface.commands["shop Deploy"].flag("region").required


def test_what_a_failing_constructor_did_not_set_is_unknown():
    commands = program().edited(("self.log = logging.getLogger()", "open('missing')")).surface.commands
    assert commands["shop tags"].unknown == ("flags",)
    assert commands["shop add"].flag("pinned")
