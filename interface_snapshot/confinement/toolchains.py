"""The variables that let compilers and version managers work with a scratch home.

They read their installations, settings and downloads in the user's home, and write their caches to a scratch folder.
A cache that one revision could write for another would let a change tamper with its references.
"""

import os
from pathlib import Path

from interface_snapshot.confinement.bounds import Bounds

# Each variable, with the place below the home that it stands for when it is unset.
_INSTALLATIONS = {
    "ASDF_DATA_DIR": ".asdf",
    "CARGO_HOME": ".cargo",
    "GOENV": ".config/go/env",
    "GOPATH": "go",
    "MISE_CONFIG_DIR": ".config/mise",
    "MISE_DATA_DIR": ".local/share/mise",
    "NPM_CONFIG_USERCONFIG": ".npmrc",
    "PYENV_ROOT": ".pyenv",
    "RBENV_ROOT": ".rbenv",
    "RUSTUP_HOME": ".rustup",
    "UV_CONFIG_FILE": ".config/uv/uv.toml",
    "UV_PYTHON_INSTALL_DIR": ".local/share/uv/python",
    "VOLTA_HOME": ".volta",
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
_SETTINGS = ("DOTNET_ROOT", "GOFLAGS", "GOMODCACHE", "GOROOT", "GOTOOLCHAIN", "JAVA_HOME", "RUSTUP_TOOLCHAIN")
# They lead out of the scratch folders, or to a build server that runs outside the bounds.
_DROPPED = (
    "CARGO_TARGET_DIR",
    "GOTMPDIR",
    "NPM_CONFIG_CACHE",
    "RUSTC_WRAPPER",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_RUNTIME_DIR",
    "XDG_STATE_HOME",
)


def inherited_variables() -> dict[str, str]:
    """The user's variables, without those that would send a tool's files outside the bounds."""
    return {name: value for name, value in os.environ.items() if name not in _DROPPED}


def toolchain_variables(caches: Path, bounds: Bounds) -> dict[str, str]:
    """Where tools find themselves, and their caches: in `caches`, but for those that the bounds let them write."""
    variables = {name: os.environ[name] for name in _SETTINGS if name in os.environ}
    for name, usual in _INSTALLATIONS.items():
        place = _users_place(name, usual)
        if name in os.environ or os.path.exists(place):
            variables[name] = place
    for name, usual in _CACHES.items():
        place = _users_place(name, usual)
        variables[name] = place if bounds.may_write(place) else str(caches / usual)
    return variables


def _users_place(variable: str, usual: str) -> str:
    return os.environ.get(variable) or os.path.expanduser(f"~/{usual}")
