"""`compare --used-in`: which of the breaks do the command lines in these files meet? None of the lines is run."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from interface_snapshot.commands.scan import expand
from interface_snapshot.compare.findings import Finding, Location, Witness
from interface_snapshot.files import read_file
from interface_snapshot.gate.differences import Differences
from interface_snapshot.ledger.reading import Ledger
from interface_snapshot.report.model import Comparison, Report, verdict
from interface_snapshot.surface.binding.binder import Binding, bind
from interface_snapshot.surface.model import Flag
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.documents.command_lines import DocumentedLine
from interface_snapshot.usage.documents.selection import DOCUMENT_BYTES, format_of, printable
from interface_snapshot.usage.lines.reading import Reading
from interface_snapshot.usage.scanning import Scanner

if TYPE_CHECKING:  # Snapshot files need none of it.
    from interface_snapshot.gate.revisions import CapturedRevisions

_LOST_WORDS = ("command_removed", "command_alias_removed", "command_word_reassigned")
_LOST_SPELLINGS = ("flag_removed", "flag_shorthand_changed")
_NOT_MET_BY_CALLING = ("help_broken", "module_entry_removed", "snapshot_rules_changed")


def met_by_lines(
    report: Report, differences: Differences, paths: Sequence[Path], revisions: "CapturedRevisions | None" = None
) -> Report:
    """The report with one finding for each line that meets a break, and with a count of the others."""
    contents = {file: read_file(Path(file), DOCUMENT_BYTES) for file in expand(paths)}
    notes = [
        f"{printable(file)} was not read: it is no Markdown, reStructuredText, shell script, Makefile or workflow."
        for file, data in contents.items()
        if format_of(file, data) is None
    ]
    comparisons = []
    for role, old in differences.surfaces.items():
        scanner = Scanner(old, Ledger())
        lines = [line for file, data in contents.items() for line in scanner.lines_in(file, data)]
        sides = _Sides(old, differences.candidate.surface, partial(_parsers_differ, revisions, role))
        uses = [_Use(line, reading, sides) for line, reading in _readings(scanner, lines)]
        own = [comparison for comparison in report.comparisons if comparison.reference == role]
        comparisons.append(_narrowed(own, uses))
        notes.append(_count(differences.name, own, uses))
        if unknown := scanner.judge(lines).doubtful:
            places = ", ".join(f"{each.location.file}:{each.location.line}" for each in unknown if each.location)
            notes.append(f"These lines have words that the help of {differences.name} does not list: {places}.")
    return replace(verdict(comparisons, [*notes, *report.notes]), records=report.records, errors=report.errors)


class _Sides(NamedTuple):
    old: Surface
    new: Surface | None
    parsers_differ: Callable[[Finding], bool]  # On the finding's witness. True where they cannot be asked.


def _parsers_differ(revisions: "CapturedRevisions | None", role: str, finding: Finding) -> bool:
    if revisions is None or role not in revisions.references:
        return True
    from interface_snapshot.compare.confirming import AS_BEFORE
    from interface_snapshot.gate.pairs import RevisionPair
    from interface_snapshot.gate.surfaces.replays import confirm_witnesses

    pair = RevisionPair(revisions.cli, role, revisions.references[role], revisions.candidate, {})
    with pair.old.capture.runner, pair.new.capture.runner:
        return all(each.detail != AS_BEFORE for each in confirm_witnesses(pair, [finding]).findings)


def _readings(scanner: Scanner, lines: Sequence[DocumentedLine]) -> Iterator[tuple[DocumentedLine, Reading]]:
    for line in lines:
        if reading := scanner.read(line):
            yield line, reading


def _narrowed(comparisons: Sequence[Comparison], uses: Sequence["_Use"]) -> Comparison:
    """One reference's findings as findings on lines. A line that meets several shows the first, and names the rest."""
    blocking, warnings = [], []
    for use in uses:
        if met := [finding for each in comparisons for finding in each.blocking if use.meets(finding)]:
            blocking.append(use.showing(*met))
        if met := [finding for each in comparisons for finding in each.warnings if use.meets(finding)]:
            warnings.append(use.showing(*met))
    return Comparison(comparisons[0].cli, "docs", comparisons[0].reference, not blocking, blocking, warnings, [], [])


