import subprocess
import sys

import pytest

from interface_snapshot.schema.rules import RULES
from tests.schema.builders import blocking, findings, mcp, parameter, raw, three_way, tool

PAGES = {"strategy": "page", "index": {"parameter": "page"}, "done": {"kind": "empty"}}


def changed(old, new):
    return blocking(findings(raw(old), raw(new)))


def kinds(old, new):
    return [row[0] for row in changed(old, new)]


def test_every_rule_has_its_own_kind_and_a_headline_that_fills():
    assert len({rule.kind for rule in RULES}) == len(RULES)
    assert all(rule.headline.format(subject="s", before="b", after="a") for rule in RULES)


def test_a_finding_names_the_tool_and_its_command():
    found = findings(raw(tool("to")), raw(tool("from"), tool(id="box.open", path="box open")))
    assert [finding.identity for finding in found] == [
        ("tool_added", "post box open", "", "box.open", "", ""),
        ("parameter_added", "post box ship", "from", "box.ship", "", ""),
        ("parameter_removed", "post box ship", "to", "box.ship", "", ""),
    ]


def test_a_lost_product_is_reported_through_its_tools_or_else_by_itself():
    old = raw(tool())
    old["products"].append({"id": "empty"})
    new = {"kind": "schema", "products": [{"id": "crate", "tools": [tool()]}]}
    assert blocking(findings(old, new)) == [("tool_product_removed", "", "empty", ""), ("tool_removed", "", "", "")]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({}, {"path": "send"}, ("tool_path_changed", "box ship", "send")),
        ({}, {"path": " box ship "}, None),
        ({}, {"risk": "high"}, ("tool_safety_changed", "risk low", "risk high")),
        ({}, {"description": "Other words.", "novel": 1}, None),
        ({}, {"interface_ref": 1}, ("tool_interface_changed", "no interface_ref", "interface_ref 1")),
        ({"interface_ref": {"a": 1, "b": 2}}, {"interface_ref": {"b": 2.0, "a": 1}}, None),
        ({"dry_run": True}, {"dry_run": 1}, ("tool_dry_run_changed", "dry_run true", "dry_run 1")),
        ({"dry_run": None}, {"dry_run": True}, None),
        (
            {"result": {"outcomes": ["success"]}},
            {"result": {"outcomes": ["pending"]}},
            ("output_outcome_added", "", "pending"),
        ),
        ({"result": {"outcomes": ["success", "pending"]}}, {"result": {"outcomes": ["success"]}}, None),
        ({"result": {"data_schema": {}}}, {}, ("output_schema_removed", "", "")),
        ({}, {"result": {"data_schema": {"type": "array"}}}, None),
    ],
)
def test_tool_fields(old, new, expected):
    assert changed(tool(**old), tool(**new)) == ([(expected[0], "", *expected[1:])] if expected else [])


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({}, {"type": "integer"}, ("type_changed", 'type "string"', 'type "integer"')),
        ({}, {"interface_type": "x"}, ("type_changed", "no interface_type", "interface_type x")),
        ({"interface_type": "x"}, {}, None),
        ({"format": "uri"}, {}, ("type_changed", "format uri", "no format")),
        ({"property": "a"}, {"property": "b"}, ("property_changed", "property a", "property b")),
        ({"property": "a"}, {"property": "a "}, None),
        ({"default": False}, {"default": 0}, ("default_changed", "default false", "default 0")),
        ({"default": 3}, {"default": 3.0, "interface_default": None}, None),
        ({}, {"required": True}, ("became_required", "optional", "required")),
        ({"required": True}, {"cli_required": True}, ("became_required", "required", "cli_required")),
        ({}, {"required_when": "x"}, ("became_required", "optional", 'required_when "x"')),
        ({"required": True, "cli_required": True, "required_when": "x"}, {}, None),
        ({"enum": ["a", "b"]}, {"enum": ["a", "c"]}, ("enum_narrowed", '["b"]', "")),
        ({}, {"enum": ["a"]}, ("enum_narrowed", 'any value but ["a"]', "")),
        ({"enum": ["a"]}, {"enum": ["b", "a"]}, None),
        ({"enum": ["a"]}, {}, None),
    ],
)
def test_parameter_fields(old, new, expected):
    found = changed(tool({"to": parameter(**old)}), tool({"to": parameter(**new)}))
    assert found == ([(f"parameter_{expected[0]}", "to", *expected[1:])] if expected else [])


@pytest.mark.parametrize("demand", [{"required": True}, {"cli_required": True}, {"required_when": "x"}])
def test_a_new_parameter_must_be_optional(demand):
    assert kinds(tool(), tool({"to": parameter(**demand)})) == ["parameter_required_added"]
    assert kinds(tool(), tool("to")) == []


def test_the_required_list_means_the_same_as_the_field():
    assert kinds(tool({"to": parameter(required=True)}), tool("to", required=["to"])) == []
    assert kinds(tool("to"), tool("to", required=["to"])) == ["parameter_became_required"]


