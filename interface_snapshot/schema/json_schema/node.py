"""A place in a schema, with `$ref`, `allOf`, `anyOf` and `oneOf` multiplied out into plain alternatives."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from interface_snapshot.schema.json_schema.document import Document
from interface_snapshot.schema.json_schema.keywords import APPLICATORS, SCHEMA_MAP, TYPES, Schema, is_annotation
from interface_snapshot.schema.values import canonical

MOST_ALTERNATIVES = 1024


class Undecidable(Exception):
    """The schema is too tangled, or holds a pattern that Python cannot run."""


class Reader:
    """Hands out one Node for each set of subschemas of a document, so that recursion comes back to the same object."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._nodes: dict[frozenset[int], Node] = {}

    @property
    def root(self) -> "Node":
        return self.node([self.document.root])

    def node(self, schemas: Iterable[Schema]) -> "Node":
        unique = {id(schema): schema for schema in schemas if schema is not True}
        return self._nodes.setdefault(frozenset(unique), Node(self, tuple(unique.values())))

    @cached_property
    def validator(self) -> Any:
        import jsonschema
        from referencing import Registry

        drafts = {4: jsonschema.Draft4Validator, 6: jsonschema.Draft6Validator, 7: jsonschema.Draft7Validator}
        draft = drafts.get(self.document.draft, jsonschema.Draft202012Validator)
        return draft(self.document.root, registry=Registry())  # An empty registry fetches nothing.

    def dereference(self, schema: Any) -> Any:
        """Skip the schemas that say nothing but where to look."""
        while isinstance(schema, dict) and "$ref" in schema:
            if not self.document.ignores_ref_siblings and not all(map(is_annotation, schema.keys() - {"$ref"})):
                break
            schema = self.document.target(schema["$ref"])
        return schema

    def normal_form(self, schema: Any) -> Any:
        """The schema without annotations and with its references written out. Equal forms mean the same."""
        return self._normal_form(schema, "#", {})

    def _normal_form(self, schema: Any, at: str, written: dict[int, str]) -> Any:
        schema = self.dereference(schema)
        if isinstance(schema, list):
            return [self._normal_form(item, f"{at}/{index}", written) for index, item in enumerate(schema)]
        if not isinstance(schema, dict):
            return {} if schema is True else schema
        if id(schema) in written:
            return {"$ref": written[id(schema)]}
        written[id(schema)] = at
        normal_form = {}
        for keyword in sorted(keyword for keyword in schema if not is_annotation(keyword)):
            value, below = schema[keyword], f"{at}/{keyword}"
            if keyword == "$ref":
                value = self._normal_form(self.document.target(value), below, written)
            elif keyword in SCHEMA_MAP:
                value = {name: self._normal_form(value[name], f"{below}/{name!r}", written) for name in sorted(value)}
            elif keyword in APPLICATORS:
                value = self._normal_form(value, below, written)
            elif keyword in ("enum", "required", "type") and isinstance(value, list):
                value = sorted(value, key=canonical)
            normal_form[keyword] = value
        return normal_form


class Alternative(NamedTuple):
    """A value fits if it meets the plain keywords of every part, and none of the excluded schemas."""

    parts: tuple[dict[str, Any], ...] = ()
    excluded: tuple[Schema, ...] = ()

    def stated(self, keyword: str) -> list[Any]:
        return [part[keyword] for part in self.parts if keyword in part]

    @property
    def types(self) -> set[str]:
        """The declared types. Where `number` is admitted, `integer` is too."""
        admitted = set(TYPES)
        for declared in self.stated("type"):
            names = {declared} if isinstance(declared, str) else set(declared)
            if "number" in names:
                names.add("integer")
            admitted &= names
        return admitted

    @property
    def declared(self) -> list[str]:
        return list(dict.fromkeys(name for properties in self.stated("properties") for name in properties))

    @property
    def required(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.stated("required") for name in names))

    @property
    def prefix_length(self) -> int:
        return max((len(_item_schemas(part)[0]) for part in self.parts), default=0)

    def property_schemas(self, name: str) -> Iterator[Schema]:
        for part in self.parts:
            found = [schema for pattern, schema in part.get("patternProperties", {}).items() if _matches(pattern, name)]
            if name in part.get("properties", ()):
                found.append(part["properties"][name])
            yield from found or [part.get("additionalProperties", True)]

    def item_schemas(self, index: int) -> Iterator[Schema]:
        for prefix, rest in map(_item_schemas, self.parts):
            yield prefix[index] if index < len(prefix) else rest


