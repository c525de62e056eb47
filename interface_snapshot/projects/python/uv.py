"""Run the uv that the gate depends on, and read the configuration that it will find."""

import os
import re
import sys
import threading
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from interface_snapshot.confinement import processes
from interface_snapshot.errors import CaptureError
from interface_snapshot.git.repository import Repository

INSTALL_SECONDS = 1800

_finding_uv = threading.Lock()
_REQUIRED_VERSION = re.compile(rb"""(required-version["']?\s*=\s*)("[^"\n]+"|'[^'\n]+')""")


class InstallError(CaptureError):
    """uv failed."""

    def __init__(self, done: processes.Finished) -> None:
        super().__init__(f"uv could not install it:\n{done.complaints}")
        self.log = done.errors.decode(errors="replace")


def run(arguments: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
    """Run uv with the user's variables, and then those of `env`."""
    from uv import find_uv_bin

    inherited = {name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "PYTHONPATH")}
    with _finding_uv:  # It reads sysconfig, whose first use is not safe in two threads.
        uv = find_uv_bin()
    done = processes.run([uv, "--quiet", "--color=never", *arguments], cwd, {**inherited, **env}, INSTALL_SECONDS, "uv")
    if done.code:
        raise InstallError(done)


def create_environment(venv: Path, python: str, cwd: Path, env: Mapping[str, str]) -> None:
    run(["venv", "--no-project", "--relocatable", "--python", python, str(venv)], cwd, env)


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
            file.write_bytes(content)


def _project_files(folder: Path) -> list[Path]:
    return [place / name for place in (folder, *folder.parents) for name in ("uv.toml", "pyproject.toml")]


def _settings_in(file: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):  # uv will say what is wrong with a file that it needs.
        settings: Any = tomllib.loads(file.read_text("utf-8-sig"))
        if file.name == "pyproject.toml":
            settings = settings.get("tool", {}).get("uv", {})
        return dict(settings)
    return {}
