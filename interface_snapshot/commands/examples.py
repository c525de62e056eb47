"""`examples suggest`: the documented lines that succeed and repeat, as tables for the policy."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from interface_snapshot.capture.examples import lines_of, run_example
from interface_snapshot.capture.revision import RevisionCapture
from interface_snapshot.commands.init.layout import choose_home
from interface_snapshot.commands.refs import choose, policy_for, working_tree
from interface_snapshot.commands.scan import documents_of
from interface_snapshot.confinement.processes import in_parallel
from interface_snapshot.errors import PolicyError
from interface_snapshot.files import read_file
from interface_snapshot.gate.capturing import capturer
from interface_snapshot.gate.surfaces.documents import scanner_for
from interface_snapshot.policy.places import POLICY
from interface_snapshot.projects.sources import Cli, Example, Progress
from interface_snapshot.report.escaping import plain
from interface_snapshot.usage.documents.selection import DOCUMENT_BYTES
from interface_snapshot.usage.examples import suggestions
from interface_snapshot.usage.examples.runs import Run
from interface_snapshot.usage.examples.suggestions import RunnableLine, Trial

_TRIAL_SECONDS = 10  # Documents also start servers, which never end.


def suggest(name: str, progress: Progress) -> str:
    """TOML to append to the CLI's table in the policy."""
    tree = working_tree()
    cli = choose(policy_for([tree]), name, "with --cli")
    policy = choose_home(tree) + POLICY
    if not cli.is_python and not cli.executable:
        raise PolicyError(f"Examples need a program to run. Add `executable` to the table of {cli.name} in {policy}.")
    # A README comes first, because it shows what most people type.
    files = sorted(documents_of(cli, tree.files(), tree.repository), key=lambda file: "readme" not in file.lower())
    with capturer(progress, with_schema=False) as captures:
        captured = captures.candidate(tree, cli)
        scanner = scanner_for(cli, captured)
        documented = [line for file in files for line in scanner.lines_in(file, read_file(Path(file), DOCUMENT_BYTES))]
        lines = suggestions.runnable_lines(scanner.surface, filter(scanner.read, documented))
        trials = suggestions.choose(_not_yet_examples(lines, cli), partial(_try_all, captured.capture, progress))
    if not trials:
        return (
            f"# No example to suggest: of {len(lines)} complete lines in the documents of {plain(cli.name)}, "
            "no further one succeeds and repeats in an empty folder.\n"
            "# Write [[cli.example]] tables by hand, with `files` for the input that they need.\n"
        )
    heading = f"# Put these after the [[cli]] table of {plain(cli.name)} in {policy}.\n"
    return "\n".join([heading, *map(_table, trials)])


def _not_yet_examples(lines: Sequence[RunnableLine], cli: Cli) -> list[RunnableLine]:
    known = {lines_of(example)[-1] for example in cli.example if example.run}
    return [line for line in lines if line.text not in known]


def _try_all(capture: RevisionCapture, progress: Progress, trials: Sequence[Trial]) -> list[Run]:
    def run(trial: Trial) -> Run:
        progress(f"Trying {trial.lines[-1].text}")
        example = Example(tuple(line.text for line in trial.lines), stdin=trial.stdin)
        return run_example(capture, example, {}, min(capture.cli.timeout, _TRIAL_SECONDS))

    return in_parallel([partial(run, trial) for trial in trials])


def _table(trial: Trial) -> str:
    origin = trial.lines[-1].documented
    rows = [f"[[cli.example]]  # {plain(origin.file)}:{origin.program.line}"]
    texts = [_string(line.text) for line in trial.lines]
    if len(texts) == 1:
        rows.append(f"run = {texts[0]}")
    else:
        rows += ["run = [", *(f"    {text}," for text in texts), "]"]
    if trial.stdin:
        rows.append(f"stdin = {_string(trial.stdin)}")
    return "\n".join(rows) + "\n"


def _string(text: str) -> str:
    """A TOML string. Its escapes are those of JSON, and one more character needs one."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
