"""A run's outcome. The JSON report is this, encoded."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding
from interface_snapshot.errors import GateError

Level = Literal["blocking", "warnings", "additions", "authorized"]
SurfaceName = Literal["interface", "schema", "docs", "examples"]

AUDIT = "its own declarations"  # The reference of an audit, which compares a catalog with nothing else.
SCAN = "the documents"  # Likewise, for `scan`.

_EDIT_VERBS = {
    ("added", "pending"): "Proposes",
    ("added", "consumed"): "Records as done",
    ("consumed", "consumed"): "Carries out",
    ("deleted", "pending"): "Withdraws",
    ("deleted", "consumed"): "Deletes the receipt for",
}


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

    def map(self, change: Callable[[Finding], Finding]) -> "Comparison":
        """A copy in which every finding is replaced by what `change` makes of it."""
        return replace(self, **{level: list(map(change, findings)) for level, findings in self.levels()})


class Failure(Struct, frozen=True):
    code: str
    message: str


class RecordEdit(Struct, frozen=True):
    """What the change does to one record of a ledger."""

    action: Literal["added", "consumed", "deleted"]
    state: Literal["pending", "consumed"]
    record: str  # In words.
    reason: str

    @property
    def sentence(self) -> str:
        return f"{_EDIT_VERBS[self.action, self.state]} the {self.record}"


class Coverage(Struct, frozen=True, omit_defaults=True):
    """How much of one CLI was run at the base."""

    cli: str
    commands: int  # The runnable ones.
    not_run: list[str]  # Those of them for which no line succeeded.
    lines: dict[str, int]  # By source.
    unchanged: bool = False  # The candidate installs the same program, so no automatic line was needed.


class Approval(Struct, frozen=True):
    """How an intended break gets approved in this repository."""

    same_change: bool = False  # The record may come in the same change as the break.
    base: str = ""  # The branch to merge into, such as `origin/main`. Empty if a bare commit was named.
    remote: str = ""
    ledgers: str = "ledgers"  # The folder.
    tests: bool = False  # The check ran with `--tests`, so the ledger commands must too.
    allows_deprecated: bool = False
    next_major: str = ""  # The version that frees every break, if the policy allows that.


class Report(Struct, omit_defaults=True, kw_only=True):
    compatible: bool
    revisions: dict[str, Revision] | None = None
    checker: str = ""
    comparisons: list[Comparison]
    coverage: list[Coverage] | None = None
    approval: Approval | None = None  # Only where something blocks.
    records: list[RecordEdit] = []
    notes: list[str] = []
    errors: list[Failure]

    @property
    def exit_code(self) -> int:
        if self.errors:
            return 2
        return 0 if self.compatible else 1

    def with_comparisons(self, comparisons: list[Comparison]) -> "Report":
        return replace(self, comparisons=comparisons)


def verdict(
    comparisons: list[Comparison],
    notes: Sequence[str],
    revisions: dict[str, Revision] | None = None,
    checker: str = "",
    records: Sequence[RecordEdit] = (),
    errors: Sequence[GateError] = (),
    coverage: Sequence[Coverage] = (),
    approval: Approval | None = None,
) -> Report:
    compatible = not errors and all(comparison.compatible for comparison in comparisons)
    return Report(
        compatible=compatible,
        revisions=revisions,
        checker=checker,
        comparisons=comparisons,
        coverage=list(coverage) or None,
        approval=None if compatible else approval,
        records=list(records),
        notes=list(dict.fromkeys(notes)),
        errors=[Failure(error.code, str(error)) for error in errors],
    )
