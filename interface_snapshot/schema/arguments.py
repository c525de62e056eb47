"""A tool's arguments as one JSON Schema, whichever format declared them."""

from typing import Any

import msgspec

from interface_snapshot.schema.json_schema.document import Document
from interface_snapshot.schema.json_schema.keywords import FORMS
from interface_snapshot.schema.model import Parameter, Positional, Tool, without_empty


def input_schema(tool: Tool) -> Document:
    if tool.input and not tool.parameters and not tool.positionals:
        return tool.input
    properties = {name: _parameter_schema(parameter) for name, parameter in tool.parameters.items()}
    properties |= {positional.name: _positional_schema(positional) for positional in tool.positionals}
    required = {name for name, parameter in tool.parameters.items() if parameter.required or parameter.cli_required}
    required |= {positional.name for positional in tool.positionals if positional.required}
    schema = without_empty({"type": "object", "properties": properties, "required": sorted(required)})
    return Document(schema, tool.id, "$")


def _parameter_schema(parameter: Parameter) -> dict[str, Any]:
    schema = _typed(msgspec.json.decode(parameter.type))
    if schema == {"type": "number"} and parameter.interface_type == "integer":
        schema = {"type": "integer"}
    elif schema == {"type": "array"} and parameter.interface_type.endswith("[]"):
        schema["items"] = _typed(parameter.interface_type.removesuffix("[]"))
    if parameter.enum and schema == {"type": "string"}:
        schema["enum"] = list(parameter.enum)
    elif parameter.enum:
        schema["x-choices"] = list(parameter.enum)  # They are text, so they are no `enum` of this type.
    if parameter.default:
        schema["default"] = msgspec.json.decode(parameter.default)
    notes = {
        "format": parameter.format,
        "x-required-when": parameter.required_when,
        "description": parameter.description,
    }
    return schema | without_empty(notes)


def _positional_schema(positional: Positional) -> dict[str, Any]:
    schema = _typed(positional.type)
    if positional.variadic and positional.type != "array":
        schema = {"type": "array", "items": schema}
    return schema | without_empty({"title": positional.title, "description": positional.description})


def _typed(declared: object) -> dict[str, Any]:
    """A catalog may use any value as a type. Only JSON Schema's own mean something here."""
    return {"type": declared} if FORMS["type"].holds(declared) else {}
