"""Run the uv that the gate depends on, and read the configuration that it will find."""

import os
import re
import sys
import threading
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from interface_snapshot.confinement.installing import run_installer
from interface_snapshot.errors import CaptureError
from interface_snapshot.git.repository import Repository
from interface_snapshot.projects.building import write_inside

_finding_uv = threading.Lock()
_REQUIRED_VERSION = re.compile(rb"""(required-version["']?\s*=\s*)("[^"\n]+"|'[^'\n]+')""")


class InstallError(CaptureError):
    """uv failed."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log


class LayoutError(InstallError):
    """setuptools found more folders than it is willing to take for packages."""


class Place(NamedTuple):
    """Where uv runs, and what it may write there."""

    cwd: Path
    writable: Sequence[Path]
    readable: Sequence[Path] = ()
    repository: Path | None = None


def run(arguments: Sequence[str], place: Place, env: Mapping[str, str]) -> None:
    """Run uv confined, with the user's settings and then those of `env`."""
    from uv import find_uv_bin

    with _finding_uv:  # It reads sysconfig, whose first use is not safe in two threads.
        uv = find_uv_bin()
    # These options outrank UV_WORKING_DIR and UV_PROJECT, which would have another folder installed.
    argv = [uv, "--quiet", "--color=never", f"--directory={place.cwd}", f"--project={place.cwd}", *arguments]
    done = run_installer(
        argv,
        place.cwd,
        env,
        "uv",
        writable=place.writable,
        readable=place.readable,
        repository=place.repository,
        adds_toolchains=arguments[0] == "venv",
    )
    if done.code:
        log = done.errors.decode(errors="replace")
        kind = LayoutError if "package discovery" in log else InstallError
        raise kind(f"uv could not install it:\n{done.complaints}", log)


def create_environment(venv: Path, python: str, place: Place, env: Mapping[str, str]) -> None:
    run(["venv", "--no-project", "--relocatable", "--python", python, str(venv)], place, env)


def settings_for(folder: Path) -> list[dict[str, Any]]:
    """Each table of settings that uv may read when it runs in a folder."""
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        return [_settings_in(Path(chosen))]
    if sys.platform == "win32":
        homes = [os.environ.get("APPDATA", ""), os.environ.get("PROGRAMDATA", "")]
    else:
        user = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        homes = [user, *os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":"), "/etc"]
    files = [*_project_files(folder), *(Path(home, "uv", "uv.toml") for home in homes if home)]
    return [_settings_in(file) for file in files]


def version_pins(folder: Path) -> list[Path]:
    """The files in and above a folder that demand a version of uv."""
    return [file for file in _project_files(folder) if "required-version" in _settings_in(file)]


@contextmanager
def any_version_allowed(folder: Path, checkout: Path) -> Iterator[None]:
    """Lift a throwaway checkout's `required-version` for a while. uv has no option for that."""
    files = [file for file in version_pins(folder) if file.resolve().is_relative_to(checkout.resolve())]
    originals = {file: file.read_bytes() for file in files}
    if originals and (checkout / ".git").is_dir():  # A version that comes from git must not see a dirty tree.
        Repository(checkout).output("update-index", "--assume-unchanged", *map(str, files), tolerate=128)
    for file, content in originals.items():
        file.write_bytes(_REQUIRED_VERSION.sub(rb'\1">=0"', content))
    try:
        yield
    finally:
        for file, content in originals.items():
            write_inside(checkout, file, content)


def _project_files(folder: Path) -> list[Path]:
    return [place / name for place in (folder, *folder.parents) for name in ("uv.toml", "pyproject.toml")]


def _settings_in(file: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):  # uv will say what is wrong with a file that it needs.
        settings: Any = tomllib.loads(file.read_text("utf-8-sig"))
        if file.name == "pyproject.toml":
            settings = settings.get("tool", {}).get("uv", {})
        return dict(settings)
    return {}
