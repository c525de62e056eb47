import jsonschema
import pytest

from tests.schema.builders import INTEGER, NULL, NUMBER, STRING, array, blocking, findings, mcp, record

CLOSED = {"additionalProperties": False}
CIRCLE = record(["kind"], kind={"const": "circle"}, radius=NUMBER)
SQUARE = record(["kind"], kind={"const": "square"}, side=NUMBER)


def input_findings(old, new):
    return findings(mcp(record(x=old)), mcp(record(x=new)))


def output_findings(old, new):
    return blocking(findings(mcp(outputSchema=record(x=old)), mcp(outputSchema=record(x=new))))


def tree(leaf):
    node = record(value=leaf, children=array({"$ref": "#/$defs/node"}))
    return mcp(record(root={"$ref": "#/$defs/node"}) | {"$defs": {"node": node}})


@pytest.mark.parametrize(
    ("narrow", "wide", "kind", "before", "after"),
    [
        (INTEGER, NUMBER, "type_narrowed", "input.x: number", "integer"),
        (STRING, {"anyOf": [STRING, NULL]}, "type_narrowed", "input.x: null or string", "string"),
        (STRING, {}, "type_narrowed", "input.x: anything", "string"),
        (array(INTEGER), array(NUMBER), "type_narrowed", "input.x[]: number", "integer"),
        ({"const": "a"}, {"enum": ["a", "b"]}, "values_removed", 'input.x: "b"', ""),
        ({"enum": [0]}, {"enum": [0, False]}, "values_removed", "input.x: false", ""),
        ({"enum": ["b"]}, STRING, "limit_tightened", "input.x: any string", 'one of "b"'),
        (NUMBER | {"maximum": 5}, NUMBER, "limit_tightened", "input.x: no maximum", "maximum 5"),
        (
            NUMBER | {"exclusiveMinimum": 0},
            NUMBER | {"minimum": 0},
            "limit_tightened",
            "input.x: minimum 0",
            "exclusiveMinimum 0",
        ),
        (
            STRING | {"maxLength": 80},
            STRING | {"maxLength": 99},
            "limit_tightened",
            "input.x: maxLength 99",
            "maxLength 80",
        ),
        (array(STRING, minItems=1), array(STRING), "limit_tightened", "input.x: minItems 0", "minItems 1"),
        (array(STRING, uniqueItems=True), array(STRING), "limit_tightened", "input.x: repeated items", "uniqueItems"),
        (
            {"type": "integer", "multipleOf": 4},
            {"type": "integer", "multipleOf": 2},
            "limit_tightened",
            "input.x: multipleOf 2",
            "multipleOf 4",
        ),
        (record(["a"], a=STRING), record(a=STRING), "became_required", "input.x.a: optional", "required"),
        (record() | CLOSED, record(a=STRING) | CLOSED, "property_removed", "input.x.a", ""),
        (record() | CLOSED, record(), "type_narrowed", "input.x.*: anything", "nothing"),
        (
            {"oneOf": [CIRCLE]},
            {"oneOf": [CIRCLE, SQUARE]},
            "type_narrowed",
            'input.x: object kind="square"',
            "no such branch",
        ),
        (STRING | {"pattern": "^b"}, STRING, "undecidable", "input.x: {}", '{"pattern":"^b"}'),
        (STRING | {"not": {"const": "a"}}, STRING, "undecidable", "input.x: {}", '{"not":{"const":"a"}}'),
    ],
)
def test_an_input_may_widen_but_not_narrow(narrow, wide, kind, before, after):
    found = input_findings(wide, narrow)
    assert blocking(found) == [(f"input_{kind}", "x", before, after)]
    assert jsonschema.Draft202012Validator(record(x=wide)).is_valid(found[0].example)
    assert not jsonschema.Draft202012Validator(record(x=narrow)).is_valid(found[0].example)
    assert input_findings(narrow, wide) == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"type": ["string", "null"]}, {"anyOf": [NULL, STRING]}),
        ({"anyOf": [STRING, INTEGER]}, {"oneOf": [INTEGER, STRING]}),
        ({"oneOf": [CIRCLE, SQUARE]}, {"anyOf": [SQUARE, CIRCLE]}),
        ({"enum": ["a", "b"]}, {"oneOf": [{"const": "b"}, STRING | {"const": "a"}]}),
        ({"type": "boolean"}, {"enum": [True, False]}),
        (INTEGER | {"minimum": 1}, INTEGER | {"exclusiveMinimum": 0.0}),
        (INTEGER | {"minimum": 1, "maximum": 3}, {"enum": [1, 2.0, 3]}),
        (NUMBER | {"minimum": 0, "exclusiveMinimum": True}, NUMBER | {"exclusiveMinimum": 0}),
        (record(["a"], a=STRING, b=NUMBER), {"allOf": [record(["a"], a=STRING), record(b=NUMBER)]}),
        (array([STRING], additionalItems=False), array(False, prefixItems=[STRING])),
        ({"type": "array"}, array({}, minItems=0, uniqueItems=False)),
        ({"type": "object"}, record() | {"additionalProperties": {}, "propertyNames": STRING, "required": None}),
        (STRING, {"anyOf": [{"not": {}}, STRING]}),
        (STRING, STRING | {"title": "T", "deprecated": True, "x-order": 1}),
        (STRING | {"pattern": r"\p{L}"}, {"allOf": [STRING, {"pattern": r"\p{L}"}]}),
    ],
)
def test_equivalent_spellings_give_no_finding(one, other):
    assert input_findings(one, other) == input_findings(other, one) == []
    assert output_findings(one, other) == output_findings(other, one) == []


