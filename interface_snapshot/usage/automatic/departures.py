"""How an automatic line ends differently at the candidate. It promises less than an example, since nobody chose it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from interface_snapshot.compare.outcomes.changes import Change, Outcomes
from interface_snapshot.compare.outcomes.output import asks_for_the_version, output_changes
from interface_snapshot.compare.outcomes.text import ProgramVersion, last_words
from interface_snapshot.lines.model import Line
from interface_snapshot.usage.automatic.cases import Tried, has_result

_HELP_TEXT = re.compile(r"^\W*usage\b", re.IGNORECASE | re.MULTILINE)


class Departure(NamedTuple):
    step: int  # Which line of the session.
    change: Change  # For a status, `place` is the old one and `event` the new.
    is_status: bool = False

    def as_warning(self) -> "Departure":
        return self._replace(change=self.change._replace(breaks=False))


def departures(first: Tried, second: Tried, candidate: Tried, version: ProgramVersion) -> Iterator[Departure]:
    """What follows a line that ended differently is not compared, since it may merely follow from that."""
    runs = zip(first.case.session, first.outcomes, second.outcomes, candidate.outcomes, strict=False)
    for step, (line, *each) in enumerate(runs):
        outcomes = Outcomes(*each)
        if outcomes.first.status != outcomes.second.status or outcomes.first.code is None:
            return
        if outcomes.candidate.status != outcomes.first.status:
            if not outcomes.first.crashed:
                yield Departure(step, _status_change(outcomes), is_status=True)
            return
        if not outcomes.first.crashed:
            yield from (Departure(step, change) for change in _output_changes(line, outcomes, version))


def _status_change(outcomes: Outcomes) -> Change:
    old, _, new = outcomes
    breaks = old.succeeded or (has_result(old) and has_result(new))
    # Users, who are not confined, may not meet such a failure.
    is_confinement = new.code is not None and bool(new.advice) and not old.advice
    was_help = is_help(old.stdout)
    return Change(breaks and not is_confinement and not was_help, old.status, new.status, last_words(new))


def _output_changes(line: Line, outcomes: Outcomes, version: ProgramVersion) -> Sequence[Change]:
    if is_help(outcomes.first.stdout) and is_help(outcomes.candidate.stdout + outcomes.candidate.stderr):
        return []
    changes = output_changes(line.words, outcomes, "automatic", version)
    if asks_for_the_version(line.words) or "--version" in line.words:
        changes = [change for change in changes if change.breaks]
    if outcomes.first.succeeded:
        return [_as_promised(change, line) for change in changes]
    return [change._replace(breaks=False) for change in changes]


def _as_promised(change: Change, line: Line) -> Change:
    """What a program keeps in its home, under a name of its own, is its own affair."""
    name = change.file.rpartition("/")[2]
    is_private = change.file.startswith(("~/", "<")) and not any(name in word for word in words_of(line))
    if is_private and "SQLite" in change.place:
        return change._replace(breaks=False)
    return change


def words_of(line: Line) -> list[str]:
    return [*line.words, *(value for _, value in line.env)]


def is_help(text: str) -> bool:
    return _HELP_TEXT.search(text) is not None and "-" in text
