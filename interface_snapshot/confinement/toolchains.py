"""What lets compilers and version managers work with a scratch home.

They read their installations and downloads in the user's home, and write their caches to a scratch folder.
A cache that one revision could write for another would let a change tamper with its references.
"""

import os
from pathlib import Path

from interface_snapshot.confinement.bounds import Bounds

# Each variable, with the place below the home that it stands for when it is unset.
_INSTALLATIONS = {
    "ASDF_DATA_DIR": ".asdf",
    "CARGO_HOME": ".cargo",
    "COREPACK_HOME": ".cache/node/corepack",
    "GOENV": ".config/go/env",
    "GOPATH": "go",
    "MISE_CONFIG_DIR": ".config/mise",
    "MISE_DATA_DIR": ".local/share/mise",
    "PYENV_ROOT": ".pyenv",
    "RBENV_ROOT": ".rbenv",
    "RUSTUP_HOME": ".rustup",
    "UV_PYTHON_INSTALL_DIR": ".local/share/uv/python",
    "VOLTA_HOME": ".volta",
}
# These also hold credentials, or the user's own sources. Only the parts stay readable.
_PARTS = {
    "CARGO_HOME": ("bin", "config", "config.toml", "git", "registry", ".package-cache", ".global-cache"),
    "GOPATH": ("bin", "pkg"),
}
_CACHES = {
    "CCACHE_DIR": ".cache/ccache",
    "GOCACHE": ".cache/go-build",
    "GRADLE_USER_HOME": ".gradle",
    "PIP_CACHE_DIR": ".cache/pip",
    "UV_CACHE_DIR": ".cache/uv",
    "YARN_CACHE_FOLDER": ".cache/yarn",
    "npm_config_cache": ".npm",
}
_ROOTS = ("DOTNET_ROOT", "GOMODCACHE", "GOROOT", "JAVA_HOME", "PNPM_HOME")
_SETTINGS = ("GOFLAGS", "GOTOOLCHAIN", "PYENV_VERSION", "RUSTUP_AUTO_INSTALL", "RUSTUP_TOOLCHAIN")
_BASE_FOLDERS = {".cache": "XDG_CACHE_HOME", ".config": "XDG_CONFIG_HOME", ".local/share": "XDG_DATA_HOME"}


def toolchain_variables(caches: Path, bounds: Bounds) -> dict[str, str]:
    """Where tools find themselves, and their caches: in `caches`, but for those that the bounds let them write."""
    variables = {name: os.environ[name] for name in (*_ROOTS, *_SETTINGS) if name in os.environ}
    for name in _INSTALLATIONS:
        if name in os.environ or os.path.exists(place_of(name)):
            variables[name] = os.environ.get(name) or str(place_of(name))
    for name, usual in _CACHES.items():
        place = str(place_of(name))
        variables[name] = place if bounds.may_write(place) else str(caches / usual)
    return variables


def installations() -> list[Path]:
    """The toolchains and their downloads, which stay readable in a hidden home."""
    places = [Path(os.environ[name]) for name in _ROOTS if os.environ.get(name)]
    for name in _INSTALLATIONS:
        places += [place_of(name) / part for part in _PARTS.get(name, ("",))]
    return places


def place_of(variable: str) -> Path:
    """Where the user keeps what a tool's variable stands for. Of a list, the first entry is the one that is written."""
    if chosen := os.environ.get(variable):
        return Path(chosen.split(os.pathsep)[0]).absolute()
    return in_home((_INSTALLATIONS | _CACHES)[variable])


def in_home(usual: str) -> Path:
    """A path below the user's home, or where their XDG variables have moved it."""
    for folder, variable in _BASE_FOLDERS.items():
        if usual.startswith(f"{folder}/") and os.environ.get(variable):
            return Path(os.environ[variable], usual.removeprefix(f"{folder}/"))
    return Path(os.path.expanduser("~"), usual)
