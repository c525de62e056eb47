"""JSON values compared by value: key order does not count, `3` is `3.0`, and `false` is not `0`."""

from typing import Any

import msgspec


def canonical(value: Any) -> str:
    return msgspec.json.encode(_with_whole_numbers(value), order="sorted").decode()


def stated(value: Any) -> str:
    """Canonical text, in which null is the same as absent."""
    return "" if value is None else canonical(value)


def explain_difference(before: Any, after: Any) -> str:
    from deepdiff import DeepDiff

    try:
        return str(DeepDiff(before, after, threshold_to_diff_deeper=0, verbose_level=2).pretty())
    except RecursionError:
        return "The difference lies too deep to show."


def _with_whole_numbers(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, dict):
        return {key: _with_whole_numbers(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_whole_numbers(item) for item in value]
    return value
