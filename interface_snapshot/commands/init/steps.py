"""Write what is missing of the policy, the ledgers and the CI set-up. Nothing is overwritten."""

import os
from functools import partial
from typing import Literal, NamedTuple

from msgspec.structs import replace

from interface_snapshot.commands.init import layout, policy_text, workflow
from interface_snapshot.commands.refs import working_tree
from interface_snapshot.confinement.processes import in_parallel
from interface_snapshot.errors import CaptureError, GateError
from interface_snapshot.files import write_files
from interface_snapshot.gate.capturing import CaptureFailed, Capturer, capturer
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


def init(options: Options, progress: Progress) -> Outcome:
    tree = working_tree()
    source = workflow.checked_source(options.install_from) if options.install_from else workflow.own_source()
    home = layout.choose_home(tree)
    policy = read_policy(tree)
    with capturer(progress, tree, with_schema=False) as captures:
        found = policy.cli if policy else discover([tree], everywhere=True)
        trials = in_parallel([partial(_try, captures, tree, cli) for cli in found])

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
    return Outcome([*lines, *_next_steps(clis, has_workflow=workflow.WORKFLOW in contents)], None)


def _try(captures: Capturer, tree: WorkingTree, cli: Cli) -> Trial:
    try:
        capture = captures.candidate(tree, cli).capture
    except CaptureFailed as error:
        return Trial(cli, error)
    return Trial(replace(cli, extras=(*cli.extras, *capture.captured.needs.extras)))


def _next_steps(clis: list[Cli], *, has_workflow: bool) -> list[str]:
    lines = [f"Captured {', '.join(cli.name for cli in clis)}."]
    if not has_workflow:
        lines.append(
            "No workflow was written: this copy of the gate came from no git URL that CI could install it from. "
            "Run this again with --install-from git+URL@COMMIT."
        )
    lines.append(f"Next: follow {workflow.CODEOWNERS}, and merge these files.")
    lines.append("To guard more of the output with lines of your own, run `interface-snapshot examples suggest`.")
    return lines
