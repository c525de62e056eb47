"""No pair of schemas is called compatible while jsonschema shows old arguments rejected."""

import copy
import json
import os

from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from interface_snapshot.schema.json_schema.inclusion import Inclusion
from interface_snapshot.schema.json_schema.node import Reader
from tests.schema.builders import blocking, findings, mcp, read, record

SEEDED = settings(
    max_examples=int(os.environ.get("SCHEMA_EXAMPLES", 150)), derandomize=True, database=None, deadline=None
)
SCALARS = [None, True, False, -1, 0, 1, 2, 3, 4, 6, 0.5, 2.5, "", "a", "b", "ab", "abc"]
SCALAR_TYPES = ["null", "boolean", "integer", "number", "string"]
NAMES = ["a", "b", "ab", "c"]
BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]
SIZES = [edge + noun for edge in ("min", "max") for noun in ("Length", "Items", "Properties")]


def some_value(rng, depth=2):
    kind = rng.randrange(4) if depth else 0
    if kind < 2:
        return rng.choice(SCALARS)
    if kind == 2:
        return [some_value(rng, depth - 1) for _ in range(rng.randrange(4))]
    return {name: some_value(rng, depth - 1) for name in rng.sample(NAMES, rng.randrange(4))}


def wild_schema(rng, depth=2, nested=False):
    """Any mix of keywords. It recurses only below a property or an item."""
    if rng.random() < 0.12:
        return rng.choice([True, False, {"$ref": "#/$defs/d"} if nested else {}])

    def part():
        return wild_schema(rng, depth - 1, nested=True)

    def same():
        return wild_schema(rng, depth - 1, nested)

    makers = [
        lambda: {"type": rng.sample([*SCALAR_TYPES, "array", "object"], rng.randint(1, 2))},
        lambda: {"enum": [some_value(rng, 1) for _ in range(rng.randint(1, 3))]},
        lambda: {"const": rng.choice(SCALARS)},
        lambda: {rng.choice(BOUNDS): rng.choice([0, 1, 2.5, 3])},
        lambda: {rng.choice(SIZES): rng.randrange(3)},
        lambda: {"multipleOf": rng.choice([0.5, 1, 2, 3])},
        lambda: {"pattern": rng.choice(["^a", "b"])},
        lambda: {"uniqueItems": rng.random() < 0.7},
        lambda: {"required": rng.sample(NAMES, rng.randint(1, 2))},
        lambda: {"dependentRequired": {rng.choice(NAMES): [rng.choice(NAMES)]}},
    ]
    if depth:
        makers += 2 * [
            lambda: {"properties": {name: part() for name in rng.sample(NAMES, rng.randint(1, 2))}},
            lambda: {"patternProperties": {rng.choice(["^a", "b"]): part()}},
            lambda: {rng.choice(["items", "additionalProperties"]): part()},
            lambda: {rng.choice(["contains", "propertyNames", "unevaluatedProperties", "unevaluatedItems"]): part()},
            lambda: {"prefixItems": [part() for _ in range(rng.randint(1, 2))]},
            lambda: {rng.choice(["allOf", "anyOf", "oneOf"]): [same() for _ in range(rng.randint(1, 3))]},
            lambda: {"not": same()},
            lambda: {"if": same(), rng.choice(["then", "else"]): same()},
        ]
    return {key: value for maker in rng.sample(makers, rng.randint(1, 3)) for key, value in maker().items()}


def typed_schema(rng, depth=2, nested=False):
    """Every object declares the same names, so no property is ever the new optional one that the rules allow."""
    kind = rng.randrange(5) if depth else 0
    if kind == 0:
        return {"type": rng.sample(SCALAR_TYPES, rng.randint(1, 2)), "allOf": [wild_schema(rng, 0)]}
    if kind == 1:
        return {rng.choice(["anyOf", "oneOf"]): [typed_schema(rng, depth - 1, nested) for _ in range(2)]}
    if kind == 2 and nested:
        return {"$ref": "#/$defs/d"}
    if kind == 3:
        return {"type": "array", "items": typed_schema(rng, depth - 1, True), rng.choice(SIZES): rng.randrange(3)}
    properties = {name: typed_schema(rng, depth - 1, True) for name in "ab"}
    rest = rng.choice([True, False, typed_schema(rng, 0)])
    return record(rng.sample("ab", rng.randrange(2)), **properties) | {"additionalProperties": rest}


def edited(rng, old, other):
    """Mostly the old schema, with some parts taken from the other."""
    if isinstance(old, dict) and isinstance(other, dict) and rng.random() < 0.9:
        new, key = dict(old), rng.choice(sorted(old.keys() | other.keys()) or [""])
        if key in old and key in other:
            new[key] = edited(rng, old[key], other[key])
        elif key in other:
            new[key] = other[key]
        else:
            new.pop(key, None)
        return new
    if isinstance(old, list) and isinstance(other, list) and old and other and rng.random() < 0.7:
        index = rng.randrange(len(old))
        return [*old[:index], edited(rng, old[index], rng.choice(other)), *old[index + 1 :]]
    return copy.deepcopy(other)


def schema_pairs(rng, make):
    old = record(["x"], x=make(rng, 2, True)) | {"$defs": {"d": make(rng)}}
    for _ in range(4):
        new = copy.deepcopy(old)
        holder, key = rng.choice(3 * [(new["properties"], "x")] + [(new["$defs"], "d")])
        holder[key] = edited(rng, holder[key], make(rng))
        yield from ((old, new), (new, old))


def assert_none_rejected(rng, old, new):
    before, after = Draft202012Validator(old), Draft202012Validator(new)
    for value in [*SCALARS, [], {}, *(some_value(rng) for _ in range(60))]:
        assert after.is_valid({"x": value}) or not before.is_valid({"x": value}), json.dumps([old, new, value])


def is_typed(schema):
    """Whether an edit has left the schema in the form that `typed_schema` promises."""
    if "$ref" in schema or "anyOf" in schema or "oneOf" in schema:
        return len(schema) == 1 and all(map(is_typed, schema.get("anyOf", schema.get("oneOf", []))))
    parts = [*schema.get("properties", {}).values(), schema.get("items"), schema.get("additionalProperties")]
    complete = {"object": {*schema.get("properties", ())} == {"a", "b"}, "array": "items" in schema}
    is_sound = "type" in schema and complete.get(str(schema["type"]), True)
    return is_sound and all(is_typed(part) for part in parts if isinstance(part, dict))


@SEEDED
@given(st.randoms(use_true_random=True))
def test_proved_inclusion_holds_for_any_keywords(rng):
    for old, new in schema_pairs(rng, wild_schema):
        inner, outer = (Reader(read(mcp(schema)).tools[0].input).root for schema in (old, new))
        if old != new and not Inclusion().differences(inner, outer, "exact"):
            assert_none_rejected(rng, old, new)


@SEEDED
@given(st.randoms(use_true_random=True))
def test_a_compatible_input_rejects_no_old_arguments_and_every_example_is_real(rng):
    for old, new in schema_pairs(rng, typed_schema):
        found = findings(mcp(old), mcp(new))
        for example in (finding.example for finding in found if finding.example is not None):
            assert Draft202012Validator(old).is_valid(example) and not Draft202012Validator(new).is_valid(example)
        if old != new and not blocking(found) and is_typed(old["properties"]["x"]) and is_typed(old["$defs"]["d"]):
            assert_none_rejected(rng, old, new)
