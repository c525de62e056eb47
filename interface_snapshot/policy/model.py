"""What a policy says."""

from typing import Literal

from interface_snapshot.git.releases import ReleaseScheme
from interface_snapshot.ledger.lifecycle import Terms
from interface_snapshot.policy.allowances import Allow
from interface_snapshot.projects.sources import Cli, InsidePath, Table


class Evidence(Table, frozen=True):
    """For frameworks that report aliases or constants by annotation."""

    bridges: tuple[InsidePath, ...] = ()
    tokens: dict[str, tuple[InsidePath, ...]] = {}  # noqa: RUF012 (msgspec copies it)


class Policy(Table, frozen=True):
    """How a repository's command-line programs are gated. The merge-base's copy judges each change."""

    cli: tuple[Cli, ...]
    checker: str = ""
    approval: Literal["two-step", "same-change"] = "two-step"
    stale_receipts: Literal["reject", "warn"] = "reject"
    require_stable: bool = True
    tag_prefix: str | tuple[str, ...] = ""
    releases: Literal["contained", "branches"] = "contained"
    allow: Allow = Allow()
    severity: dict[str, Literal["block", "warn"]] = {}  # noqa: RUF012 (msgspec copies it)
    evidence: Evidence = Evidence()

    @property
    def terms(self) -> Terms:
        return Terms(same_change=self.approval == "same-change", keep_stale=self.stale_receipts == "warn")

    @property
    def scheme(self) -> ReleaseScheme:
        return ReleaseScheme(self.tag_prefix, self.releases)

    def entry(self, name: str) -> Cli | None:
        return next((cli for cli in self.cli if cli.name == name), None)
