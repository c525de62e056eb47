"""Run a package manager or a build, confined.

Installing runs a revision's code too: a `setup.py`, a `build.rs`, a lifecycle script. So it gets a scratch home, into
which the user's settings for package indexes are linked, and of the real home it can write only the download caches.

    uv pip install .     HOME=/tmp/…/home, whose .config/uv/uv.toml leads to the user's
                         UV_CACHE_DIR=~/.cache/uv, writable
                         ~/.ssh/id_ed25519, ~/.aws and the user's checkout: out of reach
"""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from interface_snapshot.confinement import index_access, processes, toolchains
from interface_snapshot.confinement.bounds import Bounds
from interface_snapshot.confinement.privacy import private_bounds, repository_around

INSTALL_SECONDS = 1800

# The variable of each download cache, with the tool for which it is made if it is missing.
_DOWNLOADS = {
    "UV_CACHE_DIR": "uv",
    "PIP_CACHE_DIR": "pip",
    "npm_config_cache": "npm",
    "YARN_CACHE_FOLDER": "yarn",
    "COREPACK_HOME": "corepack",
}
_TOOLCHAINS = {"uv": "UV_PYTHON_INSTALL_DIR", "cargo": "RUSTUP_HOME"}
_SOUGHT_ABOVE = ("uv.toml", "pyproject.toml", ".python-version", "package.json", "Cargo.toml", "rust-toolchain.toml")
_CARGO_LOCKS = (".package-cache", ".package-cache-mutate")
_FIXED = {
    "GIT_TERMINAL_PROMPT": "0",
    "TAR_OPTIONS": "--no-same-owner",  # Under root it would fail to, for lack of the capability.
}
_REFUSED = re.compile(rb"(?i)permission denied|EACCES|operation not permitted")
_ADVICE = (
    "Installing is confined: it sees neither your home nor your checkout, and writes only its own folders and the "
    "download caches. If it needs more, add the path to `writable = [...]` in the policy's [[cli]] table, or the "
    "variable to `pass_env = [...]`. For a dependency over ssh, load the key with `ssh-add`."
)


def run_installer(
    argv: processes.Argv,
    cwd: Path,
    env: Mapping[str, str],
    what: str,
    *,
    writable: Sequence[Path],
    readable: Sequence[Path] = (),
    repository: Path | None = None,
    keeps_downloads: bool = True,
    adds_toolchains: bool = False,
) -> processes.Finished:
    """Run a tool that may use the network, the settings of package indexes and their download caches.

    `env` is added to its variables. It may write only in `writable`, and sees no worktree of `repository`.
    Without `keeps_downloads`, it leaves the user's download caches as they are: Go and cargo only read theirs, and
    the other tools start with empty ones. `adds_toolchains` lets uv download a Python, or rustup a Rust. It is only
    for a step that runs none of the revision's code.
    """
    tool = Path(argv[0]).stem
    caches = _download_caches(tool) if keeps_downloads else []
    if adds_toolchains and tool in _TOOLCHAINS:
        caches += _made(toolchains.place_of(_TOOLCHAINS[tool]))
    inherited = index_access.index_variables()
    named = [*index_access.index_paths(inherited | dict(env)), *index_access.paths_named_in(map(str, argv))]
    named = [path for path in named if path != cwd] + _settings_above(cwd)
    interpreters = [str(path) for path in named if path.name.startswith("python") and os.path.isfile(path)]
    with processes.scratch_folder() as scratch:
        bounds = private_bounds(repository or repository_around(Path.cwd()), interpreters, readable)
        bounds = bounds.with_readable(*named).with_writable(scratch, *writable, *caches)._replace(network=True)
        home = Path(env.get("HOME", scratch / "home"))
        variables = inherited | _FIXED | _places(tool, home, scratch, bounds) | dict(env)
        with _settings_in(home):
            done = processes.run(argv, cwd, variables, INSTALL_SECONDS, what, bounds=bounds)
    if done.code and not (done.refusal or done.hint) and _REFUSED.search(done.errors + done.output):
        return done._replace(refusal=_ADVICE)
    return done


