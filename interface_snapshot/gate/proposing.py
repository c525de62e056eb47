"""Work out the records that would approve a change."""

from collections.abc import Iterator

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

_FINDING_FIELDS = ("kind", "path", "flag", "tool", "before", "after")


def propose(judgement: Judgement, reason: str) -> list[Record]:
    migrations = _migrations(judgement, reason)
    grants, known = _grants(judgement, migrations), {change.key for change in judgement.proposed.reviewed}
    records: list[Record] = [*migrations]
    for surface in judgement.case.published:
        found = judgement.found(surface, judgement.unexcused(surface, grants)[0], grants)
        for key in sorted({*found.base, *found.stable} - known):
            merged = key not in found.base and key in found.inherited()
            fields = dict(zip(_FINDING_FIELDS, key, strict=True))
            change = ReviewedChange(**fields, state="consumed" if merged else "pending", reason=reason)
            if conflict := judgement.conflict(change, is_history=merged):
                raise LifecycleError(f"The {change} cannot be proposed: {conflict}.")
            records.append(change)
    return records


def _migrations(judgement: Judgement, reason: str) -> list[Migration]:
    base, _, candidate = judgement.surfaces
    if not base or not candidate:
        return []
    findings = filter(judgement.case.blocks, judgement.unexcused("interface", _grants(judgement, []))[0]["base"])
    recorded = reviewed.claims(judgement.proposed.migrations)
    found = [
        _with_tool_ids(judgement, migration)
        for migration in recognise(findings, base, candidate, reason)
        if migration.subjects[0] not in recorded
    ]
    try:
        return _self_sufficient(judgement, found)
    except LifecycleError:  # The Schema does not follow one of them.
        return [migration for migration in found if _fits_the_schema(judgement, migration)]


def _self_sufficient(judgement: Judgement, found: list[Migration]) -> list[Migration]:
    """A migration has its flags to itself. Where it would leave a finding on them, reviewed changes must do instead."""
    claimed = reviewed.claims(found)
    left: list[Finding | ReviewedChange] = [*_blocking(judgement, found), *judgement.proposed.reviewed]
    blocked = {reviewed.claimant(claimed, change) for change in left} - {None}
    return _self_sufficient(judgement, [m for m in found if m not in blocked]) if blocked else found


def _fits_the_schema(judgement: Judgement, migration: Migration) -> bool:
    try:
        return bool(_self_sufficient(judgement, [migration]))
    except LifecycleError:
        return False


def _blocking(judgement: Judgement, migrations: list[Migration]) -> Iterator[Finding]:
    for surface in judgement.case.published:
        for findings in judgement.unexcused(surface, _grants(judgement, migrations))[0].values():
            yield from filter(judgement.case.blocks, findings)


def _grants(judgement: Judgement, new: list[Migration]) -> list[Grant]:
    consumed = (Standing(migration, replace(migration, state="consumed"), judgement.surfaces) for migration in new)
    return [*judgement.prospective_grants(), *(standing.grant() for standing in consumed)]


def _with_tool_ids(judgement: Judgement, migration: Migration) -> Migration:
    """Where a Schema is declared, its ids replace those that a derived one would have."""
    old, new = judgement.case.references["base"].catalog, judgement.case.candidate.catalog
    if not isinstance(migration, Replacement) or not old or not new:
        return migration
    source, replacement = (
        next((tool for tool in catalog(judgement.grants).tools if tool.cli_path == path.partition(" ")[2]), None)
        for catalog, path in zip((old, new), migration.paths, strict=True)
    )
    if source is None:
        return migration
    successor = source if migration.kind == "command_move" else replacement
    ids = {"product_id": source.product, "source_tool_id": source.id, "replacement_tool_id": successor and successor.id}
    return replace(migration, schema=replace(migration.schema, **{key: value for key, value in ids.items() if value}))
