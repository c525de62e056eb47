"""A tool that MCP clients must drop is broken. The official SDK says which they drop."""

import pytest
from mcp.shared.inbound import find_invalid_x_mcp_header

from tests.schema.builders import STRING, findings, mcp


def header(name="Region", type="string"):
    return {"type": type, "x-mcp-header": name}


def having(**properties):
    return {"type": "object", "properties": properties}


def reasons(old, new):
    return [finding.after for finding in findings(mcp(old), mcp(new)) if finding.kind == "tool_became_invalid"]


@pytest.mark.parametrize(
    "schema",
    [
        having(a=header()),
        having(a=header(type="integer"), b=header("Other", "boolean")),
        having(a=having(b=header())),
        having(a={"default": header()}),
        having(**{"x-mcp-header": STRING}),
        having(a=header(type="number")),
        having(a=header(type=["string", "null"])),
        having(a=header("")),
        having(a=header("Two words")),
        having(a=header(7)),
        having(a=header(), b=header("REGION")),
        having(a={"type": "array", "items": header()}),
        having(a={"anyOf": [having(b=header())]}),
        having() | {"x-mcp-header": "Root"},
    ],
)
def test_a_header_is_a_break_where_the_sdk_drops_the_tool(schema):
    assert bool(reasons(having(), schema)) == bool(find_invalid_x_mcp_header(schema))


def test_the_root_must_stay_an_object():
    assert reasons(having(a=STRING), {"properties": {"a": STRING}}) == ['input lacks `"type": "object"`']


def test_a_fault_that_the_reference_had_is_no_change():
    assert reasons(having(a=header(type="number")), having(a=header(type="number"), b=STRING)) == []
