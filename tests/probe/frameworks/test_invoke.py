from functools import cache

from tests.probe.frameworks.environments import CURRENT, python_with
from tests.probe.frameworks.programs import Program

SOURCE = """
    from invoke import Collection, Program, task

    @task(iterable=["label"], incrementable=["verbose"])
    def build(c, clean=False, jobs=1, strip=True, label=None, verbose=0): raise SystemExit("acted")

    @task(aliases=["t"])
    def test(c, pattern="*"): raise SystemExit("acted")

    @task
    def copy(c, source, target): raise SystemExit("acted")

    @task(default=True)
    def serve(c, port="80"): raise SystemExit("acted")

    tasks = Collection(build, test, copy, Collection("docs", serve))
    main = Program(namespace=tasks, version="1.0").run
"""


@cache
def program():
    return Program(SOURCE, python_with(*CURRENT))


def test_the_snapshot_and_the_real_parser_agree():
    line = "-e build -c --no-strip -j4 -vv --label a t -p slow"
    accepted = [line, "copy --source a b", "docs --port 1", "docs.serve --echo", "--list"]
    replay = program().agrees(accepted, ["build -j x", "copy a", "test slow", "serve"])[line]
    assert replay.commands == ["build", "test"]
    assert [replay.value_of(dest) for dest in ("jobs", "strip", "verbose", "label")] == [4, False, 2, ["a"]]


def test_breaks_block():
    assert program().breaks(
        ("clean=False", "cache=False, clean=False"),
        ('aliases=["t"]', ""),
        ('pattern="*"', "pattern"),
        ("source, target", "target, source"),
        ('port="80"', "port=80"),
        ("default=True", ""),
    ) == {
        "build clean: flag_shorthand_changed",
        "build label: flag_shorthand_changed",
        "t: command_alias_removed",
        "test pattern: flag_became_required",
        "copy: positionals_rebound",
        "docs.serve port: flag_type_changed",
        "docs: command_alias_removed",
    }


def test_another_default_task_blocks():
    old = program().edited(("aliases=", "default=True, aliases="))
    assert old.breaks(("default=True, aliases=", "aliases=")) == {": bool_const_params_changed"}


def test_additions_pass_although_they_take_the_letter_of_a_core_flag():
    assert not program().breaks(('pattern="*"', 'pattern="*", fast=False, echo=False'), ("def copy(c", "def copy(ctx"))


def test_without_a_namespace_the_tasks_are_the_users():
    root = program().edited(("namespace=tasks, ", "")).surface.root
    assert (root.unknown, root.flag("collection").shorthand) == (("positionals",), "c")