def _count(name: str, comparisons: Sequence[Comparison], uses: Sequence["_Use"]) -> str:
    breaks = [finding for comparison in comparisons for finding in comparison.blocking]
    others = sum(not any(use.meets(finding) for use in uses) for finding in breaks)
    lines = "1 line" if len(uses) == 1 else f"{len(uses):,} lines"
    rest = "1 break that no line meets" if others == 1 else f"{others:,} breaks that no line meets"
    return f"Read {lines} of {name}. Not shown: {rest}."


class _Use:
    """One line, as the reference reads it."""

    def __init__(self, line: DocumentedLine, reading: Reading, sides: _Sides) -> None:
        self._line = line
        self._reading = reading
        self._old, self._new, self._parsers_differ = sides
        self._binding = reading.binding

    def showing(self, finding: Finding, *others: Finding) -> Finding:
        """The finding at this line. The line itself was not run, so it keeps the finding's own witness."""
        subjects = ", ".join(dict.fromkeys(f"{other.spelling or other.path} ({other.kind})" for other in others))
        detail = f"{finding.detail}\nThe line also meets: {subjects}.".strip() if others else finding.detail
        return replace(finding, location=Location(self._line.file, self._line.program.line), detail=detail)

    def meets(self, finding: Finding) -> bool:
        if self._new is None:
            return True  # The whole program is gone.
        if finding.kind in _LOST_WORDS:
            return finding.path in self._typed_paths()
        if finding.kind in _NOT_MET_BY_CALLING or not self._passes(finding.path):
            return False
        if finding.source:
            return finding.witness is not None and self._has_all_of(finding.witness)
        if not finding.flag:
            return finding.witness is None or self._is_refused() or self._has_all_of(finding.witness)
        values = _values_of(self._binding, finding)
        shown = _values_of(bind(self._old, finding.witness.argv), finding) if finding.witness else []
        if finding.witness and shown is None:  # It breaks the lines that leave it out.
            is_about_a_variable = bool(finding.witness.env)
            return values is None and not is_about_a_variable and not self._binding.levels[-1].ends_the_run
        if values is None:
            return False
        if finding.kind.startswith("converter") and self._is_literal(values):  # Only its code knows which words.
            return self._parsers_differ(replace(finding, witness=Witness(tuple(self._reading.argv), {}, "rejected")))
        if finding.witness and finding.witness.effect == "rejected":
            if finding.kind in _LOST_SPELLINGS:
                return self._is_refused() or self._spells(finding)
            return self._is_refused() or not self._is_literal(values) or values == shown
        return finding.kind != "flag_no_opt_changed" or not values

    def _passes(self, path: str) -> bool:
        return any(level.command.path == path for level in self._binding.levels)

    def _typed_paths(self) -> set[str]:
        """The path of each command on the line, with its last word as it is typed."""
        levels = [level for level in self._binding.levels if level.position >= 0]
        return {f"{level.command.parent} {self._reading.argv[level.position]}" for level in levels}

    def _is_refused(self) -> bool:
        assert self._new
        return not set(bind(self._new, self._reading.argv).problems) <= set(self._binding.problems)

    def _is_literal(self, values: Sequence[str]) -> bool:
        """A variable may hold the very value that is refused."""
        unknown = [word.text for word in self._reading.words if not word.literal]
        return not any(value and word.endswith(value) for value in values for word in unknown)

    def _spells(self, finding: Finding) -> bool:
        """Whether the line writes the flag as the witness does. Another spelling may live on."""
        assert finding.witness
        return not _spellings(self._binding).isdisjoint(_spellings(bind(self._old, finding.witness.argv), finding.flag))

    def _has_all_of(self, witness: Witness) -> bool:
        """Whether the line runs the witness's command, with each of its flags."""
        shown = bind(self._old, witness.argv)
        return shown.command.path == self._binding.command.path and _flags(shown) <= _flags(self._binding)


def _values_of(binding: Binding, finding: Finding) -> list[str] | None:
    """The words that a line gives the finding's flag or positional. None if it leaves that out."""
    levels = [level for level in binding.levels if level.command.path == finding.path]
    uses = [use for level in levels for use in level.uses if use.parameter.key == finding.flag]
    if not uses:
        return None
    given = [use for use in uses if use.parameter.arity != "0"]
    return [value for use in given for value in use.values]


def _flags(binding: Binding) -> set[str]:
    return {use.parameter.key for level in binding.levels for use in level.uses if isinstance(use.parameter, Flag)}


def _spellings(binding: Binding, key: str = "") -> set[str]:
    return {use.spelling for level in binding.levels for use in level.uses if key in ("", use.parameter.key)}
