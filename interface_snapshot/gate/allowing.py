"""Apply the policy's allowances to findings, on the interface and on what follows from it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding
from interface_snapshot.compare.rules.tree_rules import COLLISION
from interface_snapshot.gate.differences import Differences
from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.ledger.flag_rename import FlagRename
from interface_snapshot.ledger.migrations import Grant, Migration, Phase, phase
from interface_snapshot.ledger.recognising import recognise
from interface_snapshot.policy.allowances import ALIAS_REASON, Allow, advice, reason_to_allow
from interface_snapshot.policy.announcements import COMMAND_RETIRED, Announcements, Change, runs_other_code
from interface_snapshot.projects.sources import Places
from interface_snapshot.report.model import SurfaceName
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.model import Command
from interface_snapshot.surface.tree import Surface

ALIAS_ADVICE = "The old name still works, so this needs no record if the base has `aliases = true` under [allow]."

_REMOVALS = ("flag_removed", "command_removed")
_NO_PLACES: Places = {}


class Allowances(NamedTuple):
    """The allowances of the merge-base's policy, with what they rest on."""

    allow: Allow
    announced: Announcements
    answers_for_base: bool = False  # The candidate is the base branch itself, or a release.
    places: Places = _NO_PLACES  # The candidate's.

    @property
    def forgives_inherited(self) -> bool:
        return self.allow.inherited and not self.answers_for_base

    def reason(self, differences: Differences, surface: SurfaceName, reference: str, finding: Finding) -> str:
        """Why a blocking finding needs no record, or ""."""
        if self.allow == Allow():
            return ""
        if finding.kind == COLLISION.kind or finding in differences.faults.get(surface, ()):
            return ""  # These are faults of the candidate, and no changes that could be announced.
        for change in _changes(differences, surface, reference, finding):
            if reason := reason_to_allow(change, self.announced, self.allow):
                return reason
        return ""

    def is_false_move(self, migration: Migration, candidate: Surface | None) -> bool:
        """Whether the new command is known to do something else than the one that was hidden."""
        if not isinstance(migration, CommandMove) or not candidate:
            return False
        legacy, replacement = (candidate.commands[path] for path in migration.paths)
        return runs_other_code(legacy, replacement, self.places)

    def advised(self, differences: Differences, reference: str, finding: Finding) -> Finding:
        """A blocking interface finding, with the allowance that could spare it a record."""
        change = Change(finding.kind, reference, finding.path, finding.flag, differences.candidate.surface)
        return replace(finding, advice=advice(change, self.announced, self.allow))

    def alias_hint(self, finding: Finding) -> str:
        if self.allow.aliases and finding.kind in _REMOVALS:
            return "This policy allows `aliases`, so a hidden alias needs no record."
        return ""


def why_no_alias(base: Surface | None, candidate: Surface | None, finding: Finding) -> str:
    """What keeps a hidden alias from settling this finding, where its remedy would not say; otherwise ""."""
    old = base.resolve(finding.path) if base else None
    new = candidate.resolve(finding.path) if candidate else None
    was, now = (command.flag(finding.flag) if command else None for command in (old, new))
    if finding.kind == "flag_became_hidden" and was and now and now.alias_of and was.shorthand != now.shorthand:
        return f"To count as a rename, the hidden {was.spelling} must keep its shorthand as it was."
    return ""


def recognised_aliases(differences: Differences, findings: Mapping[str, Sequence[Finding]]) -> list[Migration]:
    """The renames and moves among these findings that a record could approve."""
    candidate = differences.candidate.surface
    if candidate is None:
        return []
    aliases: list[Migration] = []
    for reference, surface in differences.surfaces.items():
        blocking = filter(differences.blocks, findings.get(reference, ()))
        for migration in recognise(blocking, surface, candidate, ALIAS_REASON):
            if isinstance(migration, FlagRename | CommandMove):
                aliases.append(migration.with_state("consumed"))
    return list(dict.fromkeys(aliases))


def alias_grants(differences: Differences, findings: Mapping[str, Sequence[Finding]]) -> list[Grant]:
    return [_grant(migration, differences.surfaces) for migration in recognised_aliases(differences, findings)]


def _grant(migration: Migration, references: Mapping[str, Surface]) -> Grant:
    phases: dict[str, Phase] = {role: phase(migration, surface) for role, surface in references.items()}
    return Grant(migration, phases, merged=phases.get("base") != "before")


def _changes(differences: Differences, surface: SurfaceName, reference: str, finding: Finding) -> Iterator[Change]:
    """What the finding is about, and then each hiding or removal that it follows from."""
    older = differences.surfaces.get(reference)
    own = Change(finding.kind, reference, finding.path, finding.flag, differences.candidate.surface)
    if surface == "interface" or older is None:
        yield own
        return
    command = older.resolve(finding.path)
    if command is None or (surface == "schema" and not _tools_have_commands(differences, reference)):
        yield own._replace(path=older.root.path, flag="")
        return
    if surface == "schema" and (owner := _owner(older, command, finding.flag)):
        yield own._replace(path=owner.path)
    yield own._replace(flag="")  # Output belongs to its command, whichever flags the line has.
    for cause in differences.findings("interface").get(reference, ()):
        change = own._replace(kind=cause.kind, path=cause.path, flag=cause.flag)
        if change.is_retirement and _follows(finding, surface, change, older, command):
            yield change


def _tools_have_commands(differences: Differences, reference: str) -> bool:
    """An MCP tool has no command, so its parameter is not the flag that happens to share its name."""
    catalog = differences.references[reference].catalog
    return catalog is not None and any(tool.product for tool in catalog(()).tools)


def _owner(older: Surface, command: Command, name: str) -> Command | None:
    """A tool has the flags of its command and of that command's groups. The nearest one counts."""
    owners = [each for each in (*older.ancestors(command.path), command) if each.flag(name)]
    return owners[-1] if owners else None


def _follows(finding: Finding, surface: SurfaceName, retired: Change, older: Surface, command: Command) -> bool:
    """Whether this finding says no more than that the flag or command has gone."""
    is_refusal = surface == "docs" and finding.witness and finding.witness.effect == "rejected"
    if retired.kind in COMMAND_RETIRED:
        is_below = f"{command.path} ".startswith(f"{retired.path} ")
        return is_below and (finding.kind == "tool_removed" or (retired.kind in _REMOVALS and bool(is_refusal)))
    if surface == "schema":
        names = [finding.flag] if finding.kind == "parameter_removed" else []
        if finding.kind.startswith("tool_constraint_"):
            names = re.findall(r"[\w.-]+", finding.before)
        owner = _owner(older, command, retired.flag)
        return retired.flag in names and owner is not None and owner.path == retired.path
    if not finding.witness or not is_refusal or retired.kind not in _REMOVALS:
        return False
    for level in bind(older, finding.witness.argv, finding.witness.env).levels:
        if level.command.path == retired.path and any(use.parameter.key == retired.flag for use in level.uses):
            return True
    return False
