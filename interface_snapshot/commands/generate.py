"""`generate`: one canonical snapshot, of the project at hand or of any installed program."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from interface_snapshot import limits
from interface_snapshot.capture import installed, probing
from interface_snapshot.capture.help import executables
from interface_snapshot.capture.help.crawler import NoHelp
from interface_snapshot.capture.revision import encode_commands
from interface_snapshot.confinement import processes
from interface_snapshot.errors import Absent, CaptureError, GitError, InputError, PolicyError, UnknownRelease
from interface_snapshot.projects.python import environments
from interface_snapshot.projects.sources import Progress
from interface_snapshot.surface.formats.reader import SnapshotReader
from interface_snapshot.surface.model import Snapshot
from interface_snapshot.surface.tree import with_root

_FIX = (
    "Make sure that it starts with --help there. --python chooses the interpreter; --package adds a package; "
    "--writable grants a path that it must write."
)


class Generated(NamedTuple):
    snapshot: Snapshot
    notes: Sequence[str]  # On what the capture could not observe.


def generate(
    target: str, python: str, packages: Sequence[str], name: str, progress: Progress, writable: Sequence[Path] = ()
) -> Generated:
    """The snapshot of the project's own CLI if the target names one, and otherwise of an installed program."""
    if name != "".join(name.split()):
        raise InputError(f"--name is the root command, so it must be one word, not {name!r}.")
    names_an_installation = packages or ":" in target or (target and python)
    generated = None if names_an_installation else _of_project(target, python, writable, progress)
    snapshot, notes = generated or _of_installed(target, python, packages, name, writable, progress)
    if name:
        snapshot = replace(snapshot, commands=with_root(snapshot.commands, name))
    return Generated(snapshot, notes)


def _of_project(name: str, python: str, writable: Sequence[Path], progress: Progress) -> Generated | None:
    """As the gate would capture the working tree. None if the project has no CLI of that name."""
    from interface_snapshot.commands.refs import choose, policy_for, working_tree
    from interface_snapshot.gate.capturing import capturer
    from interface_snapshot.policy.file import read_policy

    try:
        tree = working_tree()
    except GitError as error:
        if name:
            return None
        raise GitError(
            f"Name the program to capture, as a console script, module:attr or file.py:attr. {error}"
        ) from None
    try:
        policy = policy_for([tree])
    except PolicyError:
        if name and not read_policy(tree):
            return None
        raise
    if name and not policy.entry(name):
        return None
    cli = choose(policy, name, "as the argument")
    cli = replace(cli, writable=(*cli.writable, *map(str, writable)))
    with capturer(progress, with_schema=False) as captures:
        surface = captures.candidate(
            tree, replace(cli, environment="current", python=python) if python else cli
        ).view.surface
    return Generated(surface.snapshot, captures.notes) if surface else None


def _of_installed(
    target: str, python: str, packages: Sequence[str], name: str, writable: Sequence[Path], progress: Progress
) -> Generated:
    with processes.scratch_folder() as scratch:
        try:
            if packages:
                progress(f"Installing {' '.join(packages)}")
                python = str(
                    environments.script_in(environments.packages_environment(packages, python, scratch), "python")
                )
                target = target or _project_name(packages[0])
            progress(f"Capturing {target}")
            answer = _describe(target, python, name, writable, scratch, progress)
        except Absent as error:
            raise CaptureError(
                f"Cannot capture {target}: {error}. Check the name, choose the interpreter that has it with --python, "
                "or install it with --package."
            ) from None
        except CaptureError as error:
            raise CaptureError(f"Cannot capture {target or packages[0]}: {str(error).rstrip('.')}.\n{_FIX}") from None
    encoded = encode_commands(answer.commands, answer.module_entries)
    return Generated(SnapshotReader().read(encoded, f"The snapshot of {target}"), answer.gaps)


def _describe(
    target: str, python: str, name: str, writable: Sequence[Path], scratch: Path, progress: Progress
) -> probing.Answer:
    """From the program's parser, or from its help where no Python parser is in reach."""
    launch = installed.launch_of(target, python, name, scratch)
    launch = launch._replace(bounds=launch.bounds.with_writable(*writable))
    try:
        return probing.describe(launch, scratch, progress)
    except (Absent, NoHelp, UnknownRelease) as error:
        executable = None if ":" in target else installed.find_executable(target, python)
        if executable is None:
            raise
        root = name or Path(target).name.removesuffix(".exe")
        program = installed.program_of(executable, scratch, writable)
        try:
            commands, gaps = executables.describe(root, program, scratch, limits.PROBE_SECONDS, progress=progress)
        except NoHelp:
            if isinstance(error, Absent):
                raise
            raise error from None  # Of a Python program, the probe's own error says more.
        if isinstance(error, UnknownRelease):
            gaps.append(f"It was read from its help: {error}.")
        return probing.Answer(commands, gaps=gaps)


def _project_name(requirement: str) -> str:
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        return Requirement(requirement).name
    except InvalidRequirement:
        raise InputError(f"Name the console script of {requirement} as the argument.") from None
