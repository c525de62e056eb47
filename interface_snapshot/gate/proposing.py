"""Work out the records that would approve a change."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding
from interface_snapshot.errors import LifecycleError
from interface_snapshot.gate.judging import Judgement
from interface_snapshot.ledger import reviewed
from interface_snapshot.ledger.entries import ReviewedChange
from interface_snapshot.ledger.lifecycle import Standing
from interface_snapshot.ledger.migrations import Grant, Migration
from interface_snapshot.ledger.reading import Record
from interface_snapshot.ledger.recognising import recognise
from interface_snapshot.ledger.replacement import Replacement
from interface_snapshot.report.model import SurfaceName


def grants_in_effect(judgement: Judgement) -> list[Grant]:
    """The grants that this change would have once its records are consumed, or deleted if it reverts them."""
    return [
        standing.grant()
        for standing in judgement.standings
        if not standing.void
        and standing.base != "partial"
        and standing.stable != "after"
        and (standing.candidate == "after" or (standing.base, standing.candidate) == ("after", "before"))
    ]


def propose(judgement: Judgement, surfaces: Sequence[SurfaceName], reason: str) -> list[Record]:
    existing = grants_in_effect(judgement)
    migrations = _migrations(judgement, surfaces, existing, reason)
    grants = existing + [_grant(judgement, migration) for migration in migrations]
    claimed = reviewed.claims([*(s.migration for s in judgement.standings if s.now != "absent"), *migrations])
    known = {change.key for change in judgement.proposed.reviewed}
    records: list[Record] = [*migrations]
    for surface in surfaces:
        found = judgement.found(surface, judgement.unexcused(surface, grants)[0], grants)
        for key in sorted({*found.base, *found.stable} - known):
            merged = key not in found.base and key in found.inherited()
            fields = dict(zip(("kind", "path", "flag", "tool", "before", "after"), key, strict=True))
            change = ReviewedChange(**fields, state="consumed" if merged else "pending", reason=reason)
            if migration := reviewed.claimant(claimed, change):
                raise LifecycleError(
                    f"The {change} cannot be proposed, because the {migration} names the same flag or command. "
                    "Make that change exactly as recorded and release it first, or delete its record."
                )
            records.append(change)
    return records


def _migrations(
    judgement: Judgement, surfaces: Sequence[SurfaceName], existing: list[Grant], reason: str
) -> list[Migration]:
    base, _, candidate = judgement.surfaces
    if not base or not candidate:
        return []
    findings = filter(judgement.case.blocks, judgement.unexcused("interface", existing)[0]["base"])
    recorded = {standing.migration.key[:3] for standing in judgement.standings if standing.now != "absent"}
    found = [
        _with_tool_ids(judgement, m) for m in recognise(findings, base, candidate, reason) if m.key[:3] not in recorded
    ]
    # A migration has its flags to itself. Where it would leave a finding on them, reviewed changes must do instead.
    try:
        return _self_sufficient(judgement, surfaces, existing, found)
    except LifecycleError:  # The Schema does not follow one of them.
        return [m for m in found if _fits_the_schema(judgement, surfaces, existing, m)]


def _self_sufficient(
    judgement: Judgement, surfaces: Sequence[SurfaceName], existing: list[Grant], found: list[Migration]
) -> list[Migration]:
    claimed, grants = reviewed.claims(found), existing + [_grant(judgement, migration) for migration in found]
    left: list[Finding | ReviewedChange] = [*_blocking(judgement, surfaces, grants), *judgement.proposed.reviewed]
    blocked = {reviewed.claimant(claimed, change) for change in left} - {None}
    return _self_sufficient(judgement, surfaces, existing, [m for m in found if m not in blocked]) if blocked else found


def _fits_the_schema(
    judgement: Judgement, surfaces: Sequence[SurfaceName], existing: list[Grant], migration: Migration
) -> bool:
    try:
        return bool(_self_sufficient(judgement, surfaces, existing, [migration]))
    except LifecycleError:
        return False


def _blocking(judgement: Judgement, surfaces: Sequence[SurfaceName], grants: list[Grant]) -> Iterator[Finding]:
    for surface in surfaces:
        for findings in judgement.unexcused(surface, grants)[0].values():
            yield from filter(judgement.case.blocks, findings)


def _grant(judgement: Judgement, migration: Migration) -> Grant:
    return Standing(migration, replace(migration, state="consumed"), judgement.surfaces).grant()


def _with_tool_ids(judgement: Judgement, migration: Migration) -> Migration:
    """Where a Schema is declared, its ids replace those that a derived one would have."""
    catalogs = (judgement.case.references["base"].catalog, judgement.case.candidate.catalog)
    if not isinstance(migration, Replacement) or not catalogs[0] or not catalogs[1]:
        return migration
    source, replacement = (
        next((tool for tool in catalog(judgement.grants).tools if tool.cli_path == path.partition(" ")[2]), None)
        for catalog, path in zip((catalogs[0], catalogs[1]), migration.paths, strict=True)
    )
    if source is None:
        return migration
    new_id = source.id if migration.kind == "command_move" else replacement.id if replacement else None
    ids = {"product_id": source.product, "source_tool_id": source.id, "replacement_tool_id": new_id}
    return replace(migration, schema=replace(migration.schema, **{key: value for key, value in ids.items() if value}))
