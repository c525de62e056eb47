"""One JSON Schema, checked on load: its keywords are well formed and each `$ref` stays inside it."""

import re
from graphlib import CycleError, TopologicalSorter
from typing import Any
from urllib.parse import unquote

import msgspec

from interface_snapshot.errors import InputError
from interface_snapshot.schema.json_schema.keywords import FORMS, IN_PLACE, KNOWN, Schema, subschemas

_OLD_DRAFT = re.compile(r"json-schema\.org/draft-0([467])/")


class Document:
    def __init__(self, root: Schema, source: str, at: str) -> None:
        self.root = root
        self.draft = _declared_draft(root)  # 4, 6 or 7; 0 for anything newer.
        self.ignores_ref_siblings = bool(self.draft)
        self._source = source
        self._targets: dict[str, Schema] = {}
        self._anchors: dict[str, Schema] = {}
        self._load(at)
        self._text = msgspec.json.encode(root)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Document) and self._text == other._text

    def target(self, reference: str) -> Schema:
        return self._targets[reference]

    def _load(self, at: str) -> None:
        places: dict[int, str] = {}
        same_value: dict[int, list[int]] = {}  # For each schema, those that it applies to the very same value.
        unread: list[tuple[Any, str, bool]] = [
            (self.root, at, False)
        ]  # Each with its place, and whether below an `$id`.
        unresolved: list[dict[str, Any]] = []
        while unread or unresolved:
            if not unread:  # References come last, when the anchors are known.
                schema = unresolved.pop()
                place = f"{places[id(schema)]}.$ref"
                target = self._targets[schema["$ref"]] = self._resolve(schema["$ref"], place)
                same_value.setdefault(id(schema), []).append(id(target))
                unread.append((target, place, False))
            schema, place, rebased = unread.pop()
            if isinstance(schema, bool) or id(schema) in places:
                continue
            self._check(schema, place)
            places[id(schema)] = place
            has_own_base = schema is not self.root and not str(schema.get("$id", "#")).startswith("#")
            rebased = rebased or has_own_base
            if "$ref" in schema:
                if rebased:
                    raise self._error(place, "a `$ref` below a nested `$id` is not followed. Remove that `$id`")
                unresolved.append(schema)
            for keyword, value in schema.items():
                for below, child in subschemas(keyword, value):
                    unread.append((child, f"{place}.{keyword}{below}", rebased))
                    if keyword in IN_PLACE:
                        same_value.setdefault(id(schema), []).append(id(child))
        if self._targets:
            self._refuse_cycles(same_value, places)

    def _refuse_cycles(self, same_value: dict[int, list[int]], places: dict[int, str]) -> None:
        try:
            TopologicalSorter(same_value).prepare()
        except CycleError as cycle:
            place = min(places[node] for node in cycle.args[1])
            raise self._error(place, "this `$ref` only leads back to itself. Point it at a real schema") from None

    def _check(self, schema: object, at: str) -> None:
        if not isinstance(schema, dict):
            raise self._error(at, "this is not a schema. Write an object, true or false")
        for keyword, value in list(schema.items()):
            if value is None and keyword in KNOWN and keyword != "const":
                del schema[keyword]  # Go writes an empty list or map as null.
            elif keyword in FORMS and not FORMS[keyword].holds(value):
                raise self._error(f"{at}.{keyword}", f"this is not valid JSON Schema. Write {FORMS[keyword].wording}")
            elif keyword in ("$dynamicRef", "$recursiveRef"):
                raise self._error(at, f"`{keyword}` is not followed. Use a local `$ref`")
            elif keyword in ("$anchor", "$id") and isinstance(value, str):
                self._anchors[value.removeprefix("#")] = schema
            elif keyword.startswith("exclusiveM") and isinstance(value, bool):
                self.draft = self.draft or 4
            elif keyword == "items" and isinstance(value, list):
                self.draft = self.draft or 7

    def _resolve(self, reference: str, at: str) -> Any:
        address, _, fragment = reference.partition("#")
        if address and self._anchors.get(address) is not self.root:
            raise self._error(at, f"{reference!r} is remote, and is never fetched. Copy that schema into `$defs`")
        first, *steps = unquote(fragment).split("/")
        try:
            found: Any = self._anchors[first] if first else self.root
            for step in steps:
                key = step.replace("~1", "/").replace("~0", "~")
                found = found[int(key) if isinstance(found, list) and key.isdigit() else key]
        except (LookupError, TypeError, ValueError):
            raise self._error(at, f"{reference!r} points at nothing. Correct it, or add the definition") from None
        return found

    def _error(self, at: str, problem: str) -> InputError:
        return InputError(f"{self._source}: at {at}: {problem}.")


def _declared_draft(root: Schema) -> int:
    found = isinstance(root, dict) and _OLD_DRAFT.search(str(root.get("$schema")))
    return int(found[1]) if found else 0
