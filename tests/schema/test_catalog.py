import copy
import json
import random
from collections import Counter

import pytest

from interface_snapshot.errors import GateError, InputError, LimitError
from interface_snapshot.schema.audit import audit
from interface_snapshot.schema.catalog import tool_document
from interface_snapshot.schema.client import generate_client
from interface_snapshot.schema.comparison import compare_catalogs
from interface_snapshot.schema.json_schema.node import Reader
from tests.schema.builders import INTEGER, STRING, array, mcp, parameter, raw, read, record, tool

TOKENS = {"strategy": "token", "cursor": {"parameter": "at", "from": "next"}, "done": {"kind": "absent_cursor"}}
AT_FIND = "tools.json, tool 'find': at $.tools[0]"
AT_SHIP = "tools.json, tool 'box.ship': at $.products[0].tools[0]"
JUNK = [None, True, 0, -1, 2.5, 10**30, 1e308, "", "#", "#/x", "(", "array", [], [[]], ["a"], {}, {"$ref": "#"}]


def test_a_list_may_stand_in_a_json_rpc_envelope_and_paginate_in_its_meta():
    enveloped = {"jsonrpc": "2.0", "id": 1, "result": mcp(_meta={"pagination": TOKENS})}
    assert read(enveloped) == read(mcp(pagination=TOKENS))


@pytest.mark.parametrize(
    ("document", "start"),
    [
        (b"{", "tools.json: Input data was truncated"),
        ({"error": {"code": 1}}, "tools.json holds no tools"),
        (mcp() | {"nextCursor": "2"}, "tools.json: at $.nextCursor: this is only one page"),
        (mcp() | {"nextCursor": ""}, "tools.json: at $.nextCursor: this is only one page"),
        ({"tools": mcp()["tools"] * 2}, "tools.json: the tool 'find' is listed twice"),
        ({"tools": [{"name": "find"}]}, f"{AT_FIND}: Object missing required field `inputSchema`"),
        (mcp(record(a={"$ref": "https://example.invalid/a"})), f"{AT_FIND}.inputSchema.properties.a.$ref: 'https:"),
        (mcp(outputSchema={"$ref": "#/$defs/a"}), f"{AT_FIND}.outputSchema.$ref: '#/$defs/a' points at nothing"),
        (mcp({"anyOf": [{"$ref": "#"}]}), f"{AT_FIND}.inputSchema: this `$ref` only leads back to itself"),
        (mcp({"$dynamicRef": "#a"}), f"{AT_FIND}.inputSchema: `$dynamicRef` is not followed"),
        (mcp(record(a={"$id": "a", "items": {"$ref": "#"}})), f"{AT_FIND}.inputSchema.properties.a.items: a `$ref`"),
        (mcp(record(a={"type": "str"})), f"{AT_FIND}.inputSchema.properties.a.type: this is not valid"),
        (mcp(record(a="string")), f"{AT_FIND}.inputSchema.properties.a: this is not a schema"),
        (mcp(pagination=TOKENS | {"size": None}), f"{AT_FIND}.pagination.size: Expected `object`"),
        (mcp(pagination=TOKENS, _meta={"pagination": {"kind": "cursor"}}), f"{AT_FIND}: `pagination` and `_meta"),
        (raw(tool()) | {"kind": "other"}, "tools.json: at $.kind"),
        (raw(), "tools.json: at $.products: the catalog has no tools"),
        (raw() | {"products": [{"id": "a"}, {"id": "a"}]}, "tools.json: at $.products[1]: the product 'a' is listed"),
        (raw(tool(path=" ")), f"{AT_SHIP}.primary_cli_path: the path is empty"),
        (raw(tool(required=["to"])), f"{AT_SHIP}.required: 'to' is not a parameter"),
        (raw(tool({"to": parameter(enum=[1])})), f"{AT_SHIP}.parameters.to.enum[0]: Expected `str`"),
        (raw(tool(positionals=[{"name": "a", "type": "string"}] * 2)), f"{AT_SHIP}.positionals: two share an index"),
        (raw(tool(constraints={"require_one_of": ["a"]})), f"{AT_SHIP}.constraints.require_one_of[0]: Expected"),
    ],
)
def test_an_error_names_the_file_the_tool_and_the_place(document, start):
    with pytest.raises(InputError) as caught:
        read(document)
    assert str(caught.value)[: len(start)] == start


def test_deep_nesting_is_refused():
    with pytest.raises(LimitError):
        read(b'{"tools":' + b"[" * 300 + b"]" * 300 + b"}")


