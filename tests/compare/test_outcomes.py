"""What a reference's two runs promise of a candidate's output."""

import json

import pytest

from interface_snapshot.compare.outcomes.changes import Outcomes
from interface_snapshot.compare.outcomes.output import output_changes
from interface_snapshot.compare.outcomes.text import ProgramVersion
from interface_snapshot.lines.examples import split_line
from interface_snapshot.lines.model import Outcome


def step(output):
    if isinstance(output, Outcome):
        return output
    return Outcome(0, output if isinstance(output, str) else json.dumps(output))


def changes(old, new, again=None, strictness="shape", argv=("list",)):
    """Each change as a sentence; one that blocks starts with `!`."""
    steps = Outcomes(step(old), step(old if again is None else again), step(new))
    found = output_changes(argv, steps, strictness, ProgramVersion("shop", ("1.0.0",)))
    return [("!" if change.breaks else "") + f"{change.place} {change.event}" for change in found]


def database(**columns):
    return Outcome(0, files={"a.db": str(columns)}, tables={"a.db": {"notes": columns}})


OTHER_VALUES = ["the output has other values"]
OTHER_TEXT = ["the output has other text"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"items": [{"id": 1}]}, {"items": [{"key": 1}]}, ["!$.items[].id is gone"]),
        ({"a b": {"c": 1}}, {}, ['!$["a b"] is gone']),
        ({"size": 1}, {"size": "1"}, ["!$.size is a string, and was a number"]),
        ({"ok": True}, {"ok": 1}, ["!$.ok is a number, and was a boolean"]),
        ({"tags": []}, {"tags": None}, ["!$.tags is null, and was an array"]),
        ([1], {"items": [1]}, ["!$ is an object, and was an array"]),
        ([{"id": 1}], [], ["!$[].id is gone"]),
        ([{"a": 1}, {"a": 2}], [{"a": 1}, {}], ["!$[].a is gone from some of the objects that had it"]),
        ([{"a": 1}, {}], [{"a": 1}, {}, {}], OTHER_VALUES),
        ([], [{"id": 1}], OTHER_VALUES),
        ({"a": 1}, {"a": 1.5}, OTHER_VALUES),
        ({"a": 1, "b": [{"c": 2}]}, '{\n "b": [{"c": 2, "d": 3}],\n "z": 0, "a": 1}', []),
        ({"a": 1}, 'Update now.\n{"a": 1}', ["!the output is no longer JSON"]),
        ({"a": 1.5}, '{"a": NaN}', ["!the output is no longer JSON"]),
        ("3\n", "3 files\n", ["!the output is no longer JSON"]),
        ('{"a": 1}\n{"a": 2}\n', '{"b": 1}\n{"b": 2}\n', ["!$.a is gone"]),
        ('{"a": 1}\n{"a": 2}\n', '{\n"a": 1}\n{\n"a": 2}\n', ["!the output is no longer JSON Lines"]),
        ('{"a": 1}\n{"a": 2}\n', '{"a": 1, "b": 0}\n{"a": 2, "b": 0}\n', []),
        ("id,name\n1,a\n", "id,kind,name\n1,x,a\n", ["!the column name moved from place 2 to 3"]),
        ("id\tname\n1\ta\n", "id\ttitle\n1\ta\n", ["!the column name is gone"]),
        ("id,name\n1,a\n", "id,name\n1,a\nDone.\n", ["!the output is no longer CSV"]),
        ("id,name\n1,a\n", 'id,name,kind\r\n1,"a",x\r\n', []),
        ("id,name\n1,a\n", "id,name\n1,b\n", OTHER_VALUES),
        ("1\ta\n2\tb\n", "a\t1\nb\t2\n", ["!column 1 moved to place 2"]),
        ("1\ta\n2\tb\n", "1\n2\n", ["!the number of columns is 1, and was 2"]),
        ("1\ta\n2\tb\n", "1\tc\n2\tb\n", OTHER_VALUES),
        ("Hello, world\nBye, all\n", "Hi, world\nBye, all\n", OTHER_TEXT),
        ("ok\n", "\x1b[32mok\x1b[0m\n", ["!the output has escape codes, although it goes to a pipe"]),
        ("\x1b[32mok\x1b[0m\n", "\x1b[31mok\x1b[0m\n", OTHER_TEXT),
        ("a\nb\n", Outcome(0, "a\n", "b\n"), ["!the output moved to standard error"]),
        ("a\n", Outcome(0, "a\n", "Slow today.\n"), []),
        (Outcome(0, files={"a": ""}), Outcome(0, files={"b": ""}), ["!the file a is no longer written"]),
        (Outcome(0, files={"a": "1"}), Outcome(0, files={"a": "2"}), ["the file a has other text"]),
        (Outcome(0), Outcome(0, files={"b": ""}), ["the file b is new"]),
        (database(id="INTEGER"), database(id="integer", more="TEXT"), []),
        (database(id="INTEGER"), database(id="TEXT"), ["!an SQLite column has the type TEXT, and had INTEGER"]),
        (database(id="INTEGER"), database(key="INTEGER"), ["!the SQLite column id is gone"]),
        (Outcome(0, files={"~/.cache/a": "", "a-1.0.0.zip": ""}), Outcome(0, files={"a-1.1.0.zip": ""}), []),
    ],
)
def test_the_shape_of_the_output_is_a_promise(old, new, expected):
    assert changes(old, new) == expected


