"""Compare output in JSON or JSON Lines: first its keys and types, then its values."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple, NoReturn

from interface_snapshot.compare.outcomes.changes import Change
from interface_snapshot.compare.outcomes.text import ProgramVersion, keeps_promise, short_diff, without_times
from interface_snapshot.documents import check_depth
from interface_snapshot.errors import LimitError

_TYPES = {dict: "an object", list: "an array", str: "a string", bool: "a boolean", int: "a number", float: "a number"}
_PLAIN_KEY = re.compile(r"[A-Za-z_][\w-]*")
_SHOWN_VALUES = 5


class Values(NamedTuple):
    """All the values that stand at one path, in each of the three runs."""

    first: list[Any]
    second: list[Any]
    candidate: list[Any]


def read_json(text: str) -> list[Any] | None:
    """The one value of a JSON document, in a list; None if the text is no JSON."""
    try:
        check_depth(text.encode(), "The output")
        return [json.loads(text, parse_constant=_refuse_constant)]
    except (ValueError, LimitError):
        return None


def read_json_lines(text: str) -> list[Any] | None:
    """The object or array on each line; None if some line holds anything else."""
    records = []
    for line in text.split("\n"):
        if not line.strip():
            continue
        value = read_json(line)
        if value is None or not isinstance(value[0], dict | list):
            return None
        records += value
    return records or None


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is no JSON")


def compare_json(values: Values, version: ProgramVersion, *, is_lenient: bool) -> list[Change]:
    """The keys that are lost or have another type; if there are none, any values that differ.

    A lenient comparison passes over private keys, a `null` that gets a value, and a list that has become empty.
    """
    if is_lenient:
        values = Values(*map(_without_private_keys, values))
    changes = list(_shape_changes(values, "$", is_lenient))
    if changes:
        return changes
    if len(values.first) == len(values.second) == len(values.candidate) == 1:
        differences = _value_differences(values.first[0], values.second[0], values.candidate[0], "$", version)
    else:
        differences = _value_differences(*values, "$", version)
    if is_lenient:
        differences = (pair for pair in differences if not pair[0].endswith(": null"))
    lines = [line for pair in islice(differences, _SHOWN_VALUES) for line in pair]
    return [Change(False, "the output", "has other values", short_diff(lines))] if lines else []


def _without_private_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_private_keys(item) for key, item in value.items() if not key.startswith("_")}
    if isinstance(value, list):
        return [_without_private_keys(item) for item in value]
    return value


def _shape_changes(values: Values, path: str, is_lenient: bool) -> Iterator[Change]:
    old_types, other_types, new_types = ({_type_of(value) for value in run} for run in values)
    if is_lenient and (old_types == {"null"} or not new_types):
        return
    if old_types and old_types == other_types and new_types - old_types:
        yield Change(True, path, f"is {_either(new_types)}, and was {_either(old_types)}")
        return
    objects = Values(*([value for value in run if isinstance(value, dict)] for run in values))
    if objects.first and objects.second:
        yield from _key_changes(objects, path, is_lenient)
    items = Values(*(_items_of(run) for run in values))
    if items.first and items.second:
        yield from _shape_changes(items, f"{path}[]", is_lenient)


def _key_changes(objects: Values, path: str, is_lenient: bool) -> Iterator[Change]:
    old, other, new = (_by_key(run) for run in objects)
    promised = [key for key in old if key in other]
    added = [key for key in new if key not in old and key not in other]
    for key in promised:
        at_key = Values(old[key], other[key], new.get(key, []))
        if not at_key.candidate:
            yield Change(True, _path_to(path, key), "is gone", _about_loss(objects, added))
        elif _is_lost_in_part(objects, at_key):
            yield Change(True, _path_to(path, key), "is gone from some of the objects that had it")
        else:
            yield from _shape_changes(at_key, _path_to(path, key), is_lenient)
    # Keys that differ between the runs, such as fresh ids, promise nothing. What stands under them does.
    varying = Values(*(_values_outside(run, set(promised)) for run in (old, other, new)))
    if len(added) > len(old) - len(promised):  # Some of the candidate's are new keys, which may hold anything.
        known_types = {_type_of(value) for value in varying.first}
        varying = varying._replace(candidate=[each for each in varying.candidate if _type_of(each) in known_types])
    if varying.first and varying.second:
        yield from _shape_changes(varying, f"{path}.*", is_lenient)


def _is_lost_in_part(objects: Values, at_key: Values) -> bool:
    """Whether more objects lack a key than before, and not merely because there are more objects."""
    old, other, new = (len(run) - len(having) for run, having in zip(objects, at_key, strict=True))
    same_number = len(objects.first) == len(objects.second) == len(objects.candidate)
    return old == other and new > old and (old == 0 or same_number)


def _about_loss(objects: Values, added: list[str]) -> str:
    if not objects.candidate:
        return "No object stands there any more."
    return f"New beside it: {', '.join(key[:60] for key in added[:_SHOWN_VALUES])}." if added else ""


def _value_differences(
    first: Any, second: Any, candidate: Any, path: str, version: ProgramVersion
) -> Iterator[tuple[str, str]]:
    """The two lines of a diff for each value that the reference repeats and the candidate does not."""
    runs = (first, second, candidate)
    if all(isinstance(run, dict) for run in runs):
        for key in first:
            if key in second and key in candidate:
                yield from _value_differences(first[key], second[key], candidate[key], _path_to(path, key), version)
    elif all(isinstance(run, list) for run in runs):
        if len(first) != len(second) or _is_shuffled(first, second):
            return
        if len(candidate) != len(first):
            yield f"-{path}: a length of {len(first)}", f"+{path}: a length of {len(candidate)}"
            return
        for index, items in enumerate(zip(*runs, strict=True)):
            yield from _value_differences(*items, f"{path}[{index}]", version)
    elif not _keeps_value(first, second, candidate, path, version):
        yield f"-{path}: {_text_of(first)}", f"+{path}: {_text_of(candidate)}"


def _keeps_value(first: Any, second: Any, candidate: Any, path: str, version: ProgramVersion) -> bool:
    if all(isinstance(value, str) for value in (first, second, candidate)):
        return keeps_promise(first, second, candidate, version, label=path)
    old, other, new = (without_times(_text_of(value)) for value in (first, second, candidate))
    return old != other or old == new


def _is_shuffled(first: list[Any], second: list[Any]) -> bool:
    return first != second and sorted(map(_text_of, first)) == sorted(map(_text_of, second))


def _by_key(objects: list[dict[str, Any]]) -> dict[str, list[Any]]:
    by_key: dict[str, list[Any]] = {}
    for each in objects:
        for key, value in each.items():
            by_key.setdefault(key if key.isidentifier() else without_times(key), []).append(value)
    return by_key


def _values_outside(by_key: dict[str, list[Any]], keys: set[str]) -> list[Any]:
    return [value for key, values in by_key.items() if key not in keys for value in values]


def _items_of(values: list[Any]) -> list[Any]:
    return [item for value in values if isinstance(value, list) for item in value]


def _type_of(value: Any) -> str:
    return _TYPES.get(type(value), "null")


def _either(types: set[str]) -> str:
    return " or ".join(sorted(types))


def _path_to(path: str, key: str) -> str:
    return f"{path}.{key}" if _PLAIN_KEY.fullmatch(key) else f"{path}[{json.dumps(key)}]"


def _text_of(value: Any) -> str:
    return json.dumps(value, sort_keys=True)
