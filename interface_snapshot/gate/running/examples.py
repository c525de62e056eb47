"""Run the policy's examples at two revisions. Each line gets a fresh process, as it would from a user."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from interface_snapshot import limits
from interface_snapshot.compare.findings import Finding
from interface_snapshot.compare.outcomes.changes import Outcomes
from interface_snapshot.confinement.processes import in_parallel
from interface_snapshot.errors import InputError, LimitError, PolicyError
from interface_snapshot.gate.capturing import CapturedCli
from interface_snapshot.gate.pairs import RevisionPair
from interface_snapshot.gate.running.witnesses import program_version
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.lines.examples import split_line
from interface_snapshot.lines.model import HANG, File, Line, Outcome
from interface_snapshot.projects.sources import Cli, Example
from interface_snapshot.runner.folders import FOLDER_BYTES, FOLDER_FILES
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.examples.comparison import Step, Terms, compare_example, too_new
from interface_snapshot.usage.examples.spellings import outgoing_spelling, spelled_for


class Examined(NamedTuple):
    findings: list[Finding]
    notes: list[str]
    lines: int  # How many the reference ran.
    working: set[str]  # The commands for which one of them succeeded.


def example_findings(pair: RevisionPair, interface: Sequence[Finding]) -> Examined:
    """How the newer revision's runs depart from what the older one's promise."""
    broken_paths = frozenset(finding.path for finding in interface if pair.blocks(finding))
    results = in_parallel([partial(_examine, pair, example, broken_paths) for example in pair.cli.example])
    findings = {finding.identity: finding for result in results for finding in result.findings}
    return Examined(
        list(findings.values()),
        [note for result in results for note in result.notes],
        sum(result.lines for result in results),
        {path for result in results for path in result.working},
    )


def _examine(pair: RevisionPair, example: Example, broken_paths: frozenset[str]) -> Examined:
    assert pair.old.whole and pair.new.whole
    old, new = Surface(pair.old.whole), Surface(pair.new.whole)
    texts = texts_of(example)
    lines = _lines_of(pair.cli, example, pair.new.policy_tree or pair.new.tree)
    spelled = spelled_for(old, new, lines)
    firsts, seconds = (_run(pair.cli, pair.old, spelled.old, nth) for nth in (1, 2))
    runs = map(Outcomes, firsts, seconds, _run(pair.cli, pair.new, spelled.new, 1))
    steps = list(map(Step, texts, spelled.old, spelled.new, runs))
    result = compare_example(steps, Terms(example.name, example.output, program_version(pair), old, new, broken_paths))

    name = example.name or "; ".join(texts)
    remark = result.remark or (too_new(texts[len(spelled.old)]) if spelled.lacking == "old" else "")
    notes = [f"The example `{name}`, at {pair.reference} ({pair.old.tree.label}): {remark}"] if remark else []
    if spelled.lacking == "new":
        notes.append(f"The example `{name}` was skipped from `{texts[len(spelled.new)]}`, whose command is gone.")
    if spelled.left_out:
        notes.append(f"The example `{name}` ran without {', '.join(spelled.left_out)}, which a revision lacks.")
    if pair.reference == "base" and (word := outgoing_spelling(new, lines)):
        notes.append(f"The example `{name}` uses {word}, which is deprecated. Update the policy before that goes.")
    working = {
        bind(old, step.old.words).command.path
        for step in steps
        if step.outcomes.first.succeeded and not step.old.program
    }
    return Examined(result.findings, notes, len(firsts), working)


def _run(cli: Cli, captured: CapturedCli, lines: Sequence[Line], nth: int) -> list[Outcome]:
    """A line that hung once may not hang again, so such a run is not kept."""
    if not lines:
        return []
    capture = captured.capture

    def run() -> list[Outcome]:
        capture.progress(f"Running the examples of {cli.name} at {captured.tree.label}")
        outcomes = capture.runner.run(lines, cli.timeout, fresh=True)
        if outcomes[-1].failure == HANG:
            advice = f"It gave no answer within {cli.timeout} s. `timeout` in the [[cli]] table sets that limit."
            outcomes[-1] = replace(outcomes[-1], advice=advice)
        return outcomes

    def has_ended(outcomes: list[Outcome]) -> bool:
        return all(outcome.code is not None and outcome.code >= 0 for outcome in outcomes)

    return capture.cached(list[Outcome], run, "example", lines, nth, keep=has_ended)


def texts_of(example: Example) -> tuple[str, ...]:
    return (example.run,) if isinstance(example.run, str) else example.run


def _lines_of(cli: Cli, example: Example, policy_tree: CommitTree) -> list[Line]:
    files = []
    for path, content in example_inputs(policy_tree, cli, example).items():
        files.append(File(f"work/{path}", content, "executable" if content.startswith(b"#!") else "file"))
    lines = []
    for text in texts_of(example):
        program, words, env = split_line(text)
        other = "" if program in (cli.name, cli.script_name) else program
        variables = tuple((example.env | env).items())
        lines.append(Line(tuple(words), "policy", variables, example.stdin.encode(), tuple(files), program=other))
    return lines


def example_inputs(tree: CommitTree, cli: Cli, example: Example) -> dict[str, bytes]:
    """The files of an example's `files` folder, whose path starts at the repository's root or at the CLI's folder."""
    if not example.files:
        return {}
    about = f"`files = {example.files}` of the example `{example.name or texts_of(example)[0]}`"
    for directory in (".", *cli.directories):
        parts = [part for part in f"{directory}/{example.files}".split("/") if part not in ("", ".")]
        prefix = "".join(f"{part}/" for part in parts)
        if paths := sorted(path for path in tree.files() if path.startswith(prefix)):
            try:
                return _read_folder(tree, prefix, paths)
            except (InputError, LimitError) as error:
                raise PolicyError(f"Cannot use {about}: {error}") from None
    raise PolicyError(f"{about} names no folder with files at {tree.label}. Commit the folder, or correct the path.")


def _read_folder(tree: CommitTree, prefix: str, paths: Sequence[str]) -> dict[str, bytes]:
    inputs = {}
    size = 0
    for path in paths:
        data = inputs[path.removeprefix(prefix)] = tree.read(path, FOLDER_BYTES) or b""
        size += len(data)
        if size > FOLDER_BYTES or len(paths) > FOLDER_FILES:
            limit = f"{FOLDER_FILES:,} files and {FOLDER_BYTES // limits.MIB} MiB"
            raise LimitError(f"an example's folder may hold {limit}. Give it a smaller one.")
    return inputs
