"""One way in which an example's output has changed."""

from typing import NamedTuple


class Change(NamedTuple):
    """`place` and `event` make a sentence, and are what a reviewed change names. So they hold nothing that varies."""

    breaks: bool
    place: str  # Such as `$.items[].id`.
    event: str  # Such as "is gone".
    detail: str = ""
