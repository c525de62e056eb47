"""How a Schema rule is declared, and what its check reports."""

from collections.abc import Callable, Iterable
from typing import Any, Generic, NamedTuple, TypeVar

from interface_snapshot.compare.declaration import Rule, Severity

Subject = TypeVar("Subject")

KEEP_AND_ADD = "Keep the old form, and publish the new one under another name."


class Hit(NamedTuple):
    """One place where a check found its change."""

    flag: str = ""  # The parameter, if it is about one.
    before: str = ""
    after: str = ""
    example: Any = None  # Arguments that only the old input schema accepts.
    detail: str = ""


Check = Callable[[Subject], Iterable[Hit]]


class Family(Generic[Subject]):
    """The rules that look at one kind of subject, such as two revisions of a tool."""

    def __init__(self) -> None:
        self.checks: list[tuple[Rule, Check[Subject]]] = []

    def rule(
        self, kind: str, severity: Severity, *, headline: str, why: str, example: str, remedy: str
    ) -> Callable[[Check[Subject]], Check[Subject]]:
        def declare(check: Check[Subject]) -> Check[Subject]:
            self.checks.append((Rule(kind, severity, headline, why, example, remedy), check))
            return check

        return declare

    def addition(self, kind: str, *, headline: str, example: str) -> Callable[[Check[Subject]], Check[Subject]]:
        why = "Existing calls keep working."
        return self.rule(kind, "addition", headline=headline, why=why, example=example, remedy="Nothing to do.")


def field_hit(field: str, before: str, after: str, flag: str = "") -> Hit:
    """A change of one field, worded as `risk low` or `no risk`."""
    return Hit(flag, _field_text(field, before), _field_text(field, after))


def _field_text(field: str, value: str) -> str:
    return f"{field} {value}" if value else f"no {field}"
