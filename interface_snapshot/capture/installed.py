"""How to start a program that no policy describes: a console script, module:attr, file.py:attr or any executable.

Sources that lie in a git checkout are run from a copy of it, which lacks the ignored files and the untracked `.env`.
"""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from interface_snapshot.capture.help.executables import Program
from interface_snapshot.confinement.privacy import installation_of, private_bounds, repository_around
from interface_snapshot.confinement.toolchains import toolchain_variables
from interface_snapshot.projects.python import environments
from interface_snapshot.projects.python.environments import Interpreter
from interface_snapshot.runner import surroundings
from interface_snapshot.runner.launching import Launch
from interface_snapshot.runner.surroundings import Context

_FIRST_LINE_BYTES = 256


def launch_of(target: str, python: str, name: str, scratch: Path) -> Launch:
    module, _, attribute = target.rpartition(":")
    interpreter = environments.interpreter(python if module else python or _python_beside(target))
    roots = list(_source_roots(interpreter))
    source: Path | None
    if not module:
        launch = Launch(interpreter.executable, name or target, script=target)
        source = _source_of(_module_of_script(target, interpreter), roots) if roots else None
    elif module.endswith(".py"):
        source = Path(module).resolve()
        launch = Launch(interpreter.executable, name, targets=[f"{source}:{attribute}"])
        roots.insert(0, source.parent)
    else:
        nearby = [Path.cwd(), Path.cwd() / "src"]
        launch = Launch(interpreter.executable, name, targets=[target], paths=list(map(str, nearby)))
        if _source_of(module, nearby):
            roots = nearby + roots
        source = _source_of(module, roots)

    repository = (source and repository_around(source)) or repository_around(Path.cwd())
    places = [scratch, *surroundings.imported_places(interpreter.path, repository)]
    copy = scratch / "checkout"
    own_roots = [root for root in roots if repository and root.is_relative_to(repository)]
    if repository and own_roots:
        _copy_working_tree(repository, copy)
        launch = _from_copy(launch, source, own_roots, repository, copy)
    if source and not launch.checkout:  # It is run where it lies, with the modules beside it.
        places += _modules_around(source, roots, repository)
    bounds = private_bounds(repository, [interpreter.executable], places)
    return launch._replace(bounds=bounds.with_writable(copy) if own_roots else bounds)


def _modules_around(source: Path, roots: Sequence[Path], repository: Path | None) -> list[Path]:
    """What a program that is run in place may import. Its folder may be the user's home, so not all of that."""
    if repository and source.is_relative_to(repository):
        return [source, *source.parent.glob("*.py")]
    places = [source]
    for root in filter(source.is_relative_to, roots):
        places += [root, *root.glob("*.py"), *(module.parent for module in root.glob("*/__init__.py"))]
    return places


def find_executable(target: str, python: str) -> Path | None:
    """The file that a name or path stands for. With an interpreter, a name is looked up in its environment only."""
    folder = os.path.dirname(environments.interpreter(python).executable) if python else None
    found = shutil.which(target, path=folder)
    return Path(found).absolute() if found else None


def program_of(executable: Path, scratch: Path, writable: Sequence[Path]) -> Program:
    """How to run an executable. Of what git ignores, it sees only itself and the environment that it is part of."""
    real = executable.resolve()
    repository = repository_around(real) or repository_around(Path.cwd())
    packages = [folder for folder in real.parents if folder.name == "node_modules"]
    places = [scratch, executable, *packages[-1:], *_environment_of(executable)]
    if not (repository and real.is_relative_to(repository)):
        places += [real.parent, *installation_of(real)]
    bounds = private_bounds(repository, [], places).with_writable(*writable)
    if repository and real.is_relative_to(repository) and not packages:
        copy = scratch / "sources"
        _copy_working_tree(repository, copy)
        if (copy / real.relative_to(repository)).exists():
            executable = copy / real.relative_to(repository)
            bounds = bounds.with_writable(copy)

    def program(folder: Path) -> tuple[list[str], Context]:
        env = surroundings.pinned_variables() | toolchain_variables(folder / "home", bounds)
        if _environment_of(executable):  # It may start the other programs of its environment.
            env["PATH"] = os.pathsep.join([str(executable.parent), env.get("PATH", os.defpath)])
        return [str(executable)], surroundings.scratch_context(folder, env, bounds)

    return program


def _environment_of(executable: Path) -> list[Path]:
    home = executable.parent.parent
    return [home] if any((home / mark).exists() for mark in ("pyvenv.cfg", "conda-meta")) else []


def _from_copy(launch: Launch, source: Path | None, roots: Sequence[Path], repository: Path, copy: Path) -> Launch:
    """The launch that imports from the copy whatever it would have imported from the repository."""

    def copied(path: Path) -> Path:
        return copy / path.relative_to(repository)

    launch = launch._replace(paths=[*(str(copied(root)) for root in roots), *launch.paths])
    if not (source and source.is_relative_to(repository) and copied(source).exists()):
        return launch  # The program is installed, or git ignores it.
    targets = [target.replace(f"{source}:", f"{copied(source)}:") for target in launch.targets]
    return launch._replace(targets=targets, checkout=str(copy), repository=str(repository))


def _copy_working_tree(root: Path, into: Path) -> None:
    from interface_snapshot.git.repository import Repository
    from interface_snapshot.git.trees import WorkingTree

    git = Repository(root)
    WorkingTree(git, git.find("HEAD")).check_out(into)


def _source_roots(interpreter: Interpreter) -> Iterator[Path]:
    """The folders from which an interpreter imports sources in place: by PYTHONPATH, or after an editable install."""
    installation = Path(interpreter.executable).resolve().parent.parent
    others = [Path(entry).resolve() for entry in interpreter.path if not surroundings.holds_packages(entry)]
    listed = [entry for entry in others if entry.is_dir() and not entry.is_relative_to(installation / "lib")]
    yield from listed
    for project in surroundings.editable_projects(interpreter.path):
        if not any(entry.is_relative_to(project) for entry in listed):  # An import hook finds it, not the path.
            yield from (project, project / "src")


def _module_of_script(script: str, interpreter: Interpreter) -> str:
    from importlib import metadata

    for distribution in metadata.distributions(path=interpreter.path):
        for point in distribution.entry_points.select(group="console_scripts", name=script):
            return str(point.module)
    return ""


def _source_of(module: str, roots: Sequence[Path]) -> Path | None:
    """The file of a module, if it is below one of these folders."""
    stem = module.replace(".", "/")
    for root in roots:
        for file in (root / stem / "__init__.py", root / f"{stem}.py"):
            if module and os.path.isfile(file):
                return file
    return None


def _python_beside(script: str) -> str:
    """The interpreter of the script on PATH: that of its virtual environment, or the one that its first line names."""
    found = shutil.which(script)
    if not found:
        return ""
    beside = environments.script_in(Path(found).resolve().parent.parent, "python")
    if beside.exists():
        return str(beside)
    with suppress(OSError), open(found, "rb") as file:
        if named := re.match(rb"#! ?(/\S*/python[\d.]*)\s", file.read(_FIRST_LINE_BYTES)):
            return os.fsdecode(named[1])
    return ""
