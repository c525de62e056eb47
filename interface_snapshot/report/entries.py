"""What people read: one entry for a cause, however many references, commands or surfaces it touches."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from interface_snapshot.compare.findings import Finding
from interface_snapshot.report import rulebook
from interface_snapshot.report.escaping import shell_line
from interface_snapshot.report.model import SCAN, Coverage, Level, Report, SurfaceName
from interface_snapshot.usage.rules import LINE_BROKEN

_NAMED_PLACES = 4
_SHOWN_INPUT = 200
_ORIGINS = {
    "documents": "The line is from the reference's documents.",
    "generated": "The line was generated.",
    "tests": "The line is from the reference's tests.",
}
_LEVELS: tuple[Level, ...] = ("blocking", "warnings", "authorized", "additions")
_NOUNS = {
    "blocking": "breaking change",
    "warnings": "warning",
    "authorized": "approved change",
    "additions": "addition",
}
# A command that comes or goes takes along everything below it.
_WHOLE_COMMAND = ("script_removed", "command_removed", "command_became_hidden", "command_added")


class Entry(NamedTuple):
    level: Level
    surface: SurfaceName
    finding: Finding
    references: tuple[str, ...]
    also: tuple[str, ...] = ()  # Further commands for which the same holds.
    effects: tuple[str, ...] = ()  # What follows from it: on subcommands, tools and examples.

    @property
    def title(self) -> str:
        return f"{rulebook.place(self.finding)}: {rulebook.headline(self.finding)}"

    @property
    def remedy(self) -> str:
        """What to do, in the rule's own words. It never quotes the user's."""
        rule = rulebook.RULES[self.finding.kind]
        if self.finding.only_warns and self.level != "blocking":
            return "Check that this is intended. It only warns, since nothing that was observed proves a break."
        if not self.finding.inherited:
            return rule.remedy
        if self.level == "blocking" or rule.severity == "block":
            return "This change did not cause it. Undo it, or record it, before the next release."
        return f"This change did not cause it. {rule.remedy}"

    @property
    def advice(self) -> str:
        """How an allowance could spare it a record."""
        if self.finding.inherited or self.finding.only_warns:
            return ""
        return self.finding.advice

    @property
    def fix(self) -> str:
        return f"{self.remedy} {self.advice}".strip()

    @property
    def name(self) -> str:
        """A few words for a list, such as `acme recall --quiet (also acme sync)`."""
        name = f"{rulebook.place(self.finding)} {rulebook.subject(self.finding)}".strip()
        return f"{name} (also {abridged(self.also)})" if self.also else name

    @property
    def others(self) -> str:
        return abridged([*self.also, *self.effects])

    @property
    def command_line(self) -> str:
        witness = self.finding.witness
        return shell_line(self.finding.path.partition(" ")[0], witness) if witness else ""

    @property
    def arguments(self) -> str:
        return "" if self.finding.example is None else msgspec.json.encode(self.finding.example).decode()

    @property
    def outcome(self) -> str:
        """What became of the command line or the arguments."""
        witness = self.finding.witness
        if witness is None:
            return "valid before, rejected now" if self.arguments else ""
        is_example = self.surface == "examples"
        if is_example and self.finding.flag:  # Its title has the line already.
            return ""
        if is_example:
            change = "ends differently now"
        elif witness.effect == "rejected":
            change = "worked before, is rejected now"
        else:
            change = "worked before, means something else now"
        if not witness.confirmed:
            return f"{change} (by the snapshots; not confirmed by a run)"
        if witness.seen_in == "programs":
            return f"{change} (confirmed by running both programs)"
        return f"{change} (confirmed by both real parsers)"

    @property
    def circumstances(self) -> str:
        """Where the line came from, and what it needs in order to run."""
        witness = self.finding.witness
        sentences = []
        if origin := _ORIGINS.get(self.finding.source):
            sentences.append(origin)
        if witness and witness.files:
            sentences.append(f"It needs {abridged(witness.files)}.")
        if witness and witness.stdin:
            cut = len(witness.stdin) - _SHOWN_INPUT
            shown = repr(witness.stdin[:_SHOWN_INPUT])
            if cut > 0:
                shown += f" and {cut:,} more characters"
            sentences.append(f"Its standard input is {shown}.")
        return " ".join(sentences)

    @property
    def approval(self) -> str:
        if self.finding.self_approved:
            return f"self-approved in this change: {self.finding.reason}"
        return self.finding.reason


def abridged(names: Sequence[str]) -> str:
    named = ", ".join(names[:_NAMED_PLACES])
    more = len(names) - _NAMED_PLACES
    return f"{named} and {more:,} more" if more > 0 else named


def findings_once(report: Report) -> list[Entry]:
    """Each finding once, with the references that it holds against. The most serious come first."""
    found: dict[object, Entry] = {}
    for comparison in report.comparisons:
        for level, findings in comparison.levels():
            for finding in findings:
                # Each reference documents a broken line in a place of its own.
                line = None if finding.kind == LINE_BROKEN.kind else finding.location
                key = (level, finding.identity, line if comparison.surface == "docs" else None)
                entry = found.get(key) or Entry(level, comparison.surface, finding, ())
                found[key] = entry._replace(references=(*entry.references, comparison.reference))
    return sorted(found.values(), key=_order)


def entries(report: Report) -> list[Entry]:
    """Each cause once: what this change did first, then what it inherited."""
    return _merge_unknown_commands(_merge_commands(_merge_effects(findings_once(report))))


def _order(entry: Entry) -> tuple[object, ...]:
    location = entry.finding.location
    where = (location.file, location.line) if location and entry.surface == "docs" else ("", 0)
    return (entry.finding.inherited, _LEVELS.index(entry.level), where, entry.finding.path)


def _merge_effects(listed: list[Entry]) -> list[Entry]:
    """Let each interface entry take in the entries that only follow from it."""
    causes: dict[tuple[object, ...], int] = {}
    for index, entry in enumerate(listed):
        finding = entry.finding
        if entry.surface == "interface" and (finding.flag or finding.kind in _WHOLE_COMMAND):
            causes.setdefault((entry.level, finding.inherited, finding.path, finding.flag.strip("<>")), index)
    effects: dict[int, list[str]] = {}
    kept = {}
    for index, entry in enumerate(listed):
        cause = next((causes[key] for key in _possible_causes(entry) if key in causes), index)
        if cause == index:
            kept[index] = entry
        else:
            effects.setdefault(cause, []).append(rulebook.place(entry.finding))
    return [entry._replace(effects=tuple(dict.fromkeys(effects.get(index, ())))) for index, entry in kept.items()]


def _possible_causes(entry: Entry) -> Iterable[tuple[object, ...]]:
    """The keys of the entries that this one could follow from, the widest first."""
    finding = entry.finding
    follows_command = entry.surface == "schema" or finding.kind in (*_WHOLE_COMMAND, "command_alias_removed")
    if not follows_command:
        return
    words = finding.path.split(" ")
    for depth in range(1, len(words) + 1):
        yield (entry.level, finding.inherited, " ".join(words[:depth]), "")
    if entry.surface == "schema" and finding.flag:
        for depth in range(len(words), 0, -1):  # A tool also has the flags of its command's ancestors.
            yield (entry.level, finding.inherited, " ".join(words[:depth]), finding.flag)


def _merge_commands(listed: list[Entry]) -> list[Entry]:
    """The same edit of a shared flag or setting shows on many commands."""
    groups: dict[object, list[Entry]] = {}
    for index, entry in enumerate(listed):
        finding = entry.finding
        is_shared = entry.surface != "docs" and (finding.flag or finding.before or finding.after)
        if entry.surface == "examples" and finding.flag:  # Each of the policy's examples stands for itself.
            is_shared = False
        edit = (finding.kind, finding.flag, finding.before, finding.after, finding.reason, finding.inherited)
        key = (entry.level, edit, entry.references) if is_shared and finding.kind not in _WHOLE_COMMAND else index
        groups.setdefault(key, []).append(entry)
    merged = []
    for first, *others in groups.values():
        also = tuple(rulebook.place(other.finding) for other in others)
        effects = tuple(effect for entry in (first, *others) for effect in entry.effects)
        merged.append(first._replace(also=also, effects=effects))
    return merged


def _merge_unknown_commands(listed: list[Entry]) -> list[Entry]:
    """A command that the program lacks, such as a plugin's, is named once however many lines show it."""
    groups: dict[object, list[Entry]] = {}
    for index, entry in enumerate(listed):
        is_unknown = entry.surface == "docs" and entry.finding.after == "the unknown command"
        groups.setdefault((entry.level, entry.finding.identity) if is_unknown else index, []).append(entry)
    merged = []
    for first, *others in groups.values():
        locations = filter(None, (other.finding.location for other in others))
        lines = [f"{location.file}:{location.line}" for location in locations]
        merged.append(first._replace(also=(*first.also, *lines)))
    return merged


