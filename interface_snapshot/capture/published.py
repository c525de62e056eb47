"""Capture a program of an installed release as a revision, so that it can be asked and run like any other."""

from functools import cached_property, partial
from pathlib import Path

from interface_snapshot.capture import installed
from interface_snapshot.capture.help.executables import Program
from interface_snapshot.capture.revision import RevisionCapture
from interface_snapshot.errors import CaptureError
from interface_snapshot.projects import published
from interface_snapshot.projects.building import Installed
from interface_snapshot.projects.published import Release, ReleaseTree
from interface_snapshot.projects.python.needs import Needs, missing_module
from interface_snapshot.projects.sources import Cli, Progress
from interface_snapshot.projects.workspace import Workspace
from interface_snapshot.runner.contexts import Launcher
from interface_snapshot.runner.launching import Launch
from interface_snapshot.runner.surroundings import Context

_OPENING_BYTES = 1024


def capture_release(release: Release, script: str, cli: Cli, scratch: Path, progress: Progress) -> RevisionCapture:
    """The release's program `script` under the name of `cli`, with its snapshot taken if it has that program."""
    try:
        return _captured(release, script, cli, scratch, progress)
    except CaptureError as error:
        # Old releases import what every environment used to have.
        if not release.python or missing_module(str(error)).partition(".")[0] not in ("pkg_resources", "setuptools"):
            raise
    return _captured(published.install(release.label, scratch, ["setuptools<81"]), script, cli, scratch, progress)


def _captured(release: Release, script: str, cli: Cli, scratch: Path, progress: Progress) -> RevisionCapture:
    workspace = Workspace(ReleaseTree(release.label, scratch), scratch, None, is_reference=False)
    capture = _ReleaseCapture(workspace, cli, progress, release, script)
    if script in release.programs:
        capture.snapshot()
    return capture


class _ReleaseCapture(RevisionCapture):
    def __init__(self, workspace: Workspace, cli: Cli, progress: Progress, release: Release, script: str) -> None:
        super().__init__(workspace, cli, progress=progress, needs=Needs())
        self._release = release
        self._script = script

    @property
    def can_run(self) -> bool:
        return self._script in self._release.programs

    @property
    def is_python(self) -> bool:
        return self.can_run and super().is_python

    def _launcher(self, needs: Needs, *, from_help: bool = False) -> Launcher:
        make = partial(_ReleaseLauncher, self, self._release, self._script, from_help=from_help)
        return self.workspace.once(("launcher", from_help), make)


class _ReleaseLauncher(Launcher):
    """It starts the program where it is installed, as `generate` does."""

    def __init__(self, capture: RevisionCapture, release: Release, script: str, *, from_help: bool) -> None:
        super().__init__(capture.workspace, capture.project, capture.cli, Needs(), adapter="", from_help=from_help)
        self._path = release.programs[script]
        self._release = release
        self.is_python = not from_help and _is_python(self._path)

    def installed(self) -> Installed:
        return Installed()

    def own_scripts(self) -> tuple[str, ...]:
        return ()

    def launch(self) -> Launch:
        return self._launch

    def program(self, folder: Path) -> tuple[list[str], Context]:
        return self._program(folder)

    @cached_property
    def _launch(self) -> Launch:
        script = self._path.name.removesuffix(".exe") if self._release.python else str(self._path)
        launch = installed.launch_of(script, self._release.python, self._cli.name, self._workspace.checkout())
        return launch._replace(bounds=launch.bounds.with_readable(self._workspace.scratch), exclude=self._cli.exclude)

    @cached_property
    def _program(self) -> Program:
        return installed.program_of(self._path, self._workspace.checkout(), ())


def _is_python(script: Path) -> bool:
    """Whether the script starts Python. An installer may write that on its second line, after `#!/bin/sh`."""
    with script.open("rb") as stream:
        opening = stream.read(_OPENING_BYTES)
    first, _, rest = opening.partition(b"\n")
    return first.startswith(b"#!") and (b"python" in first or (rest.startswith(b"'''exec'") and b"python" in rest))