class Node:
    """The values that meet all of some subschemas."""

    def __init__(self, reader: Reader, schemas: tuple[Schema, ...]) -> None:
        self.reader = reader
        self.schemas = schemas

    @cached_property
    def normal_form(self) -> Any:
        return self.reader.normal_form(self.schemas[0] if len(self.schemas) == 1 else {"allOf": list(self.schemas)})

    @cached_property
    def fingerprint(self) -> str:
        return canonical(self.normal_form)

    @cached_property
    def alternatives(self) -> list[Alternative]:
        return _all_of(map(self._expand, self.schemas))

    @property
    def types(self) -> set[str]:
        return {name for alternative in self.alternatives for name in alternative.types}

    @property
    def is_bare(self) -> bool:
        """Whether it has no keywords at all, not even annotations."""
        return not any(self.schemas)

    @property
    def is_unconstrained(self) -> bool:
        return all(map(_is_unconstrained, self.schemas))

    def accepts(self, value: object) -> bool:
        validator = self.reader.validator
        try:
            return all(validator.evolve(schema=schema).is_valid(value) for schema in self.schemas)
        except Exception as failure:  # jsonschema lets through whatever a foreign pattern or a mix of drafts raises.
            raise Undecidable from failure

    def _expand(self, schema: Schema) -> list[Alternative]:
        if isinstance(schema, bool):
            return [Alternative()] if schema else []
        if _is_unconstrained(schema.get("not", False)) and "$ref" not in schema:
            return []
        excluded = (schema["not"],) if "not" in schema else ()
        factors = [[Alternative((schema,), excluded)]]
        if "$ref" in schema:
            target = self.reader.node([self.reader.document.target(schema["$ref"])]).alternatives
            if self.reader.document.ignores_ref_siblings:
                return target
            factors.append(target)
        factors += map(self._expand, schema.get("allOf", ()))
        if "anyOf" in schema:
            factors.append([found for branch in schema["anyOf"] for found in self._expand(branch)])
        if "oneOf" in schema:
            factors.append(list(self._exactly_one(schema["oneOf"])))
        return _all_of(factors)

    def _exactly_one(self, branches: list[Schema]) -> Iterator[Alternative]:
        for index, branch in enumerate(branches):
            others = (*branches[:index], *branches[index + 1 :])
            for found in self._expand(branch):
                yield Alternative(found.parts, found.excluded + others)


def _all_of(factors: Iterable[list[Alternative]]) -> list[Alternative]:
    combined = [Alternative()]
    for factor in factors:
        if len(combined) * len(factor) > MOST_ALTERNATIVES:
            raise Undecidable
        combined = [
            Alternative(_once(a.parts + b.parts), _once(a.excluded + b.excluded)) for a, b in product(combined, factor)
        ]
    return combined


def _once(schemas: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple({id(schema): schema for schema in schemas}.values())


def _is_unconstrained(schema: Schema) -> bool:
    return schema if isinstance(schema, bool) else all(map(is_annotation, schema))


def _item_schemas(part: dict[str, Any]) -> tuple[list[Schema], Schema]:
    """The schemas of a tuple's places and of the rest, in the old spelling or the new."""
    if isinstance(part.get("items"), list):
        return part["items"], part.get("additionalItems", True)
    return part.get("prefixItems", []), part.get("items", True)


def _matches(pattern: str, name: str) -> bool:
    try:
        return bool(re.search(pattern, name))
    except (re.error, OverflowError) as failure:
        raise Undecidable from failure