def against(report: Report, references: Iterable[str]) -> str:
    """Such as "base (main) and stable (v1.4.0)"."""
    revisions = report.revisions or {}
    return " and ".join(f"{name} ({revisions[name].ref})" if name in revisions else name for name in references)


def summary(report: Report, listed: Sequence[Entry]) -> str:
    """The verdict in one sentence."""
    if report.errors:
        return "No verdict."
    if any(comparison.reference == SCAN for comparison in report.comparisons):
        return _scan_summary(report, listed)
    broken = [comparison for comparison in report.comparisons if not comparison.compatible]
    references = against(report, dict.fromkeys(comparison.reference for comparison in broken or report.comparisons))
    if not references:
        return "Nothing to compare yet."
    clauses = []
    if own := tally([entry for entry in listed if not entry.finding.inherited]):
        clauses.append(own)
    elif report.compatible:
        clauses.append("no changes found")
    if inherited := tally([entry for entry in listed if entry.finding.inherited]):
        clauses.append(f"the base already had {inherited}")
    if seen := _coverage(report.coverage or ()):
        clauses.append(seen)
    return f"{'Compatible' if report.compatible else 'Not compatible'} with {references}: {'; '.join(clauses)}."


def _coverage(coverage: Sequence[Coverage]) -> str:
    commands = sum(each.commands for each in coverage)
    if not commands:
        return ""
    checked = commands - sum(len(each.not_run) for each in coverage)
    noun = "command" if commands == 1 else "commands"
    reason = ", since the program is unchanged" if all(each.unchanged for each in coverage) else ""
    return f"output checked for {checked:,} of {commands:,} {noun}{reason}"


def _scan_summary(report: Report, listed: Sequence[Entry]) -> str:
    refused = len({finding.location for comparison in report.comparisons for finding in comparison.blocking})
    sentence = {0: "No documented line is refused", 1: "1 documented line is refused"}.get(refused)
    sentence = sentence or f"{refused:,} documented lines are refused"
    warnings = tally([entry for entry in listed if entry.level == "warnings"])
    return f"{sentence}; {warnings}." if warnings else f"{sentence}."


def tally(listed: Sequence[Entry]) -> str:
    parts = []
    for level, noun in _NOUNS.items():
        count = sum(entry.level == level for entry in listed)
        if count:
            parts.append(f"1 {noun}" if count == 1 else f"{count:,} {noun}s")
    return ", ".join(parts)
