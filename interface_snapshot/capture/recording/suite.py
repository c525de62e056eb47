"""Run a revision's test suite, confined, with the recorder in each of its Python processes."""

import os
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from interface_snapshot import limits
from interface_snapshot.cache import digest
from interface_snapshot.capture.recording.environment import SuiteEnvironment, installed_project, is_copy_of
from interface_snapshot.capture.recording.log import SuiteRun, read_log
from interface_snapshot.capture.recording.requirements import requirements_of_tests
from interface_snapshot.capture.revision import RevisionCapture
from interface_snapshot.confinement import processes
from interface_snapshot.errors import CaptureError, LimitError
from interface_snapshot.probe.recording import settings
from interface_snapshot.projects.python.project import Project
from interface_snapshot.projects.sources import Progress
from interface_snapshot.runner import surroundings

SECONDS = 300  # Or the CLI's `timeout`, if that is more.
LOG_BYTES = 512 * limits.MIB

_PROBE = Path(settings.__file__).parents[1]
_PRIVATE_NAME = "_interface_recorder"  # The program may be this very package.
_PYTEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test)\.py$")
_UNITTEST_FILE = re.compile(r"(^|/)test[^/]*\.py$")
_ANY_IN_A_TEST_FOLDER = re.compile(r"(^|/)tests?/[^/]*\.py$")
_PYTEST_OPTIONS = ("-q", "--tb=line", "--assert=plain", "--continue-on-collection-errors", "-p", "no:cacheprovider")
_ADVICE = "Set `test_command` or `test_requires` in the policy's [[cli]] table."


class _Tally(Struct):
    """How far pytest has come. probe/recording/scheduling.py writes it."""

    tests: int = 0
    done: int = 0
    hung: int = 0
    uncollected: list[str] = []  # Why, for each file that could not be imported.


def run_once(capture: RevisionCapture, progress: Progress) -> SuiteRun:
    """The run that this CLI shares with the other scripts of its project."""
    cli, launch = capture.cli, capture.launcher.launch()
    own_target = (cli.name, launch.targets) if cli.targets else ()
    key = digest(
        capture.project.directory,
        (launch.python, launch.paths, launch.adapter, own_target),
        (cli.env, cli.test_command, cli.test_requires, cli.timeout),
    )

    def run() -> SuiteRun:
        with processes.scratch_folder() as folder:
            return _Suite(capture, folder, progress).run()

    return capture.workspace.once(("suite", key), run)


