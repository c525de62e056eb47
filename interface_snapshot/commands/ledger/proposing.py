"""Work out the records that would approve a change."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding
from interface_snapshot.errors import LifecycleError
from interface_snapshot.gate.authorizing import Authorizer
from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.ledger.entries import Record, ReviewedChange
from interface_snapshot.ledger.lifecycle import RecordStatus
from interface_snapshot.ledger.migrations import Grant, Migration
from interface_snapshot.ledger.recognising import recognise
from interface_snapshot.ledger.replacement import Replacement
from interface_snapshot.ledger.reviewed import claimant, claims
from interface_snapshot.report.model import SurfaceName
from interface_snapshot.report.records import in_words
from interface_snapshot.schema.model import Catalog, Tool

_FINDING_FIELDS = ("kind", "path", "flag", "tool", "before", "after")


def propose(authorizer: Authorizer, reason: str) -> list[Record]:
    """Migrations where the change is one, and reviewed changes for what else it breaks without an allowance."""
    migrations = _migrations(authorizer, reason)
    grants = _grants(authorizer, migrations)
    records: list[Record] = [*migrations]
    for surface in authorizer.differences.published:
        records += _reviewed_changes(authorizer, surface, grants, reason)
    if authorizer.terms.same_change:
        return [record.with_state("consumed") for record in records]
    return records


def _reviewed_changes(
    authorizer: Authorizer, surface: SurfaceName, grants: Sequence[Grant], reason: str
) -> Iterator[ReviewedChange]:
    breaks = authorizer.breaks(surface, _needing_records(authorizer, surface, grants), grants)
    known = {change.match for change in authorizer.proposed.reviewed}
    findings = {**breaks.stable, **breaks.base}
    for key in sorted(findings.keys() - known):
        merged = key not in breaks.base and key in breaks.inherited
        fields = dict(zip(_FINDING_FIELDS, findings[key].identity, strict=True))
        change = ReviewedChange(**fields, state="consumed" if merged else "pending", reason=reason)
        if conflict := authorizer.conflict(change, is_history=merged):
            raise LifecycleError(f"The {in_words(change)} cannot be proposed: {conflict}.")
        yield change


def _needing_records(authorizer: Authorizer, surface: SurfaceName, grants: Sequence[Grant]) -> dict[str, list[Finding]]:
    """The blocking findings that neither a migration nor an allowance excuses, by reference."""
    needing = {}
    for reference, findings in authorizer.partition(surface, grants).remaining.items():
        blocking = filter(authorizer.differences.blocks, findings)
        needing[reference] = [each for each in blocking if not authorizer.allowance_for(surface, reference, each)]
    return needing


def _migrations(authorizer: Authorizer, reason: str) -> list[Migration]:
    base, candidate = authorizer.surfaces.base, authorizer.surfaces.candidate
    if not base or not candidate:
        return []
    grants = [grant for grant in authorizer.prospective_grants() if not _needs_record_for_its_id(authorizer, grant)]
    findings = _needing_records(authorizer, "interface", grants)["base"]
    found = [
        _with_tool_ids(authorizer, migration)
        for migration in recognise(findings, base, candidate, reason)
        if migration.subjects[0] not in authorizer.claimed
    ]
    try:
        return _self_sufficient(authorizer, found)
    except LifecycleError:  # The Schema does not follow one of them.
        return [migration for migration in found if _fits_the_schema(authorizer, migration)]


def _needs_record_for_its_id(authorizer: Authorizer, grant: Grant) -> bool:
    """`aliases` lets a move pass, but only a record keeps a derived tool's id in later exports."""
    has_schema = "schema" in authorizer.differences.published
    return has_schema and isinstance(grant.migration, CommandMove) and grant in authorizer.allowed_aliases


def _self_sufficient(authorizer: Authorizer, migrations: list[Migration]) -> list[Migration]:
    """A migration has its flags to itself. Where it would leave a finding on them, reviewed changes must do instead."""
    grants = _grants(authorizer, migrations)
    left: list[Finding | ReviewedChange] = list(authorizer.proposed.reviewed)
    for surface in authorizer.differences.published:
        for findings in _needing_records(authorizer, surface, grants).values():
            left += findings
    claimed = claims(migrations)
    blocked = {claimant(claimed, change) for change in left}
    kept = [migration for migration in migrations if migration not in blocked]
    return kept if kept == migrations else _self_sufficient(authorizer, kept)


def _fits_the_schema(authorizer: Authorizer, migration: Migration) -> bool:
    try:
        return bool(_self_sufficient(authorizer, [migration]))
    except LifecycleError:
        return False


def _grants(authorizer: Authorizer, new: list[Migration]) -> list[Grant]:
    """Those that the change would have with these migrations approved and consumed."""
    recorded = claims(new)
    grants = [grant for grant in authorizer.prospective_grants() if grant.migration.subjects[0] not in recorded]
    for migration in new:
        status = RecordStatus(migration, migration.with_state("consumed"), authorizer.surfaces, authorizer.terms)
        grants.append(status.grant())
    return grants


def _with_tool_ids(authorizer: Authorizer, migration: Migration) -> Migration:
    """Where a Schema is declared, its ids replace those that a derived one would have."""
    old = authorizer.differences.references["base"].catalog
    new = authorizer.differences.candidate.catalog
    if not isinstance(migration, Replacement) or not old or not new:
        return migration
    grants = authorizer.prospective_grants()
    source = _tool_of(old(grants), migration.legacy.command)
    if source is None:
        return migration
    schema = replace(migration.schema, product_id=source.product or migration.schema.product_id)
    schema = replace(schema, source_tool_id=source.id)
    successor = source if isinstance(migration, CommandMove) else _tool_of(new(grants), migration.replacement.command)
    if successor:
        schema = replace(schema, replacement_tool_id=successor.id)
    return replace(migration, schema=schema)


def _tool_of(catalog: Catalog, path: str) -> Tool | None:
    without_root = path.partition(" ")[2]
    return next((tool for tool in catalog.tools if tool.cli_path == without_root), None)
