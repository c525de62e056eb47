"""Run the policy's examples at a revision, and compare two revisions by what they did."""

import re
import threading
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from interface_snapshot import limits
from interface_snapshot.capture.examples import FOLDER_BYTES, FOLDER_FILES, Inputs, cached_runs, lines_of
from interface_snapshot.capture.revision import RevisionCapture
from interface_snapshot.compare.findings import Finding
from interface_snapshot.confinement.processes import in_parallel
from interface_snapshot.errors import InputError, LimitError, PolicyError
from interface_snapshot.gate.capturing import CapturedCli
from interface_snapshot.gate.pairs import Observed, RevisionPair
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.projects.sources import Cli, Example
from interface_snapshot.usage.examples.comparison import Plan, Program, compare_example, outgoing_spelling
from interface_snapshot.usage.examples.runs import Run

# By commit. Where base and stable are one, the second waits and then finds the first's runs in the cache.
_running: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


def run_examples(cli: Cli, capture: RevisionCapture, policy_tree: CommitTree, *, is_reference: bool) -> list[list[Run]]:
    """For each example, two runs of a reference or one of the candidate."""
    times = 2 if is_reference else 1
    inputs = [example_inputs(policy_tree, cli, example) for example in cli.example]
    jobs = [partial(cached_runs, capture, *each, times) for each in zip(cli.example, inputs, strict=True)]
    with _running[capture.tree.commit]:
        return in_parallel(jobs)


def example_inputs(tree: CommitTree, cli: Cli, example: Example) -> Inputs:
    """The files of an example's `files` folder, whose path starts at the repository's root or at the CLI's folder."""
    if not example.files:
        return {}
    about = f"`files = {example.files}` of the example `{example.name or lines_of(example)[0]}`"
    for directory in (".", *cli.directories):
        parts = [part for part in f"{directory}/{example.files}".split("/") if part not in ("", ".")]
        prefix = "".join(f"{part}/" for part in parts)
        if paths := sorted(path for path in tree.files() if path.startswith(prefix)):
            try:
                return _read_folder(tree, prefix, paths)
            except (InputError, LimitError) as error:
                raise PolicyError(f"Cannot use {about}: {error}") from None
    raise PolicyError(f"{about} names no folder with files at {tree.label}. Commit the folder, or correct the path.")


def _read_folder(tree: CommitTree, prefix: str, paths: Sequence[str]) -> Inputs:
    inputs = {}
    size = 0
    for path in paths:
        data = inputs[path.removeprefix(prefix)] = tree.read(path, FOLDER_BYTES) or b""
        size += len(data)
        if size > FOLDER_BYTES or len(paths) > FOLDER_FILES:
            limit = f"{FOLDER_FILES:,} files and {FOLDER_BYTES // limits.MIB} MiB"
            raise LimitError(f"an example's folder may hold {limit}. Give it a smaller one.")
    return inputs


def example_findings(pair: RevisionPair, interface: Sequence[Finding]) -> Observed:
    """How the newer revision's runs depart from what the older one's promise."""
    old, new = _program(pair.old), _program(pair.new)
    findings: dict[object, Finding] = {}
    notes = []
    policy_tree = pair.new.policy_tree or pair.new.tree
    before = run_examples(pair.cli, pair.old.capture, policy_tree, is_reference=True)
    after = run_examples(pair.cli, pair.new.capture, policy_tree, is_reference=False)
    for example, old_runs, new_runs in zip(pair.cli.example, before, after, strict=True):
        plan = Plan(example.name, lines_of(example), example.env, example.output)
        result = compare_example(plan, old, old_runs, new, new_runs[0])
        for finding in result.findings:
            findings.setdefault(finding.identity, finding)
        name = example.name or "; ".join(lines_of(example))
        if result.remark:
            notes.append(f"The example `{name}`, at {pair.reference} ({pair.old.tree.label}): {result.remark}")
        if pair.reference == "base" and (word := outgoing_spelling(new, plan)):
            notes.append(f"The example `{name}` uses {word}, and will stop guarding when that goes. Update the policy.")
    return Observed(list(findings.values()), notes)


def _program(captured: CapturedCli) -> Program:
    surface, cli = captured.view.surface, captured.capture.cli
    assert surface
    versions = re.findall(r"\d+\.\d\S*", f"{captured.capture.project.version} {captured.tree.label}")
    return Program(surface, (cli.name, cli.script_name), versions)