@pytest.mark.parametrize(
    ("old", "again", "new", "expected"),
    [
        ("job a1 done", "job b2 done", "job c3 done", []),
        ("job a1 done", "job b2 done", "job c3 ready", OTHER_TEXT),
        ("a\nb\nc", "c\nb\na", "b\na\nc", []),
        ("a\nb\nc", "c\nb\na", "b\na\nd", OTHER_TEXT),
        ("a\nretry\nb", "a\nb", "a\nretry\nretry\nb", []),
        ({"id": "a"}, {"id": "b"}, {"id": "c"}, []),
        ({"id": "a"}, {"id": "b"}, {"id": 3}, ["!$.id is a number, and was a string"]),
        ({"a1": {"up": True}}, {"b2": {"up": True}}, {"c3": {"up": True}, "count": 1}, []),
        ({"a1": {"up": True}}, {"b2": {"up": True}}, {"c3": {"on": True}}, ["!$.*.up is gone"]),
        ({"a": 1}, "Try again.", "Anything.", []),
        (Outcome(0, files={"tmp1": ""}), Outcome(0, files={"tmp2": ""}), Outcome(0), []),
    ],
)
def test_what_differs_between_a_references_runs_promises_nothing(old, again, new, expected):
    assert changes(old, new, again) == expected


@pytest.mark.parametrize(
    ("old", "new", "differs"),
    [
        ("at 2026-01-02T03:04:05.678+00:00", "at 2027-11-12T13:14:15+00:00", False),
        ("Fri Jan  2 03:04:05 2026", "Sat Dec 12 13:14:15 2027", False),
        ("took 0.01s", "took 12.50s", False),
        ("took 500ms", "took 5ns", True),
        ("born 1990-01-15", "born Jan 15, 1990", True),
        ({"at": 1767225600}, {"at": 1767225600000}, True),
        ("version 1.0.0-beta.1", "version 1.0.0b1", True),
        ({"at": 1767225600}, {"at": 1767225999}, False),
        ("built by 1.0.0 today", "built by 1.1.0.dev3+g1a2b today", False),
        ("shop, version 0.9", "shop, version 0.10.1", False),
        ({"version": "0.9"}, {"version": "0.10"}, False),
        ("ratio 0.9", "ratio 0.8", True),
        ("listening on 10.0.0.1", "listening on 10.0.0.2", True),
        ("retry in 30 seconds", "retry in 60 seconds", True),
        ("a: 1\n", "a: 1", True),
        ({"a": 1}, {"a": 1, "b": 2}, True),
    ],
)
def test_exact_output_may_differ_only_in_times_and_the_programs_version(old, new, differs):
    assert [change[0] for change in changes(old, new, strictness="exact")] == (["!"] if differs else [])


def test_a_line_that_asks_for_the_version_may_print_any():
    assert changes("0.9\n", "0.10.1\n", argv=["--version"]) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"a": 1}, {"b": 1}, ["!$.a is gone"]),
        ({"_a": 1, "b": 1}, {"b": 1}, []),
        ({"a": {}}, {"a": None}, ["!$.a is null, and was an object"]),
        ({"a": None}, {"a": {}}, []),
        ([{"a": 1}], [], OTHER_VALUES),
        ("3\n", "3 files\n", OTHER_TEXT),
        ("Done.\n", "", ["!the output is empty"]),
        ("a\nb\n", Outcome(0, "a\n", "b\n"), OTHER_TEXT),
        ("ok\n", "\x1b[32mok\x1b[0m\n", ["the output has escape codes, although it goes to a pipe"]),
    ],
)
def test_an_automatic_line_promises_less(old, new, expected):
    assert changes(old, new, strictness="automatic") == expected


def test_a_version_that_a_command_computes_is_data():
    assert changes("1.0.1\n", "1.1.0\n", argv=["version", "patch"], strictness="exact") != []


def test_with_none_the_output_promises_nothing():
    assert changes({"a": 1}, "gone", strictness="none") == []


def test_a_line_is_split_as_a_shell_would():
    assert split_line("A='b c' shop find 'a > b' x=1") == ("shop", ["find", "a > b", "x=1"], {"A": "b c"})


@pytest.mark.parametrize("line", ["shop list | head", "shop list >out", "shop a && shop b", "shop 'open", "A=1", ""])
def test_a_line_that_needs_a_shell_is_refused(line):
    with pytest.raises(ValueError, match=r"no shell runs|no closing quotation|names no program"):
        split_line(line)