def test_anchors_and_escaped_pointers_are_local_and_data_is_not_searched_for_references():
    definitions = {"a/b c": STRING, "named": {"$anchor": "here"}}
    schema = record(a={"$ref": "#/$defs/a~1b%20c"}, b={"$ref": "urn:me#here"}, c={"const": {"$ref": "elsewhere"}})
    assert len(read(mcp(schema | {"$id": "urn:me", "$defs": definitions})).tools) == 1


def test_a_tool_document_has_one_form_for_every_source():
    parameters = {"to": parameter(required=True, enum=["b", "a"]), "n": parameter("integer", default=2)}
    (found,) = read(raw(tool(parameters, dry_run=True, constraints={"require_one_of": [["to", "n"]]}))).tools
    assert tool_document(found) == {
        "id": "box.ship",
        "cli_path": "box ship",
        "interface_mode": "cli",
        "availability": "available",
        "effect": "write",
        "risk": "low",
        "confirmation": "no",
        "idempotency": "no",
        "dry_run": True,
        "inputSchema": record(["to"], to=STRING | {"enum": ["a", "b"]}, n=INTEGER | {"default": 2}),
        "constraints": {"require_one_of": [["n", "to"]]},
    }
    assert tool_document(read(mcp()).tools[0]) == {"id": "find", "inputSchema": {"type": "object"}}


def damaged(rng, document):
    document = json.loads(json.dumps(document))
    containers = [document]
    for container in containers:
        items = container.values() if isinstance(container, dict) else container
        containers += [item for item in items if isinstance(item, dict | list) and item]
    container = rng.choice(containers)
    key = rng.choice(list(container) if isinstance(container, dict) else range(len(container)))
    if rng.random() < 0.2:
        del container[key]
    else:
        container[key] = copy.deepcopy(rng.choice(JUNK))
    data = bytearray(json.dumps(document).encode())
    if rng.random() < 0.1:
        data[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(data)


def check_examples(old, new):
    """Returns how many findings have example arguments. The old schema must accept those, and the new reject them."""
    examples = [f.example for f in compare_catalogs(new, {"base": old}, [], "")["base"] if f.example is not None]
    for example in examples:
        assert Reader(old.tools[0].input).validator.is_valid(example)
        assert not Reader(new.tools[0].input).validator.is_valid(example)
    return len(examples)


def test_a_damaged_catalog_is_refused_by_name_or_is_judged_truthfully():
    limited = {"type": "number", "minimum": 1, "exclusiveMaximum": 9, "multipleOf": 2, "default": 2}
    text = STRING | {"pattern": "a", "minLength": 1, "enum": ["a"]}
    inputs = record(["at"], at={"oneOf": [text, limited]}, n=limited, more=array({"$ref": "#"}, maxItems=2))
    output = record(next=STRING) | {"patternProperties": {"x": INTEGER}, "additionalProperties": False}
    pages = TOKENS | {"size": {"parameter": "n"}}
    extras = {"constraints": {"require_one_of": [["at"]]}, "result": {"data_schema": output}, "pagination": pages}
    parameters = {"at": parameter(enum=["a"]), "n": parameter("integer", default=1)}
    originals = [
        mcp(inputs, outputSchema=output, pagination=pages, annotations={"readOnlyHint": True}),
        raw(tool(parameters, positionals=[{"name": "p", "type": "string", "index": 0}], **extras)),
    ]
    rng = random.Random(1)
    outcomes = Counter()
    for original in originals * 400:
        data, intact = damaged(rng, original), read(original)
        try:
            catalog = read(data)
        except GateError as refusal:
            assert str(refusal).startswith("tools.json")
            outcomes["refused"] += 1
            continue
        reformatted = read(json.dumps(json.loads(data), sort_keys=True, indent=1).encode())
        assert compare_catalogs(reformatted, {"base": catalog}, [], "") == {"base": []}
        outcomes["examples"] += check_examples(intact, catalog) + check_examples(catalog, intact)
        assert [tool_document(each)["id"] for each in catalog.tools] == [each.id for each in catalog.tools]
        try:
            client = generate_client(catalog, "tools.json", "post")
        except InputError as refusal:
            assert audit(catalog, "") or "Simplify it" in str(refusal)
        else:
            compile(client[client.index("def _text(") :], "client.py", "exec")  # Without the fixed part, for speed.
            outcomes["clients"] += 1
    assert min(outcomes["refused"], outcomes["examples"], outcomes["clients"]) > 20
