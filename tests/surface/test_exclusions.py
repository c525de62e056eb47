import pytest

from interface_snapshot.compare.engine import compare
from interface_snapshot.surface.exclusions import exclude, is_excluded, unmatched
from interface_snapshot.surface.model import Command, Flag, Group
from interface_snapshot.surface.tree import Surface
from tests.compare.table import told
from tests.compare.test_unknowns import surface

FAST = Flag("fast", "bool", arity="0", spellings=("--fast", "-f"), negations=("--no-fast",))
SAFE = Flag("safe", "bool", arity="0", spellings=("--safe",))
NEEDED = Flag("fast", "bool", arity="0", spellings=("--fast",), required=True)


def acme(*flags, **fields):
    sync = Command("acme sync", runnable=True, local_flags=flags, **fields)
    return surface(Command("acme"), Command("acme labs"), Command("acme labs x"), sync).snapshot


def found(old, new, *entries):
    return list(map(told, compare(Surface(exclude(old, entries)), Surface(exclude(new, entries)))))


def test_an_entry_leaves_out_its_subtree_and_no_command_that_only_begins_alike():
    kept = exclude(acme(), ["acme labs", "acme syn"])
    assert [command.path for command in kept.commands] == ["acme", "acme sync"]


@pytest.mark.parametrize("spelling", ["--fast", "-f", "--no-fast"])
def test_any_spelling_excludes_the_flag_and_no_other(spelling):
    assert found(acme(FAST, SAFE), acme(), f"acme sync {spelling}") == ["flag_removed acme sync safe"]


def test_a_flag_takes_its_aliases_its_inherited_copies_and_its_place_in_groups_with_it():
    alias = Flag("quick", "bool", arity="0", spellings=("--quick",), alias_of="fast")
    grouped = acme(FAST, alias, SAFE, groups=(Group("exclusive", ("fast", "safe")),))
    assert exclude(grouped, ["acme sync --fast"]) == acme(SAFE)
    assert exclude(acme(inherited_flags=(FAST,)), ["acme --fast"]) == acme()
    assert exclude(acme(FAST), ["acme --fast"]) == acme(FAST)


def test_an_excluded_flag_may_not_break_the_lines_that_leave_it_out():
    entry = "acme sync --fast"
    assert found(acme(FAST), acme(NEEDED), entry) == ["required_flag_added acme sync fast"]
    for later in (acme(NEEDED, SAFE), acme(FAST, SAFE), acme(SAFE)):
        assert found(acme(NEEDED), later, entry) == ["flag_added acme sync safe"]


def test_an_entry_that_no_revision_has_is_named_with_the_nearest():
    entries = ["acme labs", "acme sync -f", "acme lab", "acme sync --fats", "other"]
    assert unmatched(entries, [acme(), acme(FAST, SAFE)]) == {
        "acme lab": "acme labs",
        "acme sync --fats": "acme sync --fast",
        "other": "",
    }


@pytest.mark.parametrize(
    ("name", "entry", "expected"),
    [
        ("acme export-beta", "acme *-beta", True),
        ("acme export-beta all", "acme *-beta", True),
        ("acme export all-beta", "acme *-beta", False),
        ("acme export-betamax", "acme *-beta", False),
        ("acme --use-beta", "acme *-beta", False),
        ("acme sync --x-fast", "acme * --x-*", True),
        ("acme", "acme *", False),
        ("acme ab", "acme ?*", False),
        ("acme [a]b", "acme [a]*", True),
    ],
)
def test_a_star_stands_for_a_part_of_one_word(name, entry, expected):
    assert is_excluded(name, [entry]) is expected


def test_a_pattern_leaves_out_the_commands_and_flags_that_it_fits():
    assert found(acme(FAST, SAFE), acme(), "acme s* --fa*") == ["flag_removed acme sync safe"]
    assert [command.path for command in exclude(acme(), ["acme l*"]).commands] == ["acme", "acme sync"]
    assert list(unmatched(["acme l*", "acme * --s*", "acme x*"], [acme(SAFE)])) == ["acme x*"]
