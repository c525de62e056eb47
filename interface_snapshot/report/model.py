"""A run's outcome. The JSON report is this, encoded."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from interface_snapshot.compare.findings import Finding

Level = Literal["blocking", "warnings", "additions", "authorized"]
SurfaceName = Literal["interface", "schema", "docs", "examples"]

AUDIT = "its own declarations"  # The reference of an audit, which compares a catalog with nothing else.
SCAN = "the documents"  # Likewise, for `scan`.


class Revision(Struct, frozen=True):
    ref: str
    commit: str


class Comparison(Struct):
    cli: str
    surface: SurfaceName
    reference: str
    compatible: bool
    blocking: list[Finding]
    warnings: list[Finding]
    additions: list[Finding]
    authorized: list[Finding]

    def levels(self) -> Iterator[tuple[Level, list[Finding]]]:
        yield "blocking", self.blocking
        yield "warnings", self.warnings
        yield "authorized", self.authorized
        yield "additions", self.additions


class Failure(Struct, frozen=True):
    code: str
    message: str


class Report(Struct, omit_defaults=True, kw_only=True):
    compatible: bool
    revisions: dict[str, Revision] | None = None
    checker: str = ""
    comparisons: list[Comparison]
    notes: list[str] = []
    errors: list[Failure]

    @property
    def needs_approval(self) -> bool:
        """The ledger commands work on a repository, so they are no advice for a comparison of files."""
        return bool(self.revisions) and not self.compatible

    @property
    def exit_code(self) -> int:
        return 2 if self.errors else 0 if self.compatible else 1


def verdict(
    comparisons: list[Comparison], notes: list[str], revisions: dict[str, Revision] | None = None, checker: str = ""
) -> Report:
    compatible = all(comparison.compatible for comparison in comparisons)
    return Report(
        compatible=compatible, revisions=revisions, checker=checker, comparisons=comparisons, notes=notes, errors=[]
    )


def no_verdict(code: str, message: str) -> Report:
    return Report(compatible=False, comparisons=[], errors=[Failure(code, message)])
