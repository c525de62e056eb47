"""The tool that compares the served CLI with the one that is installed."""

import os
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from interface_snapshot.compare.engine import compare
from interface_snapshot.compare.findings import Finding
from interface_snapshot.confinement import processes
from interface_snapshot.errors import GateError, LimitError
from interface_snapshot.service.call import Call, present
from interface_snapshot.service.edition import Contents, Edition
from interface_snapshot.service.errors import Code, Json, QueryError, size_of, warning, within
from interface_snapshot.service.tools.changes import fact_of
from interface_snapshot.service.tools.paging import Budget, PageArguments, page
from interface_snapshot.surface.formats.reader import SnapshotReader
from interface_snapshot.surface.tree import Surface

_OBSERVED = Budget(100, 524_288, default_items=50)
_FACT_BYTES = 4_096
_PROBE_SECONDS = 5


class QueryRuntime(PageArguments):
    """Compare the installed CLI with the served one, through the probe that the operator named `environment`."""

    environment: str


def query_runtime(call: Call, arguments: QueryRuntime) -> Json:
    name = arguments.environment
    equipped = [served for served in call.scope.values() if name in served.provider.probes]
    if not equipped:
        known = sorted({probe for served in call.scope.values() for probe in served.provider.probes})
        message = f"There is no probe named {name!r}. The operator adds one with --probe NAME=COMMAND."
        raise QueryError(Code.RUNTIME_DISABLED, message, environments=known)
    served = equipped[0] if len(equipped) == 1 else call.only()
    edition = served.edition
    installed = Edition(name, Contents(_observe(name, served.provider.probes[name])))
    findings = compare(edition.surface, installed.surface)
    unseen = sorted(set(installed.surface.snapshot.unknown) - set(edition.surface.snapshot.unknown))
    if unseen:
        call.omit(
            warning("incomplete_capture", f"Not compared: {', '.join(unseen)}. Probe with `generate` to see all.")
        )
    if any(map(edition.blocks, findings)):
        compatibility = "refresh_required"
    elif unseen:
        compatibility = "unknown"
    else:
        compatibility = "compatible"
    observation = {
        "runtimeRevision": installed.revision,
        "observedAgainstStaticRevision": edition.revision,
        "compatibility": compatibility,
    }

    def describe(found: Sequence[Finding]) -> Json:
        identity = edition.id(found[0].path)
        facts = [fact_of(edition, each) | present(before=each.before, after=each.after) for each in found]
        within(size_of(facts), _FACT_BYTES, f"Bytes of facts about {identity}", "See them with `compare`.")
        return {"id": identity, "facts": facts}

    call.filter = {"environment": name}
    call.view = {"runtimeRevision": installed.revision}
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
