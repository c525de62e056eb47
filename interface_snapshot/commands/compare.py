"""`compare` and `schema compare`: the gate's judgement on files that the user names."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from interface_snapshot import limits
from interface_snapshot.compare.declaration import Severity
from interface_snapshot.errors import InputError, LedgerError
from interface_snapshot.files import read_file
from interface_snapshot.gate.case import Case, View
from interface_snapshot.report.model import Report, SurfaceName, verdict
from interface_snapshot.surface.formats.reader import SnapshotReader
from interface_snapshot.surface.tree import Surface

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


def compare_views(
    views: Mapping[str, View],
    surface: SurfaceName,
    pairs: Sequence[LedgerPair],
    name: str = "",
    severities: Mapping[str, Severity] = {},
) -> Report:
    candidate = views["candidate"]
    references = {role: view for role, view in views.items() if role != "candidate"}
    case = Case(candidate.surface.root.path if candidate.surface else name, candidate, references, severities)
    if not any(pair.approved for pair in pairs):
        found = case.findings(surface, ())
        return verdict([case.comparison(surface, role, findings) for role, findings in found.items()], [])
    return _with_ledgers(case, surface, pairs)


def _with_ledgers(case: Case, surface: SurfaceName, pairs: Sequence[LedgerPair]) -> Report:
    from interface_snapshot.gate.judging import Judgement
    from interface_snapshot.ledger.lifecycle import Terms
    from interface_snapshot.ledger.reading import FILES, read_ledger, root_of

    def read(paths: Sequence[Path | None]) -> dict[str, tuple[bytes, str]]:
        return {name: (read_file(p, limits.LEDGER_BYTES), str(p)) for name, p in zip(FILES, paths, strict=True) if p}

    approved = read_ledger(read([pair.approved for pair in pairs]))
    proposed = read_ledger(read([pair.candidate for pair in pairs]))
    for record in (*approved.records, *proposed.records):
        if root_of(record) != case.name:
            raise LedgerError(f"The {record} does not start with the root command {case.name}. Correct its path.")
    judgement = Judgement(case, approved, proposed, Terms())
    return verdict(judgement.comparisons([surface]), judgement.notes)
