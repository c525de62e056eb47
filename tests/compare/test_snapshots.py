"""What only a snapshot can show: Cobra's rules, mixed formats, aliases at scale and repairs."""

import json
import subprocess
import sys

import pytest

from interface_snapshot.compare.engine import compare
from interface_snapshot.compare.findings import Witness
from interface_snapshot.compare.repairs import repairs
from interface_snapshot.surface.formats.reader import SnapshotReader
from interface_snapshot.surface.tree import Surface
from tests.compare.programs import SEVERITY
from tests.compare.table import real, told
from tests.compare.test_unknowns import page, surface, unreadable


def cobra(*commands, **rules):
    document = {"schema_version": 3, "rules": rules, "commands": commands}
    return Surface(SnapshotReader().read(json.dumps(document).encode(), "cobra.json"))


def command(path, *flags, **fields):
    return {"path": path, "runnable": True, "local_flags": flags, **fields}


def flag(name, type="string", **fields):
    return {"name": name, "type": type, **fields}


def shop(*flags):
    return cobra(command("shop", *flags))


def found(old, new):
    return list(map(told, compare(old, new)))


LIST, LOGS = command("shop list", aliases=["ls"]), command("shop logs")
# The reference, a candidate that breaks the rule, the finding's path, and a candidate that narrowly does not.
WHOLE_SNAPSHOT_RULES = {
    "command_alias_collision": (
        cobra(LIST, LOGS),
        cobra(LIST, LOGS | {"aliases": ["ls"]}),
        "shop ls",
        cobra(LIST, LOGS | {"aliases": ["l"]}),
    ),
    "snapshot_rules_changed": (
        cobra(LIST, excluded_flags=["help"]),
        cobra(LIST, excluded_flags=["help", "force"]),
        "shop",
        cobra(LIST | {"aliases": ["ls", "l"]}, excluded_flags=["help"]),
    ),
    "module_entry_removed": (
        surface(page("shop"), module_entries=("shop",)),
        surface(page("shop"), module_entries=()),
        "shop",
        surface(page("shop"), module_entries=None),
    ),
    "help_broken": (
        surface(page("shop", help_page="works")),
        surface(page("shop", help_page="crashes")),
        "shop",
        surface(page("shop", help_page="")),
    ),
    "command_became_unreadable": (surface(page("shop")), surface(unreadable("shop")), "shop", shop()),
    "flag_takes_help_word": (
        shop(flag("host")),
        shop(flag("host", shorthand="h")),
        "shop",
        shop(flag("host", shorthand="H")),
    ),
}


@pytest.mark.parametrize("kind", WHOLE_SNAPSHOT_RULES)
def test_a_rule_for_whole_snapshots_fires_and_spares_its_near_miss(kind):
    old, breaking, path, harmless = WHOLE_SNAPSHOT_RULES[kind]
    assert reported(old, breaking) == [(kind, path)]
    assert reported(old, harmless) == []


def reported(old, new):
    return [(finding.kind, finding.path) for finding in compare(old, new) if SEVERITY[finding.kind] != "addition"]


def test_help_that_was_broken_already_is_no_finding_and_a_crash_shows_its_line():
    works, crashes = (surface(page("shop"), page("shop list", help_page=state)) for state in ("works", "crashes"))
    assert compare(crashes, crashes) == compare(crashes, works) == []
    assert [finding.witness for finding in compare(works, crashes)] == [Witness(("list", "--help"), {}, "rejected")]


def test_a_module_entry_that_moves_is_removed_unless_it_moves_back_to_the_release():
    stable, base = (surface(page("shop"), module_entries=(name,)) for name in ("shop", "store"))
    assert found(stable, base) == ["module_entry_removed shop: shop =>"]
    assert len(repairs(compare(base, stable), compare(stable, base), stable, stable)) == 1


def test_a_flag_may_move_up_to_where_it_is_inherited():
    old = cobra(command("shop"), command("shop list", flag("out")))
    new = cobra(command("shop", flag("out")), command("shop list", inherited_flags=[flag("out")]))
    assert found(old, new) == ["flag_added shop out"]
    assert found(new, old) == ["flag_removed shop out"]


def test_a_cobra_flag_that_gains_a_bare_value_no_longer_takes_the_next_word():
    [finding] = compare(shop(flag("color")), shop(flag("color", no_opt="auto")))
    assert told(finding) == "flag_arity_changed shop color: one value => no value"
    assert finding.witness == Witness(("--color", "a"), {}, "reparsed")


def test_the_zero_of_a_new_type_is_no_new_default_but_another_value_is():
    retyped = "flag_type_changed shop id: string => int"
    assert found(shop(flag("id")), shop(flag("id", "int", default="0"))) == [retyped]
    assert found(shop(flag("id")), shop(flag("id", "int", default="7"))) == [
        "flag_default_changed shop id:  => 7",
        retyped,
    ]


def test_what_one_format_cannot_express_is_not_compared():
    ours = real('command(option("--format", "--as", type=Choice(["a"]), envvar="F"), argument("path"))').surface
    assert found(ours, shop(flag("format"))) == found(shop(flag("format")), ours) == []
    assert found(ours, shop()) == ["flag_removed shop format"]


def test_a_finding_is_reported_once_however_many_aliases_lead_to_it():
    paths = [" ".join(["shop"] + ["sub"] * depth) for depth in range(25)]
    above = [command(path, aliases=["a", "b", "c"]) for path in paths[:-1]]
    old, new = cobra(*above, command(paths[-1], flag("out"))), cobra(*above, command(paths[-1]))
    assert found(old, new) == [f"flag_removed {paths[-1]} out"]


def test_going_back_to_the_release_is_a_repair_and_going_elsewhere_is_not():
    stable, base, elsewhere = (shop(flag("jobs", "int", default=default)) for default in "123")

    def repaired(candidate):
        return repairs(compare(base, candidate), compare(stable, base), stable, candidate)

    assert repaired(stable) == {("flag_default_changed", "shop", "jobs", "", "2", "1")}
    assert repaired(elsewhere) == set()


def test_importing_the_rules_loads_nothing_heavy():
    heavy = "{'click', 'rich', 'git', 'deepdiff', 'jsonschema', 'argparse'}"
    code = f"import sys, interface_snapshot.compare.engine; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
