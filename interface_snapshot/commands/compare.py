"""`compare` and `schema compare`: the gate's judgement on files that the user names."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from interface_snapshot import limits
from interface_snapshot.errors import InputError, LedgerError, LifecycleError
from interface_snapshot.files import read_file
from interface_snapshot.gate.differences import Differences, View
from interface_snapshot.report.gaps import gap_notes
from interface_snapshot.report.model import Report, SurfaceName, verdict
from interface_snapshot.surface.formats.reader import SnapshotReader
from interface_snapshot.surface.tree import Surface

if TYPE_CHECKING:
    from interface_snapshot.ledger.reading import Ledger

LEDGER_OPTIONS = ("flag-migrations", "command-migrations", "reviewed-changes")  # In the order of the ledger files.
# A script, and a binary for Linux, Windows or macOS.
_STARTS_OF_PROGRAMS = (b"#!", b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


class LedgerPair(NamedTuple):
    approved: Path | None
    candidate: Path | None


class Question(NamedTuple):
    """What is asked of a comparison, besides its sides."""

    ledgers: Sequence[LedgerPair] = ()
    script: str = ""  # The one program to compare, where a side has several.
    used_in: Sequence[Path] = ()  # Only a break that a command line in these files meets counts.

    @property
    def has_ledgers(self) -> bool:
        return any(pair.approved for pair in self.ledgers)


def ledger_pairs(given: Mapping[str, object], options: Mapping[str, Path | None]) -> list[LedgerPair]:
    """The ledger options in pairs, once they and the `given` revisions are known to make sense together."""
    if "base" not in given and "stable" not in given:
        raise InputError("There is nothing to compare with. Give --base, --stable or both.")
    pairs = []
    for name in LEDGER_OPTIONS:
        pair = LedgerPair(*(options[f"{side}_{name.replace('-', '_')}"] for side in LedgerPair._fields))
        if any(pair) and not all(pair):
            raise InputError(f"Ledgers come in pairs. Give both --approved-{name} and --candidate-{name}.")
        if any(pair) and not ("base" in given and "stable" in given):
            raise InputError("A ledger's lifecycle depends on both references. Give both --base and --stable.")
        pairs.append(pair)
    return pairs


def is_snapshot(name: str) -> bool:
    return os.path.exists(name) and not os.path.isdir(name) and not is_program(name)


def is_program(name: str) -> bool:
    """Whether a side is a published release or an executable. Some file systems call every file executable."""
    if name.startswith(("pypi:", "npm:")):
        return True
    if not os.path.isfile(name) or not os.access(name, os.X_OK | os.R_OK):
        return False
    with open(name, "rb") as file:
        return file.read(4).startswith(_STARTS_OF_PROGRAMS)


def read_surfaces(files: Mapping[str, Path]) -> dict[str, Surface]:
    reader = SnapshotReader()
    return {
        role: Surface(reader.read(read_file(path, limits.SNAPSHOT_BYTES), str(path))) for role, path in files.items()
    }


def compare_views(
    views: Mapping[str, View], surface: SurfaceName, pairs: Sequence[LedgerPair], used_in: Sequence[Path] = ()
) -> Report:
    candidate = views["candidate"]
    references = {role: view for role, view in views.items() if role != "candidate"}
    name = candidate.surface.root.path if candidate.surface else ""
    differences = Differences(name, candidate, references)
    report = judge(differences, [surface], pairs)
    if not used_in:
        return report
    from interface_snapshot.commands.compare_uses import met_by_lines

    return met_by_lines(report, differences, used_in)


def judge(differences: Differences, surfaces: Sequence[SurfaceName], pairs: Sequence[LedgerPair]) -> Report:
    notes = gap_notes(differences.candidate.surface, differences.surfaces) if "interface" in surfaces else []
    if any(pair.approved for pair in pairs):
        return _with_ledgers(differences, surfaces, pairs, notes)
    comparisons = []
    for surface in surfaces:
        for role, findings in differences.findings(surface).items():
            comparisons.append(differences.comparison(surface, role, findings))
    return verdict(comparisons, [*notes, *differences.notes])


def _with_ledgers(
    differences: Differences, surfaces: Sequence[SurfaceName], pairs: Sequence[LedgerPair], notes: Sequence[str]
) -> Report:
    from interface_snapshot.gate.authorizing import Authorizer
    from interface_snapshot.ledger.lifecycle import Terms
    from interface_snapshot.report.records import describe_violations, in_words, record_edits

    approved = _read_ledger([pair.approved for pair in pairs])
    proposed = _read_ledger([pair.candidate for pair in pairs])
    for record in (*approved.records, *proposed.records):
        if record.root != differences.name:
            raise LedgerError(
                f"The {in_words(record)} does not start with the root command {differences.name}. Correct its path."
            )
    decision = Authorizer(differences, approved, proposed, Terms()).decide(surfaces)
    errors = [LifecycleError(describe_violations(decision.violations))] if decision.violations else []
    records = record_edits(approved.records, proposed.records)
    return verdict(decision.comparisons, [*notes, *decision.notes], records=records, errors=errors)


def _read_ledger(paths: Sequence[Path | None]) -> "Ledger":
    from interface_snapshot.ledger.entries import FILES
    from interface_snapshot.ledger.reading import read_ledger

    files = {}
    for name, path in zip(FILES, paths, strict=True):
        if path:
            files[name] = (read_file(path, limits.LEDGER_BYTES), str(path))
    return read_ledger(files)
