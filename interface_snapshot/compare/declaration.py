"""A rule is one declaration. `explain`, the rules page and SARIF's rule list are generated from it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, Literal, NamedTuple, TypeVar

from interface_snapshot.compare.findings import Effect

Severity = Literal["block", "warn", "addition"]
Subject = TypeVar("Subject")


class Rule(NamedTuple):
    kind: str
    severity: Severity
    headline: str  # A template over {subject}, {before}, {after} and {lost}: `before`, or else the subject.
    why: str
    example: str
    remedy: str  # The gentle way. Reports add the ledger's way to every blocking rule.
    blank: str = "none"  # What stands in the headline for an empty `before` or `after`.


class Draft(NamedTuple):
    """The words that follow a command's own name. `whole_argv` makes a line of them."""

    words: tuple[str, ...]
    env: tuple[tuple[str, str], ...] = ()
    before: tuple[tuple[str, tuple[str, ...]], ...] = ()  # All of an ancestor's own words, by its path.


class Hit(NamedTuple):
    before: str = ""
    after: str = ""
    lines: Iterable[Draft] = ()  # Candidates for the witness, the best first.
    # What tells a witness: how its words are read, or also the values that result. Where the binder can see neither,
    # this is the effect itself.
    shows: Literal["reading", "values"] | Effect = "reading"
    flag: str | None = None  # Where it is not the subject's own.


class Family(Generic[Subject]):
    """The rules that look at one kind of subject, such as two revisions of a flag."""

    def __init__(self) -> None:
        self.checks: list[tuple[Rule, Callable[[Subject], Iterable[Hit]]]] = []

    def rule(
        self, kind: str, severity: Severity, *, headline: str, why: str, example: str, remedy: str, blank: str = "none"
    ) -> Callable[[Callable[[Subject], Iterable[Hit]]], Callable[[Subject], Iterable[Hit]]]:
        def declare(check: Callable[[Subject], Iterable[Hit]]) -> Callable[[Subject], Iterable[Hit]]:
            self.checks.append((Rule(kind, severity, headline, why, example, remedy, blank), check))
            return check

        return declare

    def run(self, subject: Subject) -> Iterator[tuple[Rule, Hit]]:
        return ((rule, hit) for rule, check in self.checks for hit in check(subject))
