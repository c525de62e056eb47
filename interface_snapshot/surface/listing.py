"""Name several things in one message."""

from collections.abc import Iterable

_MOST_NAMED = 8


def listing(labels: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(labels))
    named = ", ".join(distinct[:_MOST_NAMED])
    return f"{named} and {len(distinct) - _MOST_NAMED} more" if len(distinct) > _MOST_NAMED else named
