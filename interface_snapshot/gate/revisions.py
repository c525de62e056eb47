"""Capture each gated CLI at every revision that the change is judged by."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from interface_snapshot.confinement.mechanisms import partial_confinement_note
from interface_snapshot.confinement.processes import in_parallel
from interface_snapshot.errors import Absent
from interface_snapshot.gate.capturing import CapturedCli, CaptureFailed, Capturer
from interface_snapshot.gate.governance import Governance
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.projects.building import MissingToolchain
from interface_snapshot.projects.sources import Cli
from interface_snapshot.surface.gaps import reads_help
from interface_snapshot.surface.tree import Surface

_EARLIER_RELEASES = 2
_WORKERS = max(os.cpu_count() or 1, 4)  # Some only wait for an install that they share.


class CapturedRevisions(NamedTuple):
    """One CLI at the candidate and at its references, in memory."""

    cli: Cli
    candidate: CapturedCli
    references: dict[str, CapturedCli]  # "base" and "stable", where they have the CLI.


Attempt = CapturedCli | CaptureFailed | None  # None where the revision has no such CLI.


def capture_revisions(governance: Governance, capturer: Capturer) -> list[CapturedRevisions]:
    """Every reference is in memory before the candidate's program starts. Only its confined install runs earlier."""
    clis = list(governance.policy.cli)
    capturer.base = governance.fork.base
    attempts = _try_references(governance, capturer, clis)
    if unnamed := _scripts_that_only_installs_show(governance, attempts):
        clis += unnamed
        attempts |= _try_references(governance, capturer, unnamed)
    earlier = {cli.name: _before_stable(governance, capturer, cli, attempts[cli.name].get("stable")) for cli in clis}
    jobs = [partial(_revisions_of, governance, capturer, cli, attempts) for cli in clis]
    results = in_parallel(jobs, _WORKERS)
    captured = [result for result in results if isinstance(result, CapturedRevisions)]
    failures = [result for result in results if isinstance(result, CaptureFailed)]
    if failures and not any(revisions.references for revisions in captured):
        raise failures[0]  # A check that judged nothing never passes.
    return in_parallel([partial(completed, each, earlier[each.cli.name]) for each in captured], _WORKERS)


def completed(revisions: CapturedRevisions, earlier: Sequence[Surface] = ()) -> CapturedRevisions:
    """Each revision that is read from help, with the words of those before it that it accepts and does not list."""
    captured = dict(sorted(revisions.references.items(), key=lambda item: item[0] != "stable"))
    captured["candidate"] = revisions.candidate
    older = list(earlier)
    for role, each in captured.items():
        if older and _is_read_from_help(each):
            from interface_snapshot.gate.surfaces.asking import with_unlisted

            captured[role] = with_unlisted(each, older)
        if surface := captured[role].view.surface:
            older.insert(0, surface)
    references = {role: captured[role] for role in revisions.references}
    return CapturedRevisions(revisions.cli, captured["candidate"], references)


def _is_read_from_help(captured: CapturedCli) -> bool:
    return captured.whole is not None and captured.capture.can_run and reads_help(captured.whole)


def _before_stable(governance: Governance, capturer: Capturer, cli: Cli, stable: Attempt) -> list[Surface]:
    """Help leaves out what is hidden, so only the releases before stable can say what that may still accept."""
    if not isinstance(stable, CapturedCli) or not _is_read_from_help(stable):
        return []
    surfaces = []
    for final in governance.releases.finals[1 : 1 + _EARLIER_RELEASES]:
        try:
            captured = capturer.reference(final.tree, replace(cli, schema=None), "an earlier release")
        except CaptureFailed as failure:
            capturer.note(f"What {cli.name} hid after {final.tag} is not compared: {_one_line(failure)}")
            continue
        if captured and captured.view.surface:
            surfaces.append(captured.view.surface)
    return surfaces


def _reference_trees(governance: Governance) -> dict[str, CommitTree]:
    trees = {"base": governance.fork.base}
    if governance.stable:
        trees["stable"] = governance.stable
    return trees


def _try_references(governance: Governance, capturer: Capturer, clis: list[Cli]) -> dict[str, dict[str, Attempt]]:
    """By the CLI's name, then by the role."""
    trees = _reference_trees(governance)
    wanted = [(cli, role) for cli in clis for role in trees]
    jobs: list[Callable[[], Attempt]] = [
        partial(_try_reference, governance, capturer, cli, role) for cli, role in wanted
    ]

    def prepare_candidate() -> None:
        if not partial_confinement_note():
            for cli in clis:
                capturer.prepare_candidate(governance.fork.candidate, cli)

    _, *results = in_parallel([prepare_candidate, *jobs], _WORKERS + 1)
    attempts: dict[str, dict[str, Attempt]] = {cli.name: {} for cli in clis}
    for (cli, role), result in zip(wanted, results, strict=True):
        attempts[cli.name][role] = result
    return attempts


