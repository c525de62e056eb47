"""What each JSON Schema keyword holds."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

Schema = dict[str, Any] | bool

TYPES = ("null", "boolean", "integer", "number", "string", "array", "object")
DEFINITIONS = frozenset({"$defs", "definitions"})
ANNOTATIONS = DEFINITIONS | {
    *("$anchor", "$comment", "$dynamicAnchor", "$id", "$schema", "$vocabulary", "id"),
    *("title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly"),
    *("contentEncoding", "contentMediaType", "contentSchema"),
    *("discriminator", "enumDescriptions", "enumNames", "example", "externalDocs", "markdownDescription"),
}
# Keywords whose subschemas look at the same value, not at a part of it.
IN_PLACE = frozenset({"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies"})

_ONE_SCHEMA = frozenset(
    {"not", "if", "then", "else", "contains", "propertyNames"}
    | {"additionalItems", "additionalProperties", "unevaluatedItems", "unevaluatedProperties"}
)
_SCHEMA_LIST = frozenset({"allOf", "anyOf", "oneOf", "prefixItems"})
SCHEMA_MAP = DEFINITIONS | {"properties", "patternProperties", "dependentSchemas", "dependencies"}
APPLICATORS = _ONE_SCHEMA | _SCHEMA_LIST | SCHEMA_MAP | {"items"}


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


def _is_type(value: object) -> bool:
    return all(name in TYPES for name in value) if isinstance(value, list) else value in TYPES


def _is_count(value: Any) -> bool:
    return is_number(value) and value >= 0 and value % 1 == 0


def _is_names_by_name(value: object) -> bool:
    return isinstance(value, dict) and all(map(_is_names, value.values()))


class Form(NamedTuple):
    """What a keyword's value must be."""

    wording: str
    holds: Callable[[Any], bool]


_COUNTS = [f"{edge}{noun}" for edge in ("min", "max") for noun in ("Length", "Items", "Properties", "Contains")]
_KEYWORDS_BY_FORM = {
    Form("a JSON type or a list of them", _is_type): ["type"],
    Form("a string", lambda value: isinstance(value, str)): ["$ref", "pattern", "format"],
    Form("a number", is_number): ["minimum", "maximum"],
    # Draft 4 has true or false here.
    Form("a number", lambda value: isinstance(value, int | float)): ["exclusiveMinimum", "exclusiveMaximum"],
    Form("a positive number", lambda value: is_number(value) and value > 0): ["multipleOf"],
    Form("a whole number, 0 or more", _is_count): _COUNTS,
    Form("true or false", lambda value: isinstance(value, bool)): ["uniqueItems"],
    Form("a list of names", _is_names): ["required"],
    Form("a list", lambda value: isinstance(value, list)): ["enum", *_SCHEMA_LIST],
    Form("an object", lambda value: isinstance(value, dict)): [*SCHEMA_MAP],
    Form("an object of name lists", _is_names_by_name): ["dependentRequired"],
}
FORMS = {keyword: form for form, keywords in _KEYWORDS_BY_FORM.items() for keyword in keywords}
KNOWN = APPLICATORS | FORMS.keys() | {"const"}


def is_annotation(keyword: str) -> bool:
    return keyword in ANNOTATIONS or keyword.startswith("x-")


def subschemas(keyword: str, value: Any) -> Iterator[tuple[str, Any]]:
    """What stands where a schema belongs, with its place below the keyword."""
    if keyword in SCHEMA_MAP:
        for name, item in value.items():
            if not (keyword == "dependencies" and _is_names(item)):
                yield f".{name}", item
    elif keyword in _SCHEMA_LIST or (keyword == "items" and isinstance(value, list)):
        yield from ((f"[{index}]", item) for index, item in enumerate(value))
    elif keyword in APPLICATORS:
        yield "", value


def type_of(value: object) -> str:
    """The value's JSON type. A whole number is a `number` too."""
    names = {type(None): "null", bool: "boolean", str: "string", list: "array", dict: "object"}
    return names.get(type(value), "number")
