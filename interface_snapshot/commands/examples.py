"""`examples suggest`: the documented lines that succeed and repeat, as tables for the policy."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import tomlkit

from interface_snapshot.capture.revision import RevisionCapture
from interface_snapshot.commands.init.layout import choose_home
from interface_snapshot.commands.refs import choose, policy_for, working_tree
from interface_snapshot.commands.scan import documents_of
from interface_snapshot.confinement.mechanisms import partial_confinement_note
from interface_snapshot.confinement.processes import in_parallel
from interface_snapshot.errors import CaptureError, PolicyError
from interface_snapshot.files import read_file
from interface_snapshot.gate.capturing import capturer
from interface_snapshot.gate.running.examples import texts_of
from interface_snapshot.gate.surfaces.documents import scanner_for
from interface_snapshot.lines.model import HANG, Outcome
from interface_snapshot.policy.places import POLICY
from interface_snapshot.projects.sources import Cli, Progress
from interface_snapshot.report.escaping import plain
from interface_snapshot.usage.documents.selection import DOCUMENT_BYTES
from interface_snapshot.usage.examples import suggestions
from interface_snapshot.usage.examples.suggestions import Draft, Run, RunnableLine

_SECONDS = 3  # Documents also start servers, which never end.
_FRESH_SECONDS = 20


def suggest(name: str, progress: Progress) -> str:
    """TOML to append to the CLI's table in the policy."""
    tree = working_tree()
    cli = choose(policy_for([tree]), name, "with --cli")
    policy = choose_home(tree) + POLICY
    if note := partial_confinement_note():
        raise CaptureError(f"Documented lines run only under full confinement. {note} Write the examples by hand.")
    # A README comes first, because it shows what most people type.
    files = sorted(documents_of(cli, tree.files(), tree.repository), key=lambda file: "readme" not in file.lower())
    with capturer(progress, with_schema=False) as captures:
        captured = captures.candidate(tree, cli)
        if not captured.capture.can_run:
            raise PolicyError(
                f"Examples need a program to run. Add `executable` to the table of {cli.name} in {policy}."
            )
        scanner = scanner_for(cli, captured)
        documented = [line for file in files for line in scanner.lines_in(file, read_file(Path(file), DOCUMENT_BYTES))]
        lines = suggestions.runnable_lines(scanner.surface, filter(scanner.read, documented))
        with captured.capture.runner:
            try_all = partial(_try_all, captured.capture, progress, set())
            drafts = suggestions.choose(_not_yet_examples(lines, cli), try_all)
    if not drafts:
        return (
            f"# No example to suggest: of {len(lines)} complete lines in the documents of {plain(cli.name)}, "
            "no further one succeeds and repeats in an empty folder.\n"
            "# Write [[cli.example]] tables by hand, with `files` for the input that they need.\n"
        )
    heading = f"# Put these after the [[cli]] table of {plain(cli.name)} in {policy}.\n"
    return "\n".join([heading, *map(_table, drafts)])


def _not_yet_examples(lines: Sequence[RunnableLine], cli: Cli) -> list[RunnableLine]:
    known = {texts_of(example)[-1] for example in cli.example if example.run}
    return [line for line in lines if line.text not in known]


def _try_all(
    capture: RevisionCapture, progress: Progress, hung: set[str], drafts: Sequence[Draft], fresh: bool
) -> list[Run]:
    """A command that hung once, such as a server, is not tried again."""

    def run(draft: Draft) -> Run:
        last = draft.lines[-1]
        if last.command in hung:
            return [Outcome(None, failure=HANG)]
        progress(f"Trying {last.text}")
        outcomes = capture.runner.without_grants.run(draft.session, _FRESH_SECONDS if fresh else _SECONDS, fresh=fresh)
        if outcomes[-1].failure == HANG:
            hung.add(last.command)
        return outcomes

    return in_parallel([partial(run, draft) for draft in drafts], os.cpu_count() or 1)


def _table(draft: Draft) -> str:
    origin = draft.lines[-1].documented
    rows = [f"[[cli.example]]  # {plain(origin.file)}:{origin.program.line}"]
    texts = [_string(line.text) for line in draft.lines]
    if len(texts) == 1:
        rows.append(f"run = {texts[0]}")
    else:
        rows += ["run = [", *(f"    {text}," for text in texts), "]"]
    if draft.stdin:
        rows.append(f"stdin = {_string(draft.stdin)}")
    return "\n".join(rows) + "\n"


def _string(text: str) -> str:
    return tomlkit.string(text).as_string()