def _try_reference(governance: Governance, capturer: Capturer, cli: Cli, role: str) -> Attempt:
    """A CLI that a policy lists must be captured. What the failure of another means is decided later."""
    is_listed = _is_listed(governance, cli)
    tree = _reference_trees(governance)[role]
    try:
        return capturer.reference(tree, cli, role, may_stand_in=is_listed and role == "base")
    except CaptureFailed as failure:
        if is_listed or (isinstance(failure.cause, MissingToolchain) and not governance.adopting):
            raise
        return failure


def _is_listed(governance: Governance, cli: Cli) -> bool:
    policy = governance.base_policy or governance.candidate_policy
    return bool(policy and policy.entry(cli.name))


def _scripts_that_only_installs_show(governance: Governance, attempts: dict[str, dict[str, Attempt]]) -> list[Cli]:
    """With no policy, a script counts even if no manifest spells it out."""
    if governance.base_policy or governance.candidate_policy:
        return []
    found = {}
    for by_role in attempts.values():
        for captured in _succeeded(by_role).values():
            for name in captured.capture.captured.scripts:
                if name not in attempts:
                    found[name] = Cli(name, directory=captured.capture.cli.directories)
    return [found[name] for name in sorted(found)]


def _succeeded(by_role: dict[str, Attempt]) -> dict[str, CapturedCli]:
    return {role: attempt for role, attempt in by_role.items() if isinstance(attempt, CapturedCli)}


def _revisions_of(
    governance: Governance, capturer: Capturer, cli: Cli, attempts: dict[str, dict[str, Attempt]]
) -> CapturedRevisions | CaptureFailed | None:
    """A failure is returned, and named in the report, where the other CLIs can be judged without this one."""
    references = _succeeded(attempts[cli.name])
    failures = {role: each for role, each in attempts[cli.name].items() if isinstance(each, CaptureFailed)}
    if governance.is_unlisted(cli) and not references:
        if failures:
            capturer.note(f"{cli.name} is not in the new policy and cannot be captured, so it was not compared.")
        return None
    try:
        candidate = capturer.candidate(governance.fork.candidate, cli, may_be_absent=bool(references))
    except CaptureFailed as failure:
        if references or _is_listed(governance, cli) or isinstance(failure.cause, MissingToolchain):
            raise
        failure = failures.get("base", failure) if isinstance(failure.cause, Absent) else failure
        capturer.note(f"{cli.name} starts at no revision, so it was not compared: {_one_line(failure)}")
        return failure
    for role, failed in failures.items():
        if stand_in := _in_place_of(governance, capturer, cli, role, failed, attempts):
            references = {role: stand_in, **references}
    return _on_equal_terms(capturer, CapturedRevisions(cli, candidate, references))


def _in_place_of(
    governance: Governance,
    capturer: Capturer,
    cli: Cli,
    role: str,
    failure: CaptureFailed,
    attempts: dict[str, dict[str, Attempt]],
) -> CapturedCli | None:
    """For a script that starts now, and did not at a reference: an earlier base, or else a note.

    A note will do only if that revision has another script that starts. Otherwise the fault may be the gate's.
    """
    tree = _reference_trees(governance)[role]
    if role == "base":
        with suppress(CaptureFailed):
            return capturer.reference(tree, cli, role, may_stand_in=True)
    if not governance.is_unlisted(cli) and not any(role in _succeeded(by_role) for by_role in attempts.values()):
        raise failure
    capturer.note(
        f"{cli.name} does not start at {role} ({tree.label}), so it was not compared there: {_one_line(failure)}"
    )
    return None


def _one_line(failure: CaptureFailed) -> str:
    return " ".join(failure.reason.split("\n")[:2]).rstrip(".") + "."


def _on_equal_terms(capturer: Capturer, revisions: CapturedRevisions) -> CapturedRevisions:
    """Capture again what the cache had with older dependencies, and read all from help if an adapter failed on one."""
    captured = dict(revisions.references)
    if revisions.candidate.view.surface:
        captured["candidate"] = revisions.candidate
    captures = [each.capture for each in captured.values()]
    for role, each in captured.items():
        if any(map(each.capture.is_outdated_beside, captures)):
            captured[role] = capturer.again(each)
    if any(each.capture.captured.unknown_release for each in captured.values()):
        for role, each in captured.items():
            if each.capture.is_python:
                captured[role] = capturer.again(each, from_help=True)
    return revisions._replace(candidate=captured.pop("candidate", revisions.candidate), references=captured)
