"""What is compared, and what comes of it."""

from typing import Literal, NamedTuple

from interface_snapshot.lines.model import Outcome

# How much a line promises. A policy chooses among the first three for an example.
Strictness = Literal["shape", "exact", "none", "automatic"]


class Outcomes(NamedTuple):
    """What one line did in a reference's two runs, and in the candidate's."""

    first: Outcome
    second: Outcome
    candidate: Outcome


class Change(NamedTuple):
    """`place` and `event` make a sentence, and are what a reviewed change names. So they hold nothing that varies."""

    breaks: bool
    place: str  # Such as `$.items[].id`.
    event: str  # Such as "is gone".
    detail: str = ""
    file: str = ""  # The written file that it is about, where `place` does not name it.