def with_positionals(words):
    """`a!` is required and `a*` variadic."""
    return tool(
        positionals=[
            {"name": word[0], "index": index, "type": "string", "required": "!" in word, "variadic": "*" in word}
            for index, word in enumerate(words.split())
        ]
    )


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a b", "a", "removed"),
        ("a", "b", "changed"),
        ("a", "a!", "changed"),
        ("a*", "a", "changed"),
        ("a b", "a* b", "changed"),
        ("a", "a b!", "inserted"),
        ("a*", "a* b", "inserted"),
        ("a!", "a b", None),
        ("a b", "a b*", None),
    ],
)
def test_positionals(old, new, expected):
    assert kinds(with_positionals(old), with_positionals(new)) == ([f"tool_positional_{expected}"] if expected else [])


@pytest.mark.parametrize(
    ("kind", "old", "new", "expected"),
    [
        ("mutually_exclusive", "", "ab", "added"),
        ("mutually_exclusive", "", "axy", None),
        ("mutually_exclusive", "ab", "abc", "changed"),
        ("mutually_exclusive", "ab", "xba", None),
        ("mutually_exclusive", "ab", "", "removed"),
        ("require_together", "ab", "abx", "changed"),
        ("require_together", "", "ax", "added"),
        ("require_together", "", "xy", None),
        ("require_one_of", "", "xy", "added"),
        ("require_one_of", "ab", "a", "changed"),
        ("require_one_of", "ab ac", "abc", "removed"),
        ("require_one_of", "a ab", "abc ax", None),
        ("forbidden", "", "ab", "unknown"),
        ("forbidden", "ab", "ab", None),
    ],
)
def test_constraints(kind, old, new, expected):
    before, after = ({kind: [list(group) for group in groups.split()]} for groups in (old, new))
    found = kinds(tool("a b c", constraints=before), tool("a b c x y", constraints=after))
    assert found == ([f"tool_constraint_{expected}"] if expected else [])


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (PAGES, None, ["pagination_removed"]),
        (PAGES, PAGES | {"index": {"parameter": "page", "start": 0}}, ["pagination_changed"]),
        (PAGES, PAGES | {"index": {"parameter": "page", "start": 1}}, []),
        ({"kind": "cursor", "meta_path": "a"}, {"kind": "cursor", "meta_path": "b"}, ["pagination_changed"]),
        (None, PAGES, []),
    ],
)
def test_pagination(old, new, expected):
    assert kinds(tool("page", pagination=old), tool("page", pagination=new)) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"readOnlyHint": True}, {}, ("readOnlyHint true", "no readOnlyHint")),
        ({"openWorldHint": False}, {"openWorldHint": True}, ("openWorldHint false", "openWorldHint true")),
        ({"destructiveHint": False}, {"readOnlyHint": True}, None),
        ({}, {"destructiveHint": True}, None),
        ({"idempotentHint": False}, {"idempotentHint": True}, None),
    ],
)
def test_hints_block_only_when_less_safe_than_declared(old, new, expected):
    found = blocking(findings(mcp(annotations=old), mcp(annotations=new)))
    assert found == ([("tool_hint_weakened", "", *expected)] if expected else [])


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (None, "required", ["tool_task_required"]),
        ("optional", "required", ["tool_task_required"]),
        ("optional", None, ["tool_task_support_removed"]),
        ("required", "optional", []),
        (None, "optional", []),
        ("forbidden", None, []),
    ],
)
def test_a_tool_may_offer_tasks_but_not_start_to_require_them(old, new, expected):
    found = findings(mcp(execution={"taskSupport": old}), mcp(execution={"taskSupport": new}))
    assert [finding.kind for finding in found] == expected


def test_returning_a_broken_tool_to_stable_is_no_finding():
    stable = raw(tool("to"))
    assert three_way(stable, raw(tool("destination", risk="high")), stable) == ([], [])


def test_one_parameter_may_return_to_stable_while_additions_stay_protected():
    stable, base = raw(tool("to")), raw(tool({"to": parameter("integer"), "note": parameter(), "tag": parameter()}))
    assert three_way(stable, base, raw(tool("to note"))) == ([("parameter_removed", "tag")], [])


def test_returning_to_stable_is_a_finding_where_the_base_broke_nothing():
    stable = raw(tool("to"))
    assert three_way(stable, raw(tool("to note")), stable) == ([("parameter_removed", "note")], [])


def test_listing_the_rules_loads_neither_the_model_nor_the_json_schema_engine():
    script = """
import sys
from interface_snapshot.schema.rules import RULES
assert not {"interface_snapshot.schema.model", "interface_snapshot.schema.json_schema"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_nothing_heavy_is_imported_when_only_annotations_differ():
    script = """
import sys
from tests.schema.builders import *
assert not findings(mcp(record(a={"enum": [1]})), mcp(record(a={"enum": [1], "title": "A"})))
assert not {"jsonschema", "deepdiff"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
