"""The tools that compare: the previous revision with the current one, and the current one with what is installed."""

import os
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from interface_snapshot.capture import processes
from interface_snapshot.compare.engine import compare
from interface_snapshot.compare.findings import Finding
from interface_snapshot.errors import GateError, LimitError
from interface_snapshot.ledger.reviewed import claimant, claims
from interface_snapshot.report.rulebook import headline
from interface_snapshot.service.browsing import Prefix
from interface_snapshot.service.call import Call, present
from interface_snapshot.service.edition import Contents, Edition
from interface_snapshot.service.errors import Code, Json, QueryError, size_of, warning, within
from interface_snapshot.service.paging import ROWS, Budget, PageArguments, page
from interface_snapshot.surface.formats.reader import SnapshotReader
from interface_snapshot.surface.tree import Surface

_OBSERVED = Budget(100, 524_288, default_items=50)
_FACT_BYTES = 4_096
_PROBE_SECONDS = 5
# Reported once, but true of every command below.
_SUBTREE_KINDS = ("command_removed", "command_alias_removed", "command_word_reassigned", "command_added")


class ListChanges(PageArguments):
    """List what changed from the previous revision to the current one. `blocking` means that an old command line
    may fail, mean something else, or use a spelling that is now hidden; `replacedBy` says what to use instead."""

    prefix: Prefix = ""


def list_changes(call: Call, arguments: ListChanges) -> Json:
    scope, prefix = call.narrow(arguments.prefix)
    call.filter = present(prefix=arguments.prefix)
    pairs = {served.edition: served.predecessor for served in scope if served.predecessor}
    for served in scope:
        if served.edition not in pairs:
            fix = (
                "Tag a release, or start the service with --previous" if served.role == "current" else "Ask the current"
            )
            message = f"{served.edition.name} has no revision before the {served.role} one. {fix}."
            if not pairs:
                raise QueryError(Code.NOT_FOUND, message)
            call.omit(warning("no_previous", message))
    rows = [
        row
        for edition, previous in pairs.items()
        for path, row in _changes(edition, previous)
        if path.startswith(prefix) or (prefix.startswith(f"{path} ") and row["kind"] in _SUBTREE_KINDS)
    ]
    return page(call, arguments, ROWS, rows, bound=[previous.revision for previous in pairs.values()])


def _changes(edition: Edition, previous: Edition) -> list[tuple[str, Json]]:
    def describe(finding: Finding) -> Json:
        replacement = edition.label(edition.replacement(finding.path, finding.flag, previous))
        row = {"id": edition.id(finding.path), **_fact(edition, finding), **present(replacedBy=replacement)}
        record = reviewed.get(finding.identity) or claimant(claimed, finding)
        worded = row | present(message=headline(finding), reason=record and record.reason)
        return worded if size_of(worded) <= ROWS.item_bytes else row  # Long prose must not hide a change.

    if edition.changes is None:
        claimed, reviewed = claims(edition.ledger.migrations), {each.key: each for each in edition.ledger.reviewed}
        edition.changes = [(finding.path, describe(finding)) for finding in compare(previous.surface, edition.surface)]
    return edition.changes


def _fact(edition: Edition, finding: Finding) -> Json:
    return {**present(flag=finding.flag), "kind": finding.kind, "blocking": edition.blocks(finding)}


class QueryRuntime(PageArguments):
    """Compare the installed CLI with the served one, through the probe that the operator named `environment`."""

    environment: str


def query_runtime(call: Call, arguments: QueryRuntime) -> Json:
    name = arguments.environment
    able = [served for served in call.scope.values() if name in served.provider.probes]
    if not able:
        known = sorted({probe for served in call.scope.values() for probe in served.provider.probes})
        message = f"There is no probe named {name!r}. The operator adds one with --probe NAME=COMMAND."
        raise QueryError(Code.RUNTIME_DISABLED, message, environments=known)
    served = able[0] if len(able) == 1 else call.only()
    edition, installed = served.edition, Edition(name, Contents(_observe(name, served.provider.probes[name])))
    findings = compare(edition.surface, installed.surface)
    unseen = sorted(set(installed.surface.snapshot.unknown) - set(edition.surface.snapshot.unknown))
    if unseen:
        call.omit(
            warning("incomplete_capture", f"Not compared: {', '.join(unseen)}. Probe with `generate` to see all.")
        )
    broken = any(map(edition.blocks, findings))
    observation = {
        "runtimeRevision": installed.revision,
        "observedAgainstStaticRevision": edition.revision,
        "compatibility": "refresh_required" if broken else "unknown" if unseen else "compatible",
    }

    def describe(found: Sequence[Finding]) -> Json:
        identity = edition.id(found[0].path)
        facts = [_fact(edition, each) | present(before=each.before, after=each.after) for each in found]
        within(size_of(facts), _FACT_BYTES, f"Bytes of facts about {identity}", "See them with `compare`.")
        return {"id": identity, "facts": facts}

    call.filter, call.view = {"environment": name}, {"runtimeRevision": installed.revision}
    call.budgets |= {"factBytes": _FACT_BYTES, "milliseconds": _PROBE_SECONDS * 1000}
    commands = [list(group) for _, group in groupby(findings, attrgetter("path"))]
    return page(call, arguments, _OBSERVED, commands, describe, installed.revision, observation=observation)


def _observe(name: str, argv: Sequence[str]) -> Surface:
    try:
        try:
            done = processes.run(argv, Path.cwd(), os.environ, _PROBE_SECONDS, "it")
        except LimitError:
            raise GateError(f"it ran for more than {_PROBE_SECONDS} s, or printed too much") from None
        if done.code:
            raise GateError(f"it exited with status {done.code}. {done.complaints}")
        return Surface(SnapshotReader().read(done.output, "its output"))
    except (GateError, OSError) as error:
        message = f"The probe {name} failed: {str(error).rstrip('. ')}. Mend the command that --probe names."
        raise QueryError(Code.RUNTIME_UNAVAILABLE, message) from None
