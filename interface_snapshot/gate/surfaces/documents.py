"""The documents' part of a check: new drift, and the documented lines that a change breaks."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding
from interface_snapshot.errors import InputError, LimitError
from interface_snapshot.gate.capturing import CapturedCli
from interface_snapshot.gate.pairs import Observed, RevisionPair
from interface_snapshot.gate.surfaces import replays
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.ledger.reading import Ledger
from interface_snapshot.projects.sources import Cli
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.documents.selection import DOCUMENT_BYTES, printable, project_documents

if TYPE_CHECKING:  # A check that changes neither the interface nor a document should not pay for importing these.
    from interface_snapshot.usage.documents.command_lines import DocumentedLine
    from interface_snapshot.usage.scanning import Scanner

# By printable name: a document's lines, or else why it cannot be read.
Lines = dict[str, "list[DocumentedLine] | str"]


def document_findings(pair: RevisionPair, interface: Sequence[Finding]) -> Observed:
    """The older revision's documented lines that the newer breaks; against the base, also the newer's new faults."""
    same_interface = _commands(pair.old) == _commands(pair.new)
    is_base = pair.reference == "base"
    if same_interface and not is_base:
        return Observed([])
    new_files = _documents(pair.cli, pair.new.tree) if is_base else []
    edited = pair.new.tree.differences(pair.old.tree).intersection(new_files) if new_files else frozenset()
    if not edited and (same_interface or not _documents(pair.cli, pair.old.tree)):
        return Observed([])

    from interface_snapshot.compare.confirming import AS_BEFORE
    from interface_snapshot.usage.drift import broken_lines, new_faults

    old, new = scanner_for(pair.cli, pair.old), scanner_for(pair.cli, pair.new)
    old_lines = _cached_lines(pair.cli, pair.old, old)
    findings: list[Finding] = []
    notes: list[str] = []
    if is_base:
        unedited = [file for file in new_files if file in old_lines and file not in edited]
        new_lines = {file: old_lines[file] for file in unedited}
        new_lines |= _read_lines(pair.new.tree, new, sorted(set(new_files) - set(unedited)))
        findings += new_faults(new, _flat(new_lines), old, _flat(old_lines))
        notes += [f"A document was not scanned: {cause}" for cause in new_lines.values() if isinstance(cause, str)]
    if not same_interface:
        covering = [finding for finding in interface if pair.blocks(finding)]
        replayed = replays.confirm_witnesses(pair, list(broken_lines(old, _flat(old_lines), new, covering)))
        # Where both real parsers bind a line alike, the binder was wrong about it.
        findings += [_placed(finding, pair) for finding in replayed.findings if finding.detail != AS_BEFORE]
        notes += replayed.notes
    return Observed(findings, notes)


def documented_lines(cli: Cli, reference: CapturedCli) -> "list[DocumentedLine]":
    """The lines in a reference's documents, without those that use what the policy excludes. A README comes first."""
    if not _documents(cli, reference.tree):
        return []
    scanner = scanner_for(cli, reference)
    lines = filter(scanner.read, _flat(_cached_lines(cli, reference, scanner)))
    return sorted(lines, key=lambda line: "readme" not in line.file.lower())


def _commands(captured: CapturedCli) -> object:
    return captured.view.surface.snapshot.commands if captured.view.surface else None


def _documents(cli: Cli, tree: CommitTree) -> list[str]:
    return project_documents(tree.files(), cli.docs, cli.directories)


def scanner_for(cli: Cli, captured: CapturedCli, ledger: Ledger | None = None) -> "Scanner":
    """A judge of documents. It knows what the policy excludes, so that it can pass over the lines that use that."""
    from interface_snapshot.usage.scanning import Scanner

    assert captured.whole
    return Scanner(Surface(captured.whole), ledger or Ledger(), cli.script_name, cli.exclude)


def _cached_lines(cli: Cli, reference: CapturedCli, scanner: "Scanner") -> Lines:
    from interface_snapshot.usage.documents.command_lines import DocumentedLine

    def read() -> Lines:
        return _read_lines(reference.tree, scanner, _documents(cli, reference.tree))

    return reference.capture.cached(dict[str, list[DocumentedLine] | str], read, "documents", cli.docs, cli.script_name)


def _read_lines(tree: CommitTree, scanner: "Scanner", files: Iterable[str]) -> Lines:
    """A document that cannot be read is no reason to withhold the verdict on the interface."""
    lines: Lines = {}
    for file in files:
        try:
            data = None if tree.is_link(file) else tree.read(file, DOCUMENT_BYTES)
            lines[printable(file)] = scanner.lines_in(file, data or b"")
        except (InputError, LimitError) as error:
            lines[printable(file)] = printable(str(error))
    return lines


def _flat(lines: Lines) -> "list[DocumentedLine]":
    return [line for _, found in sorted(lines.items()) if not isinstance(found, str) for line in found]


def _placed(finding: Finding, pair: RevisionPair) -> Finding:
    """The finding with its document named as the reference has it. An annotation needs a file that still exists."""
    location = finding.location
    assert location
    detail = f"{finding.detail} {pair.old.tree.label} documents it at {location.file}:{location.line}."
    return replace(finding, detail=detail, location=location if location.file in pair.new.tree.files() else None)
