import pytest

from tests.schema.builders import INTEGER, NULL, STRING, array, findings, mcp, record, three_way


def limit(default):
    return INTEGER | {"default": default}


def shape(kind, size):
    return record(["kind"], kind={"const": kind}, size=limit(size))


def found(old, new):
    return [(each.kind, each.flag, each.before, each.after) for each in findings(mcp(old), mcp(new))]


@pytest.mark.parametrize(
    ("schema", "place"),
    [
        (lambda n: record(x=limit(n)), "input.x"),
        (lambda n: record(x=array(record(y=limit(n)))), "input.x[].y"),
        (lambda n: record(x={"prefixItems": [STRING, limit(n)]}), "input.x[1]"),
        (lambda n: record(x={"additionalProperties": record(y=limit(n))}), "input.x.*.y"),
        (lambda n: record(x={"anyOf": [limit(n), NULL]}), "input.x"),
        (lambda n: {"allOf": [record(x=INTEGER), record(x=limit(n))]}, "input.x"),
        (lambda n: record(x={"$ref": "#/$defs/a"}) | {"$defs": {"a": limit(n)}}, "input.x"),
        (lambda n: record(x={"$ref": "#/$defs/a", "default": n}) | {"$defs": {"a": limit(2)}}, "input.x"),
        (lambda n: record(x=limit(n), more=array({"$ref": "#"})), "input.x"),
        (lambda n: record(x={"oneOf": [shape("a", 2), shape("b", n)]}), 'input.x(kind="b").size'),
        (lambda n: record(x={"anyOf": [record(a=limit(2)), record(b=limit(n))]}), "input.x.b"),
    ],
)
def test_a_changed_default_blocks_wherever_it_stands(schema, place):
    assert found(schema(1), schema(2)) == [("input_default_changed", "x", f"{place}: default 1", "2")]
    assert found(schema(1), schema(1.0)) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (record(x=limit(0)), record(x=limit(False)), ["input_default_changed"]),
        (record(x=limit(None)), record(x=limit(5)), ["input_default_changed"]),
        (record(x=limit(5)), record(x=limit(None)), ["input_default_changed"]),
        (record(x=limit(5)), record(x=INTEGER), ["input_default_removed"]),
        (record(x=limit(5)), record(["x"], x=INTEGER), ["input_became_required"]),
        (record(x=limit(5)), record(), ["input_property_removed"]),
        (record(x=limit(None)), record(x=INTEGER), []),
        (record(x=INTEGER), record(x=limit(5)), []),
        (record(x=limit(5)), record(x={"$ref": "#/$defs/a"}) | {"$defs": {"a": limit(5)}}, []),
        (record(x=limit(5)), record(x={"anyOf": [INTEGER, NULL], "default": 5}), []),
        (record(default={"const": 1}), record(default={"enum": [1, 2]}), []),
        ({"anyOf": [shape("a", 1), shape("b", 2)]}, {"anyOf": [shape("b", 2), shape("a", 1)]}, []),
    ],
)
def test_only_a_stated_default_is_protected(old, new, expected):
    assert [kind for kind, *_ in found(old, new)] == expected


def test_a_schema_with_too_many_alternatives_still_has_its_defaults_compared():
    def tangled(default, **notes):
        return record(x=limit(default)) | {"allOf": [{"anyOf": [{}, {"minProperties": n}]} for n in range(11)]} | notes

    assert [kind for kind, *_ in found(tangled(1), tangled(2))] == ["input_default_changed"]
    assert found(tangled(1), tangled(1, title="Other")) == []


def test_an_outputs_default_is_only_an_annotation():
    assert findings(mcp(outputSchema=record(x=limit(1))), mcp(outputSchema=record(x=limit(2)))) == []


def test_a_default_may_return_to_stable():
    stable = mcp(record(x=limit(1)))
    assert three_way(stable, mcp(record(x=limit(2))), stable) == ([], [])
