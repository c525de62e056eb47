"""Point each finding at a line of the candidate's source. A location never bears on a verdict.

The first of these that exists is taken:

1. The declaration of what still exists, as the probe saw it. A line that declares several flags, such as the body of a
   loop over a table, says too little.
2. A line of the diff, since GitHub shows an alert only there: where the lost declaration stood, or else where the diff
   has the finding's word. This needs no probe, so it serves every language. For `--dry-run`, the word may be written
   `dry_run` or `dryRun`.
3. The declaration of the nearest command.
4. The project's manifest.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding, Location
from interface_snapshot.compare.matching import FlagMatch
from interface_snapshot.gate.capturing import CapturedCli
from interface_snapshot.gate.diff_lines import DiffLine, diff_lines
from interface_snapshot.gate.revisions import CapturedRevisions
from interface_snapshot.policy.places import POLICY, path_in
from interface_snapshot.report.model import Comparison

Place = tuple[str, int]

_WORD = re.compile(r"[^\W_]+(?:[-_][^\W_]+)*")
# These mention a flag too, and do not declare it.
_NOT_SOURCE = re.compile(
    r"(?:^|/)(?:tests?|__tests__|testdata|docs?|ledgers|policy|\.github)/"
    r"|(?:^|/)test_|[._](?:test|spec)\.\w+$"
    r"|\.(?:md|mdx|rst|txt|adoc|lock|sum|snap|map)$|-lock\.\w+$"
)


def located(comparison: Comparison, revisions: CapturedRevisions) -> Comparison:
    """The comparison with a location on each finding that lacked one."""
    locator = _Locator(revisions, comparison)

    def with_location(finding: Finding) -> Finding:
        if finding.location:
            return finding
        place = next(filter(None, locator.places(finding)), None)
        return replace(finding, location=Location(*place)) if place else finding

    return comparison.map(with_location)


class _Locator:
    def __init__(self, revisions: CapturedRevisions, comparison: Comparison) -> None:
        self._revisions = revisions
        self._comparison = comparison
        self._declared = _Declarations(revisions.candidate)
        self._diffs = {role: _Diff(each, revisions.candidate) for role, each in revisions.references.items()}

    def places(self, finding: Finding) -> Iterator[Place | None]:
        """The best first. The later ones cost more, and are worked out only when they are asked for."""
        key = self._key_in_candidate(finding)
        yield self._declared.own_place(finding.path, key)
        roles = [self._comparison.reference]
        if not finding.inherited:  # The pull request's own diff is the one against the base.
            roles.insert(0, "base")
        for role in roles:
            if role in self._diffs:
                yield self._diffs[role].place_of(finding, self._subject(finding))
        yield self._declared.nearest_place(finding.path, key)
        yield self._manifest(finding)

    def _subject(self, finding: Finding) -> str:
        """The flag or positional that it is about. An example's finding has its line in that field."""
        return "" if self._comparison.surface == "examples" else finding.flag

    def _key_in_candidate(self, finding: Finding) -> str:
        """What the candidate calls the reference's flag."""
        key = self._subject(finding)
        reference = self._revisions.references.get(self._comparison.reference)
        old_surface = reference.view.surface if reference else None
        new_surface = self._revisions.candidate.view.surface
        if not key or not old_surface or not new_surface:
            return key
        old, new = old_surface.resolve(finding.path), new_surface.resolve(finding.path)
        if not old or not new or new.flag(key):
            return key
        return next((kept.name for was, kept in FlagMatch(old, new).kept if was.name == key), key)

    def _manifest(self, finding: Finding) -> Place | None:
        """The file that best stands for the whole CLI. Code scanning refuses a result that has none."""
        cli, candidate = self._revisions.cli, self._revisions.candidate
        project = candidate.capture.project
        source = cli.schema.file if finding.tool and cli.schema else cli.file
        for path in (source and project.path(source), project.manifest, path_in(candidate.tree, POLICY)):
            if path and path in candidate.tree.files():
                return path, 1
        return None


class _Declarations:
    """Where the probe saw one revision declare its commands and parameters. A command's key is ""."""

    def __init__(self, captured: CapturedCli) -> None:
        self._places = captured.places
        self._surface = captured.view.surface

    def own_place(self, path: str, key: str) -> Place | None:
        """None unless that line declares nothing else."""
        place = self._places_in(path).get(key)
        if place and len(self._names_by_place[place, bool(key)]) == 1:
            return place
        return None

    def nearest_place(self, path: str, key: str) -> Place | None:
        while path:
            places = self._places_in(path)
            if place := places.get(key) or places.get(""):
                return place
            path, key = path.rpartition(" ")[0], ""
        return None

    def _places_in(self, path: str) -> dict[str, Place]:
        command = self._surface.resolve(path) if self._surface else None
        return self._places.get(command.path, {}) if command else {}

    @cached_property
    def _names_by_place(self) -> dict[tuple[Place, bool], set[str]]:
        """Commands and parameters are counted apart, since one line may declare a command with its only flag."""
        names = defaultdict(set)
        for path, places in self._places.items():
            for key, place in places.items():
                names[place, bool(key)].add(key or path)
        return names


class _Diff:
    """What changed in the source between one reference and the candidate."""

    def __init__(self, reference: CapturedCli, candidate: CapturedCli) -> None:
        self._trees = (reference.tree, candidate.tree)
        self._declared = _Declarations(reference)

    def place_of(self, finding: Finding, subject: str) -> Place | None:
        declaration = self._declared.own_place(finding.path, subject)
        if declaration in self._removed:
            return self._removed[declaration].new
        near = self._declared.nearest_place(finding.path, "") or ("", 0)
        command = finding.path.rpartition(" ")[2]

        def unlikeliness(line: DiffLine) -> tuple[object, ...]:
            file, number = line.old
            distance = abs(number - near[1]) if file == near[0] else 0
            is_spelled_out = bool(finding.spelling) and finding.spelling in line.text
            return (line.change == "kept", not is_spelled_out, file != near[0], distance, command not in file)

        lines = []
        if subject or finding.tool or " " in finding.path:  # The program's own name stands everywhere.
            lines = self._lines_by_word.get(_plain(subject or finding.tool or command), [])
        if not lines and declaration:  # The declaration stays, and what attached it went, such as a decorator.
            lines = [line for line in self._removed.values() if line.old[0] == near[0]]
        return min(lines, key=unlikeliness).new if lines else None

    @cached_property
    def _lines(self) -> list[DiffLine]:
        return list(diff_lines(*self._trees))

    @cached_property
    def _removed(self) -> dict[Place | None, DiffLine]:
        return {line.old: line for line in self._lines if line.change == "removed"}

    @cached_property
    def _lines_by_word(self) -> dict[str, list[DiffLine]]:
        sources = {file for file in {line.new[0] for line in self._lines} if not _NOT_SOURCE.search(file)}
        lines = defaultdict(list)
        for line in self._lines:
            if line.new[0] in sources:
                for word in set(_WORD.findall(line.text)):
                    lines[_plain(word)].append(line)
        return lines


def _plain(word: str) -> str:
    return word.strip("<>").replace("-", "").replace("_", "").lower()
