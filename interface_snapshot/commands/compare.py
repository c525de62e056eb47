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


class LedgerPair(NamedTuple):
    approved: Path | None
    candidate: Path | None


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


def is_file(name: str) -> bool:
    return os.path.exists(name) and not os.path.isdir(name)


def read_surfaces(files: Mapping[str, Path]) -> dict[str, Surface]:
    reader = SnapshotReader()
    return {
        role: Surface(reader.read(read_file(path, limits.SNAPSHOT_BYTES), str(path))) for role, path in files.items()
    }


def compare_views(views: Mapping[str, View], surface: SurfaceName, pairs: Sequence[LedgerPair]) -> Report:
    candidate = views["candidate"]
    references = {role: view for role, view in views.items() if role != "candidate"}
    name = candidate.surface.root.path if candidate.surface else ""
    return judge(Differences(name, candidate, references), surface, pairs)


def judge(differences: Differences, surface: SurfaceName, pairs: Sequence[LedgerPair]) -> Report:
    notes = gap_notes(differences.candidate.surface, differences.surfaces) if surface == "interface" else []
    if any(pair.approved for pair in pairs):
        return _with_ledgers(differences, surface, pairs, notes)
    found = differences.findings(surface)
    comparisons = [differences.comparison(surface, role, findings) for role, findings in found.items()]
    return verdict(comparisons, [*notes, *differences.notes])


def _with_ledgers(
    differences: Differences, surface: SurfaceName, pairs: Sequence[LedgerPair], notes: Sequence[str]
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
    decision = Authorizer(differences, approved, proposed, Terms()).decide([surface])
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