class _Suite:
    """`folder` holds `hook` (the recorder), `venv`, `out` (the log) and `scratch` (all that a line may refer to)."""

    def __init__(self, capture: RevisionCapture, folder: Path, progress: Progress) -> None:
        self._project = Project(capture.tree, capture.project.directory)
        self._cli = capture.cli
        self._launch = capture.launcher.launch()
        self._folder = folder
        self._progress = progress
        self._work = folder / "scratch/work"
        self._log = folder / "out/log"
        self._tally_file = folder / "out/tally"
        self._python = self._launch.python
        self._environment: SuiteEnvironment | None = None
        self._sources = [Path(path) for path in self._launch.paths]  # They go before what is installed.
        self._seconds = max(SECONDS, self._cli.timeout)
        self._run = SuiteRun()

    def run(self) -> SuiteRun:
        directory, files = self._find_tests()
        if not files and not self._cli.test_command:
            return SuiteRun([f"No test suite was found, so no lines came from tests. {_ADVICE}"])
        self._run.scripts = self._declared_scripts()
        if self._cli.environment == "isolated":
            self._install()
        shutil.copytree(self._launch.checkout, self._work, symlinks=True)
        context = self._context()
        self._place_the_recorder(context)
        self._progress("recording its tests")
        self._run_tests(context._replace(cwd=self._work / directory), files)
        self._run.scratch = str(self._work.parent)
        with self._log.open("rb") as log:
            self._run.calls, self._run.unreadable = read_log(log.read(LOG_BYTES))
        return self._run

    def _find_tests(self) -> tuple[str, list[str]]:
        """The folder to run the tests in, which is the project's or else the repository's, and their files."""
        own = self._project.directory
        for directory in dict.fromkeys((own, ".")):
            inside = "" if directory == "." else f"{directory}/"
            files = [file.removeprefix(inside) for file in self._project.tree.files() if file.startswith(inside)]
            for pattern in (_PYTEST_FILE, _UNITTEST_FILE, _ANY_IN_A_TEST_FOLDER):
                if found := sorted(filter(pattern.search, files)):
                    return (own if self._cli.test_command else directory), found
        return own, []

    def _declared_scripts(self) -> dict[str, str]:
        scripts = dict(self._project.scripts)
        for target in self._launch.targets[:1]:
            module, _, attribute = target.rpartition(":")
            module = Path(module).stem if module.endswith(".py") else module
            scripts.setdefault(self._cli.script_name or self._cli.name, f"{module}:{attribute}")
        return scripts

    def _install(self) -> None:
        self._progress("installing what its tests need")
        runtime, project = Path(self._python).parents[1], self._project
        installed = installed_project(runtime, self._cli, project)
        if installed:  # A build may compute its scripts.
            for point in installed.entry_points.select(group="console_scripts"):
                self._run.scripts[point.name] = f"{point.module}:{point.attr}"
            # As after an editable install. Otherwise pytest refuses tests and doctests that lie within the package.
            root = project.source_root(self._run.scripts.get(self._cli.script_name, ":"))
            if root is not None and is_copy_of(installed, Path(self._launch.checkout, root)):
                self._sources.append(Path(self._launch.checkout, root))
        requirements = self._cli.test_requires
        if requirements is None:
            requirements = tuple(requirements_of_tests(project, installed))
        if not self._cli.test_command or "pytest" in self._cli.test_command:
            requirements += ("pytest",)  # It runs the suites of unittest too.
        environment = self._environment = SuiteEnvironment(runtime, self._folder / "venv", self._cli, project)
        self._python = environment.python
        if failed := environment.install(requirements):
            self._run.failed_by_accident = True
            self._run.gaps.append(f"The tests ran without {', '.join(failed)}, which uv could not install. {_ADVICE}")

    def _place_the_recorder(self, context: surroundings.Context) -> None:
        """It is a copy, so that Python can keep it compiled for the suite's many children."""
        hook = self._folder / "hook"
        shutil.copytree(_PROBE, hook / _PRIVATE_NAME)
        shutil.copy(_PROBE / "recording/sitecustomize.py", hook)
        self._log.parent.mkdir()
        self._log.touch()
        told = {
            "scratch": str(self._work.parent),
            "project": str(self._work / self._project.directory),
            "log": str(self._log),
            "progress": str(self._tally_file),
            "env": context.env,
            "scripts": self._run.scripts,
            "adapter": self._launch.adapter,
        }
        (hook / settings.FILE_NAME).write_bytes(msgspec.json.encode(told))

    def _commands(self, files: Sequence[str]) -> Iterator[Sequence[str]]:
        """The ways to run the tests. Each is tried only if those before it ran none."""
        if self._cli.test_command:
            yield self._cli.test_command
            return
        pytest = [self._python, "-m", "pytest", "-p", f"{_PRIVATE_NAME}.recording.scheduling", *_PYTEST_OPTIONS]
        yield pytest
        if self._environment:  # The pinned release may be too old for this Python.
            self._environment.upgrade("pytest")
        # The project's options may name a plugin that it does not declare, and its files may have unusual names.
        yield [*pytest, "-o", "addopts=", "-o", "filterwarnings=", "-o", "python_files=*.py", "--", *files]
        top = os.path.commonpath([os.path.dirname(file) for file in files]) or "."
        yield [self._python, "-m", "unittest", "discover", "-s", top]

    def _run_tests(self, context: surroundings.Context, files: Sequence[str]) -> None:
        cwd, env, bounds = context
        end = time.monotonic() + self._seconds
        complaint = ""

        def watch() -> None:
            tally = self._tally()
            if tally.done:
                self._progress(f"recording its tests, {tally.done} of {tally.tests}")
            if self._log.stat().st_size > LOG_BYTES:
                raise LimitError(f"their calls took more than {LOG_BYTES // limits.MIB} MiB")

        for argv in self._commands(files):
            seconds = max(round(end - time.monotonic()), 1)
            try:
                done = processes.run(argv, cwd, env, seconds, "the tests", bounds=bounds, watch=watch)
            except processes.TimeLimitError:
                limit = f"the time limit of {self._seconds} s"
                self._stopped(f"{limit}. A higher `timeout` in the policy's [[cli]] table gives it longer")
                break
            except LimitError as error:
                self._stopped(f"a limit: {str(error).rstrip('.')}")
                break
            except CaptureError as error:
                self._run.gaps.append(f"The tests did not run: {error}. {_ADVICE}")
                break
            if self._tally().done or self._log.stat().st_size:
                self._note_what_did_not_run(done)
                break
            complaint = complaint or self._last_words(done)
        else:
            if complaint:
                self._run.gaps.append(f"The tests failed before any call, with: {complaint}. {_ADVICE}")

    def _context(self) -> surroundings.Context:
        """No `writable` grant and no variable of `pass_env`: the tests are not lines that the policy's author chose."""
        checkout = Path(self._launch.checkout)
        import_path = [str(self._folder / "hook")]
        for path in self._sources:
            import_path.append(str(self._work / path.relative_to(checkout) if path.is_relative_to(checkout) else path))
        env = surroundings.pinned_variables() | self._cli.env
        if self._launch.paths:
            import_path += surroundings.inherited_import_path()
        env |= {"PATH": surroundings.path_with(self._python), "PYTHONPATH": os.pathsep.join(import_path)}
        env["PYTHONDONTWRITEBYTECODE"] = ""
        bounds = self._launch.bounds
        bounds = bounds._replace(writable=(self._folder,), readable=(*bounds.readable, checkout), network=False)
        return surroundings.scratch_context(self._work.parent, env, bounds)

    def _tally(self) -> _Tally:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(self._tally_file.read_bytes(), type=_Tally)
        return _Tally()

    def _stopped(self, why: str) -> None:
        tally = self._tally()
        how_far = f", after {tally.done} of {tally.tests} tests," if tally.tests else ""
        self._run.gaps.append(f"Recording the tests stopped{how_far} at {why}.")

    def _note_what_did_not_run(self, done: processes.Finished) -> None:
        tally = self._tally()
        if tally.done < tally.tests:
            self._stopped(f"an error: {self._last_words(done)}")
        if tally.uncollected:
            count, why = len(tally.uncollected), self._without_paths(tally.uncollected[0])
            self._run.gaps.append(f"{count} of the tests' files could not be imported, one for {why}. {_ADVICE}")
        if tally.hung:
            self._run.gaps.append(f"{tally.hung} of the tests took too long, and were ended while being recorded.")

    def _last_words(self, done: processes.Finished) -> str:
        """The last line that tells of an error, or "" after success."""
        if not done.code:
            return ""
        lines = f"{processes.last_lines(done.output)}\n{processes.last_lines(done.errors)}".strip().splitlines()
        errors = [line for line in lines if re.search("Error|error:", line)]
        return self._without_paths((errors or lines or [f"status {done.code}"])[-1])

    def _without_paths(self, message: str) -> str:
        """The message as it reads in any run."""
        for folder in (self._work, self._folder):
            message = message.replace(f"{folder}/", "")
        return message.removeprefix("E ").strip().rstrip(".")
