"""The tool that lists what changed from the previous revision to the current one."""

from typing import Annotated

from msgspec import UNSET, Meta, UnsetType

from interface_snapshot.compare.engine import compare
from interface_snapshot.compare.findings import Finding
from interface_snapshot.ledger.reviewed import claimant, claims
from interface_snapshot.report.rulebook import headline
from interface_snapshot.service.call import Call, Served, present
from interface_snapshot.service.edition import Edition
from interface_snapshot.service.errors import Code, Json, QueryError, size_of, warning
from interface_snapshot.service.tools.browsing import Prefix
from interface_snapshot.service.tools.paging import ROWS, PageArguments, page

# Reported once, but true of every command below.
_SUBTREE_KINDS = ("command_removed", "command_alias_removed", "command_word_reassigned", "command_added")


class ListChanges(PageArguments):
    """List what changed from the previous revision to the current one. `blocking` means that an old command line
    may fail, mean something else, or use a spelling that is now hidden; `replacedBy` says what to use instead."""

    prefix: Prefix = ""
    blocking: (
        Annotated[bool, Meta(description="True lists only blocking changes, false only the others.")] | UnsetType
    ) = UNSET


def list_changes(call: Call, arguments: ListChanges) -> Json:
    scope, prefix = call.narrow(arguments.prefix)
    call.filter = present(prefix=arguments.prefix)
    if arguments.blocking is not UNSET:
        call.filter["blocking"] = arguments.blocking
    pairs = {served.edition: served.predecessor for served in scope if served.predecessor}
    if not pairs:
        raise QueryError(Code.NOT_FOUND, _no_previous(scope[0]))
    for served in scope:
        if served.edition not in pairs:
            call.omit(warning("no_previous", _no_previous(served)))
    rows = []
    for edition, previous in pairs.items():
        rows += [row for path, row in _changes(edition, previous) if _concerns(prefix, path, row["kind"])]
    if arguments.blocking is not UNSET:
        rows = [row for row in rows if row["blocking"] == arguments.blocking]
    return page(call, arguments, ROWS, rows, bound=[previous.revision for previous in pairs.values()])


def _no_previous(served: Served) -> str:
    problem = f"{served.edition.name} has no revision before the {served.role} one."
    if served.role == "current":
        return f"{problem} Tag a release, or start the service with --previous."
    return f"{problem} Ask the current."


def _concerns(prefix: str, path: str, kind: str) -> bool:
    return path.startswith(prefix) or (kind in _SUBTREE_KINDS and prefix.startswith(f"{path} "))


def _changes(edition: Edition, previous: Edition) -> list[tuple[str, Json]]:
    def describe(finding: Finding) -> Json:
        replacement = edition.label(edition.replacement(finding.path, finding.flag, previous))
        row = {"id": edition.id(finding.path), **fact_of(edition, finding), **present(replacedBy=replacement)}
        record = reviewed.get(finding.identity) or claimant(claimed, finding)
        worded = row | present(message=headline(finding), reason=record and record.reason)
        return worded if size_of(worded) <= ROWS.item_bytes else row  # Long prose must not hide a change.

    if edition.changes is None:
        claimed = claims(edition.ledger.migrations)
        reviewed = {each.key: each for each in edition.ledger.reviewed}
        edition.changes = [(finding.path, describe(finding)) for finding in compare(previous.surface, edition.surface)]
    return edition.changes


def fact_of(edition: Edition, finding: Finding) -> Json:
    return {**present(flag=finding.flag), "kind": finding.kind, "blocking": edition.blocks(finding)}