def test_a_declared_property_may_not_leave_even_an_open_object():
    (found,) = findings(mcp(record(a=STRING)), mcp(record()))
    assert (found.identity, found.example) == (("input_property_removed", "post", "a", "find", "input.a", ""), None)


def test_a_new_optional_property_is_an_addition_unless_it_narrows_a_typed_map():
    assert [(f.kind, f.flag) for f in findings(mcp(record()), mcp(record(a=STRING)))] == [("parameter_added", "a")]
    typed = {"additionalProperties": NUMBER}
    assert blocking(findings(mcp(typed), mcp(typed | record(a=INTEGER)))) == [
        ("input_type_narrowed", "a", "input.a: number", "integer")
    ]


def test_arguments_are_an_object_whether_or_not_the_schema_says_so():
    assert findings(mcp({"title": "Anything"}), mcp({"type": "object"})) == []


def test_a_change_in_a_recursive_definition_is_found_once():
    (found,) = findings(tree(NUMBER), tree(INTEGER))
    assert (found.before, found.example) == ("input.root.value: number", {"root": {"value": 0.5}})
    assert findings(tree(INTEGER), tree(NUMBER)) == []


def test_the_same_change_in_two_branches_has_two_identities():
    old, new = ({"oneOf": [record(["k"], k={"const": k}, n=number) for k in "ab"]} for number in (NUMBER, INTEGER))
    assert [f.before for f in input_findings(old, new)] == ['input.x(k="a").n: number', 'input.x(k="b").n: number']


def test_a_new_branch_that_overlaps_a_one_of_rejects_old_values():
    (found,) = input_findings({"oneOf": [INTEGER, STRING]}, {"oneOf": [INTEGER, STRING, NUMBER]})
    assert (found.kind, found.example) == ("input_undecidable", {"x": 1})


def test_a_change_behind_an_opaque_keyword_shows_its_difference():
    old, new = (mcp(record(x={"contains": {"$ref": "#/$defs/d"}}) | {"$defs": {"d": d}}) for d in (NUMBER, INTEGER))
    (found,) = findings(old, new)
    assert found.kind == "input_undecidable"
    assert found.detail == """Value of root['contains']['type'] changed from "number" to "integer"."""


def test_a_keyword_of_no_known_vocabulary_may_not_even_go():
    assert blocking(input_findings(STRING | {"nullable": True}, STRING)) == [
        ("input_undecidable", "x", 'input.x: {"nullable":true}', "{}")
    ]


def test_old_drafts_ignore_what_stands_beside_a_reference():
    schema = record(x={"$ref": "#/definitions/d", "maxLength": 1}) | {"definitions": {"d": STRING}}
    found = findings(mcp(schema | {"$schema": "http://json-schema.org/draft-07/schema#"}), mcp(schema))
    assert [(f.kind, f.example) for f in found] == [("input_limit_tightened", {"x": "aa"})]


def test_long_changes_are_abridged_and_stay_distinct():
    first, second = (input_findings(STRING, STRING | {"pattern": "a" * 500 + end})[0].after for end in "bc")
    assert first != second and len(first) < 200


def test_too_many_alternatives_are_undecidable():
    def tangle(limit):
        return {"allOf": [{"anyOf": [{"minLength": n}, {"maxLength": limit}]} for n in range(20)]}

    assert [f.kind for f in input_findings(tangle(1), tangle(2))] == ["input_undecidable"]


@pytest.mark.parametrize(
    ("narrow", "wide", "kind", "before", "after"),
    [
        (STRING, {"type": ["string", "null"]}, "type_widened", "output.x: string", "null or string"),
        ({"enum": ["a"]}, {"enum": ["a", "b"]}, "values_added", "", 'output.x: "b"'),
        (array({}, minItems=1), array({}), "limit_loosened", "output.x: minItems 1", "minItems 0"),
        (record(["a"], a=STRING), record(a=STRING), "became_optional", "output.x.a: required", "optional"),
        (record(["a"], a=STRING) | CLOSED, record() | CLOSED, "property_removed", "output.x.a", ""),
        (record(a=STRING), record(), "property_removed", "output.x.a", ""),
        (STRING | {"format": "uri"}, STRING, "undecidable", 'output.x: {"format":"uri"}', "{}"),
    ],
)
def test_an_output_may_narrow_or_gain_properties_but_not_widen(narrow, wide, kind, before, after):
    assert output_findings(narrow, wide) == [(f"output_{kind}", "", before, after)]
    assert output_findings(wide, narrow) == []


def test_a_closed_branch_of_an_output_union_may_gain_a_required_property_but_not_lose_one():
    fuller = record(["kind", "area"], kind={"const": "circle"}, radius=NUMBER, area=NUMBER)
    lean, full = ({"oneOf": [circle | CLOSED, SQUARE | CLOSED]} for circle in (CIRCLE, fuller))
    assert output_findings(lean, full) == []
    assert output_findings(full, lean) != []


def test_an_object_may_be_split_by_its_tag():
    whole = record(["kind"], kind={"enum": ["a", "b"]}, size=NUMBER)

    def split(size):
        first, second = (record(["kind"], kind={"const": tag}, size=each) for tag, each in (("a", NUMBER), ("b", size)))
        return {"oneOf": [first, second]}

    assert blocking(input_findings(whole, split(NUMBER))) == []
    assert blocking(input_findings(whole, split(INTEGER))) != []


def test_a_format_that_every_string_has_is_no_limit():
    assert input_findings(STRING, STRING | {"format": "password"}) == []
    assert blocking(input_findings(STRING, STRING | {"format": "email"})) != []
