"""An automatic line, with what is known of how it came about."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from interface_snapshot.lines.model import File, Line, Outcome, Session


class Value(Struct, frozen=True, array_like=True):
    """A word to give a parameter."""

    word: str
    made_up: bool = True  # False for a default, a choice, or a word that the program is known to understand.
    file: File | None = None  # What the word names.


class Addition(Struct, frozen=True, array_like=True):
    """One flag with its values, or one variable, to put on a line."""

    key: str  # The flag's name, or `$NAME`.
    at: int = 0  # Its place among the words of the plain line.
    words: tuple[str, ...] = ()
    env: tuple[tuple[str, str], ...] = ()
    values: tuple[Value, ...] = ()

    @property
    def label(self) -> str:
        """As users type it, without its value."""
        return self.words[0].partition("=")[0] if self.words else self.key


class Case(Struct, frozen=True, array_like=True):
    """A session to run at both revisions. Only its last line gets the additions."""

    plain: Session
    path: str  # The command that its last line runs.
    values: tuple[Value, ...] = ()  # Those in the plain lines that no document or test gave.
    additions: tuple[Addition, ...] = ()

    @property
    def session(self) -> Session:
        if not self.additions:
            return self.plain
        lines = [*self.plain[:-1], replace(with_additions(self.plain[-1], self.additions), source="generated")]
        files = files_of(value for addition in self.additions for value in addition.values)
        return (replace(lines[0], files=lines[0].files + files), *lines[1:])

    @property
    def made_up(self) -> list[str]:
        added = [value for addition in self.additions for value in addition.values]
        return [value.word for value in (*self.values, *added) if value.made_up]

    def adding(self, *additions: Addition) -> "Case":
        return replace(self, additions=additions)


class Tried(Struct, frozen=True, array_like=True):
    """A case, and what came of it at the reference."""

    case: Case
    outcomes: tuple[Outcome, ...]

    @property
    def succeeded(self) -> bool:
        return len(self.outcomes) == len(self.case.plain) and self.outcomes[-1].succeeded

    @property
    def gave_a_result(self) -> bool:
        """Whether it succeeded, or failed as a linter does."""
        return any(map(has_result, self.outcomes))


def has_result(outcome: Outcome) -> bool:
    if outcome.code is None or outcome.crashed:
        return False
    return outcome.succeeded or bool(outcome.stdout.strip())


def with_additions(line: Line, additions: Sequence[Addition]) -> Line:
    words = list(line.words)
    for addition in sorted(additions, key=lambda addition: addition.at)[::-1]:
        words[addition.at : addition.at] = addition.words
    env = tuple(variable for addition in additions for variable in addition.env)
    return replace(line, words=tuple(words), env=line.env + env)


def files_of(values: Iterable[Value]) -> tuple[File, ...]:
    return tuple(dict.fromkeys(value.file for value in values if value.file))


def best_of(tried: Sequence[Tried]) -> Tried | None:
    """The line to build on: one that succeeds, shows something, and is short. Of equals, a generated one."""

    def merit(each: Tried) -> tuple[object, ...]:
        last, line = each.outcomes[-1], each.case.plain[-1]
        is_generated = line.source == "generated"
        shown = len(last.stdout.split("\n")) + len(last.files) if is_generated else 0
        shows_something = bool(last.stdout.strip() or last.files)
        return (
            each.succeeded,
            each.gave_a_result,
            shows_something,
            is_generated,
            -len(each.case.plain),
            shown,
            -len(line.words),
        )

    return max(tried, key=merit, default=None)