def _settings_above(folder: Path) -> list[Path]:
    """Tools look for these in every folder above their own, and stop at one that they cannot read."""
    files: list[Path] = []
    for place in (folder, *folder.parents):
        files += filter(os.path.isfile, (place / name for name in _SOUGHT_ABOVE))
    return files


def _places(tool: str, home: Path, temporary: Path, bounds: Bounds) -> dict[str, str]:
    places = toolchains.toolchain_variables(home, bounds)
    places |= dict.fromkeys(("HOME", "USERPROFILE"), str(home))
    places |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temporary))
    if sys.platform == "win32":
        places |= {"APPDATA": str(home / "AppData/Roaming"), "LOCALAPPDATA": str(home / "AppData/Local")}
    # An environment outlives the scratch home, so its Python must not be downloaded there.
    places["UV_PYTHON_INSTALL_DIR"] = str(toolchains.place_of("UV_PYTHON_INSTALL_DIR"))
    if not bounds.may_write(str(toolchains.place_of("COREPACK_HOME"))):
        places.pop("COREPACK_HOME", None)
    if tool in ("pnpm", "corepack") and bounds.may_write(str(_pnpm_store())):  # npm would warn of the variable.
        places |= dict.fromkeys(("npm_config_store_dir", "pnpm_config_store_dir"), str(_pnpm_store()))
    places.pop("PNPM_HOME", None)  # pnpm would make a store there.
    for name in ("CARGO_HOME", "GOPATH"):
        if not os.path.exists(toolchains.place_of(name)):
            places.pop(name, None)
    return places


def _download_caches(tool: str) -> list[Path]:
    """The user's download caches. What is compiled from a revision is kept in none of them under a shared name."""
    places = [(toolchains.place_of(variable), owner) for variable, owner in _DOWNLOADS.items()]
    places.append((_pnpm_store(), "pnpm"))
    go = toolchains.place_of("GOPATH")
    places += [(Path(os.environ.get("GOMODCACHE") or go / "pkg/mod"), "go"), (go / "pkg/sumdb", "go")]
    caches = []
    for place, owner in places:
        if owner == tool or os.path.exists(place):
            caches += _made(place)
    cargo = toolchains.place_of("CARGO_HOME")
    if tool == "cargo" or os.path.exists(cargo):  # A Python package may be built with it too.
        caches += _made(cargo / "registry") + _made(cargo / "git")
        for lock in _CARGO_LOCKS:
            with suppress(OSError):
                (cargo / lock).open("a").close()
                caches.append(cargo / lock)
    return caches


def _pnpm_store() -> Path:
    return toolchains.in_home(".local/share/pnpm/store")


def _made(folder: Path) -> list[Path]:
    """The folder, unless the user cannot write it themselves."""
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return [folder] if os.access(folder, os.W_OK) else []


@contextmanager
def _settings_in(home: Path) -> Iterator[None]:
    """Lend a scratch home the user's settings. A later `command` may have the same home, and must not find them."""
    home.mkdir(parents=True, exist_ok=True)
    with ExitStack() as lent:
        for usual, file in index_access.settings_files().items():
            (home / usual).parent.mkdir(parents=True, exist_ok=True)
            (home / usual).unlink(missing_ok=True)
            if sys.platform == "win32":  # A link needs a privilege there.
                shutil.copy(file, home / usual)
            else:
                (home / usual).symlink_to(file)
            lent.callback((home / usual).unlink, missing_ok=True)
        (home / ".gitconfig").unlink(missing_ok=True)
        (home / ".gitconfig").write_bytes(os.fsencode(index_access.git_settings()))
        lent.callback((home / ".gitconfig").unlink, missing_ok=True)
        yield
