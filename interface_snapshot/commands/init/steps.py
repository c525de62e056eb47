"""Write what is missing of the policy, the ledgers and the CI set-up. Nothing is overwritten."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

from msgspec.structs import replace

from interface_snapshot.commands.init import layout, policy_text, workflow
from interface_snapshot.commands.refs import working_tree
from interface_snapshot.confinement.processes import in_parallel
from interface_snapshot.errors import CaptureError, GateError
from interface_snapshot.files import write_files
from interface_snapshot.gate.capturing import CaptureFailed, Capturer, capturer
from interface_snapshot.gate.running.stages import recorded_coverage
from interface_snapshot.git.trees import WorkingTree
from interface_snapshot.ledger.editing import empty_ledger
from interface_snapshot.ledger.entries import FILES
from interface_snapshot.policy.discovery import discover
from interface_snapshot.policy.file import read_policy
from interface_snapshot.policy.places import POLICY
from interface_snapshot.projects.ecosystems import project_of
from interface_snapshot.projects.sources import Cli, Progress


class Options(NamedTuple):
    strict: bool = False
    approval: Literal["two-step", "same-change"] = "two-step"
    install_from: str = ""


class Outcome(NamedTuple):
    lines: list[str]
    failure: GateError | None  # The files are written all the same, since the policy is where it is mended.


class Trial(NamedTuple):
    """A CLI as it could be captured, or else as it was found, with the error."""

    cli: Cli
    error: CaptureFailed | None = None
    remarks: Sequence[str] = ()
    scripts: Sequence[str] = ()  # All that installing its project gives.


def init(options: Options, progress: Progress) -> Outcome:
    tree = working_tree()
    source = workflow.checked_source(options.install_from) if options.install_from else workflow.own_source()
    home = layout.choose_home(tree)
    policy = read_policy(tree)
    with capturer(progress, tree, with_schema=False) as captures:
        found = policy.cli if policy else discover([tree], everywhere=True)
        trials = in_parallel([partial(_try, captures, tree, cli, with_tests=not policy) for cli in found])
        if not policy:
            trials += [_try(captures, tree, cli, with_tests=True) for cli in _only_installed(trials)]

    left_out = []
    if not policy and not all(trial.error for trial in trials):  # As `check` would, go on with those that start.
        left_out = [f"{trial.error.failure} It gets no [[cli]] table." for trial in trials if trial.error]
        trials = [trial for trial in trials if not trial.error]
    clis = [trial.cli for trial in trials]
    contents = {home + name: empty_ledger(name) for name in FILES}
    contents[home + POLICY] = policy_text.write(tree, clis, options.approval, strict=options.strict).encode()
    contents[workflow.CODEOWNERS] = workflow.codeowners(home).encode()
    if source or os.path.lexists(tree.repository / workflow.WORKFLOW):
        projects = [project_of(tree, cli) for cli in clis]
        contents[workflow.WORKFLOW] = workflow.write(source, tree.git, projects).encode()
    missing = {name: data for name, data in contents.items() if not os.path.lexists(tree.repository / name)}
    write_files({tree.repository / name: data for name, data in missing.items()})

    lines = [f"wrote {name}" if name in missing else f"kept  {name}" for name in sorted(contents)]
    if errors := [trial.error.failure for trial in trials if trial.error]:
        fix = f"Mend the program, or correct or delete its [[cli]] table in {home + POLICY}. Then run this again."
        return Outcome(lines, CaptureError("\n".join([*errors, fix])))
    return Outcome([*lines, *left_out, *_next_steps(trials, has_workflow=workflow.WORKFLOW in contents)], None)


def _try(captures: Capturer, tree: WorkingTree, cli: Cli, *, with_tests: bool) -> Trial:
    try:
        captured = captures.candidate(tree, cli)
    except CaptureFailed as error:
        return Trial(cli, error)
    cli = replace(cli, extras=(*cli.extras, *captured.capture.captured.needs.extras))
    trial = Trial(cli, scripts=captured.capture.captured.scripts)
    if not with_tests or not captured.capture.is_python:
        return trial
    coverage, notes = recorded_coverage(cli, captured)
    count = coverage.lines.get("tests", 0)
    if not count:
        return trial._replace(remarks=notes or [f"The tests of {cli.name} gave no command line that can be replayed."])
    covered = f"{coverage.commands - len(coverage.not_run)} of {coverage.commands}"
    remark = (
        f"The tests of {cli.name} will guard its output too. Command lines found: {count}; commands covered: {covered}."
    )
    return trial._replace(cli=replace(cli, run=(*cli.run, "tests")), remarks=[remark, *notes])


def _only_installed(trials: list[Trial]) -> list[Cli]:
    """The scripts that an install has shown, and no manifest spells out."""
    directories = {name: trial.cli.directories for trial in trials for name in trial.scripts}
    unnamed = directories.keys() - {trial.cli.name for trial in trials}
    return [Cli(name, directory=directories[name]) for name in sorted(unnamed)]


def _next_steps(trials: list[Trial], *, has_workflow: bool) -> list[str]:
    lines = [f"Captured {', '.join(trial.cli.name for trial in trials)}."]
    lines += dict.fromkeys(remark for trial in trials for remark in trial.remarks)
    if not has_workflow:
        lines.append(
            "No workflow was written: this copy of the gate came from no git URL that CI could install it from. "
            "Run this again with --install-from git+URL@COMMIT."
        )
    lines.append(f"Next: follow {workflow.CODEOWNERS}, and merge these files.")
    lines.append("To guard more of the output with lines of your own, run `interface-snapshot examples suggest`.")
    return lines
