"""`scan`: the command lines in documents and scripts that a CLI refuses."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from interface_snapshot import limits
from interface_snapshot.errors import InputError, PolicyError
from interface_snapshot.files import read_file, write_files
from interface_snapshot.ledger.reading import Ledger
from interface_snapshot.projects.sources import Cli, Progress
from interface_snapshot.report.model import SCAN, Comparison, Report, verdict
from interface_snapshot.surface.formats.reader import SnapshotReader
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.documents.selection import (
    DOCUMENT_BYTES,
    format_of,
    may_be_document,
    printable,
    project_documents,
    unmatched_entries,
)
from interface_snapshot.usage.scanning import Scanner

_SKIPPED_FOLDERS = frozenset({".git", ".hg", ".tox", ".nox", "node_modules", "site-packages", "__pycache__"})


class _Job(NamedTuple):
    scanner: Scanner
    files: list[str]  # Relative to the current directory.


def scan(paths: Sequence[Path], snapshot: Path | None, progress: Progress, *, fix: bool) -> Report:
    named = expand(paths) if paths else None
    jobs = [_snapshot_job(snapshot, named)] if snapshot else _project_jobs(named, progress)
    files = sorted({file for job in jobs for file in job.files})
    contents = {file: read_file(Path(file), DOCUMENT_BYTES) for file in files}
    notes = [
        f"{printable(file)} was not scanned: it is no Markdown, reStructuredText, shell script, Makefile or workflow."
        for file in files
        if format_of(file, contents[file]) is None
    ]
    if fix:
        contents, note = _fix(jobs, contents)
        notes.append(note)
    comparisons = []
    for scanner, own_files in jobs:
        name = scanner.surface.root.path
        progress(f"Scanning for {name}")
        lines = [line for file in own_files for line in scanner.lines_in(file, contents[file])]
        result = scanner.judge(lines)
        note = f"Checked {_count(result.checked, 'line')} of {name} in {_count(len(own_files), 'file')}."
        if len(lines) > result.checked:
            note += f" Passed over {len(lines) - result.checked:,} as prose, output or excluded."
        notes.append(note)
        warnings = [*result.doubtful, *result.legacy]
        comparisons.append(Comparison(name, "docs", SCAN, not result.invalid, result.invalid, warnings, [], []))
    return verdict(comparisons, notes)


def _fix(jobs: Sequence[_Job], contents: dict[str, bytes]) -> tuple[dict[str, bytes], str]:
    """Write the files that change, once all have been read. Returns the new contents, and a note."""
    fixed = dict(contents)
    lines = 0
    for scanner, files in jobs:
        for file in files:
            result = scanner.fix(file, fixed[file])
            fixed[file] = result.data
            lines += result.lines
    changed = {Path(file): data for file, data in fixed.items() if data != contents[file]}
    write_files(changed)
    return fixed, f"Rewrote {_count(lines, 'line')} in {_count(len(changed), 'file')}."


def _snapshot_job(snapshot: Path, named: list[str] | None) -> _Job:
    surface = Surface(SnapshotReader().read(read_file(snapshot, limits.SNAPSHOT_BYTES), str(snapshot)))
    files = project_documents(_distinct(_walk(Path())), None, ()) if named is None else named
    return _Job(Scanner(surface, Ledger()), files)


def _project_jobs(named: list[str] | None, progress: Progress) -> list[_Job]:
    """One for each of the project's CLIs, as it is in the working tree."""
    from interface_snapshot.commands.refs import policy_for, working_tree
    from interface_snapshot.gate.capturing import capturer
    from interface_snapshot.gate.governance import ledger_of
    from interface_snapshot.gate.surfaces.documents import scanner_for

    tree = working_tree()
    ledger = ledger_of(tree)
    jobs = []
    with capturer(progress, with_schema=False) as captures:
        for cli in policy_for([tree]).cli:
            if not cli.has_command_line:
                continue
            files = documents_of(cli, tree.files(), tree.repository) if named is None else named
            captured = captures.candidate(tree, cli)
            jobs.append(_Job(scanner_for(cli, captured, ledger), files))
    return jobs


def documents_of(cli: Cli, files: frozenset[str], repository: Path) -> list[str]:
    """A CLI's documents in the working tree, relative to the current directory."""
    if faults := unmatched_entries(files, cli.name, cli.docs or (), cli.directories):
        raise PolicyError(faults[0])
    paths = [repository / file for file in project_documents(files, cli.docs, cli.directories)]
    return _distinct(path for path in paths if path.is_file())


def expand(paths: Sequence[Path]) -> list[str]:
    """The named files, and the documents in the named folders."""
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            raise InputError(
                f"{path} does not exist. Name files or folders to scan, or none for the project's documents."
            )
        if not path.is_dir():
            files.append(path)
            continue
        files += [file for file in _walk(path) if may_be_document(_from_here(file)) or _is_script(file)]
    return _distinct(files)


def _walk(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.")

    for folder, subfolders, names in os.walk(top, onerror=refuse):
        if "pyvenv.cfg" in names:
            subfolders.clear()
            continue
        subfolders[:] = sorted(set(subfolders) - _SKIPPED_FOLDERS)
        paths = (Path(folder, name) for name in sorted(names))
        yield from (path for path in paths if path.is_file())


def _is_script(file: Path) -> bool:
    """Whether a file without a suffix starts as a shell script does."""
    if file.suffix or not os.access(file, os.R_OK):
        return False
    with file.open("rb") as stream:
        return format_of("", stream.readline(200)) == "shell"


def _distinct(paths: Iterable[Path]) -> list[str]:
    """Each file once, under its own name rather than a link's, and relative to the current directory."""
    by_target: dict[Path, Path] = {}
    for path in sorted(paths, key=Path.is_symlink):
        by_target.setdefault(path.resolve(), path)
    return sorted(map(_from_here, by_target.values()))


def _from_here(path: Path) -> str:
    return Path(os.path.relpath(path)).as_posix()


def _count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
