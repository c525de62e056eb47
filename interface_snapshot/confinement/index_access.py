"""The user's settings and credentials that a package manager needs to reach its indexes, and no others."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from interface_snapshot.confinement import toolchains

_VARIABLES = re.compile(
    r"""(?ix)
      (UV|PIP|POETRY|PDM|HATCH|SETUPTOOLS|MATURIN|PYO3|NPM|YARN|PNPM|COREPACK|BUN|CARGO|RUSTUP|CGO|CMAKE|OPENSSL)_.*
    | NETRC | NODE_AUTH_TOKEN | NODE_OPTIONS | RUSTFLAGS | RUSTC | SSH_AUTH_SOCK | GIT_SSH | GIT_SSH_COMMAND
    | GO(AUTH|EXPERIMENT|INSECURE|NOPROXY|NOSUMDB|PRIVATE|PROXY|SUMDB|VCS)
    | (HTTPS?|ALL|NO)_PROXY | SSL_.* | GIT_SSL_.* | .*_CA_BUNDLE | NODE_EXTRA_CA_CERTS | NIX_.*
    | CC | CXX | AR | (C|CPP|CXX|LD|ARCH)FLAGS | CPATH | LIBRARY_PATH | PKG_CONFIG_.* | SDKROOT | DEVELOPER_DIR
    | MACOSX_DEPLOYMENT_TARGET | SOURCE_DATE_EPOCH | CI | LANG | LC_.* | XDG_CONFIG_DIRS
    | PATH | (DY)?LD_LIBRARY_PATH | SYSTEM(ROOT|DRIVE) | COMSPEC | PATHEXT | WINDIR | PROGRAM(DATA|FILES.*)
    | PROCESSOR_ARCHITECTURE | INCLUDE | LIB | LIBPATH
    """
)
# They serve to publish, lead out of the bounds, or would have something else installed.
_WITHHELD = re.compile(
    r"""(?ix)
      (UV_PUBLISH|POETRY_PYPI_TOKEN|PDM_PUBLISH|HATCH_INDEX|MATURIN_(PYPI|PASSWORD)).* | CARGO_REGISTRY_TOKEN
    | CARGO_(BUILD_)?TARGET(_DIR)? | CARGO_BUILD_RUSTC_WRAPPER | NPM_(CONFIG_(CACHE|(LOCAL_)?PREFIX)|PACKAGE_.*)
    | UV_(ENV_FILE|ISOLATED|NO_INSTALL_.*|NO_SYNC|PROJECT.*|PYTHON|SYSTEM_PYTHON|WORKING_DIR.*)
    """
)
_FILES = (
    ".config/pip/pip.conf",
    ".config/pnpm/rc",
    ".config/pypoetry/auth.toml",
    ".config/pypoetry/config.toml",
    ".config/python_keyring/keyringrc.cfg",
    ".config/uv/uv.toml",
    ".local/share/uv/credentials/credentials.toml",
    ".config/git/credentials",
    ".git-credentials",
    ".bunfig.toml",
    ".m2/settings.xml",
    ".netrc",
    ".npmrc",
    ".pip/pip.conf",
    ".tool-versions",
    ".yarnrc",
    ".yarnrc.yml",
    "AppData/Roaming/pip/pip.ini",
    "AppData/Roaming/uv/uv.toml",
    "Library/Application Support/pip/pip.conf",
)
_FILE_VARIABLES = ("UV_CONFIG_FILE", "PIP_CONFIG_FILE", "NPM_CONFIG_USERCONFIG", "npm_config_userconfig")
# ssh finds these by the account's home. The keys stay hidden: it signs through the agent.
_SSH_FILES = (".ssh/config", ".ssh/known_hosts")
_GIT_SETTINGS = r"^(credential|http|protocol|safe|url)\.|^core\.sshcommand$"
_NPM_PREFIX = re.compile(r"(?m)^\s*prefix\s*=.*")  # Often `~/.local`, which no index needs.
_NAMED_VARIABLE = re.compile(r"\$\{(?:env\.)?(\w+)")
_NAMED_PATH = re.compile(r"""(?:file://|(?<![\w/.:~-]))(~?/[^\s"',;:@#\]]+)""")


def settings_files() -> dict[str, Path]:
    """The user's files of settings, by their usual places below a home."""
    return {usual: file for usual in _FILES if os.path.isfile(file := toolchains.in_home(usual))}


def index_variables() -> dict[str, str]:
    """The variables of package managers and compilers, and those that the user's settings refer to."""
    named = set(_NAMED_VARIABLE.findall(_text_of_settings()))
    variables = {}
    for name, value in os.environ.items():
        if name in named or (_VARIABLES.fullmatch(name) and not _WITHHELD.fullmatch(name)):
            variables[name] = value
    return variables


def index_paths(variables: Mapping[str, str]) -> list[Path]:
    """The settings, and what they and these variables point to: certificates, folders of wheels, local indexes."""
    cargo = toolchains.place_of("CARGO_HOME")
    paths = [*settings_files().values(), cargo / "credentials", cargo / "credentials.toml"]
    paths += map(toolchains.in_home, _SSH_FILES)
    values = [value for name, value in variables.items() if name != "PATH"]
    paths += paths_named_in([*values, _text_of_settings()])
    # A folder in git's settings is one of the user's repositories.
    paths += filter(os.path.isfile, paths_named_in([git_settings()]))
    return list(filter(os.path.exists, paths))


def paths_named_in(texts: Iterable[str]) -> Iterator[Path]:
    """The absolute paths and file URLs in some texts."""
    for text in texts:
        if os.path.isabs(text):  # As a whole, it may have spaces.
            yield Path(text)
        for path in _NAMED_PATH.findall(text):
            yield Path(os.path.expanduser(unquote(path)))


def git_settings() -> str:
    """The part of the user's git configuration that says how to reach a remote, as a file's text."""
    return _git_settings(tuple(os.environ.items()))


@lru_cache(1)
def _git_settings(variables: tuple[tuple[str, str], ...]) -> str:
    env = dict(variables) | {"GIT_CONFIG_NOSYSTEM": "1", "GIT_DIR": os.devnull}
    try:
        listed = subprocess.run(["git", "config", "-z", "--get-regexp", _GIT_SETTINGS], env=env, capture_output=True)
    except FileNotFoundError:
        return ""
    text = ""
    for record in filter(None, os.fsdecode(listed.stdout).split("\0")):
        key, has_value, value = record.partition("\n")
        section, _, rest = key.partition(".")
        subsection, _, name = rest.rpartition(".")
        text += f"[{section} {_quoted(subsection)}]\n" if subsection else f"[{section}]\n"
        text += f"{name} = {_quoted(value)}\n" if has_value else f"{name}\n"
    return text


def _quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'


def _text_of_settings() -> str:
    cargo = toolchains.place_of("CARGO_HOME")
    files = [*settings_files().values(), cargo / "config", cargo / "config.toml", toolchains.place_of("GOENV")]
    files += [Path(os.environ[name]) for name in _FILE_VARIABLES if name in os.environ]
    texts = []
    for file in filter(os.path.isfile, files):
        with suppress(OSError):
            texts.append(file.read_text("utf-8", "replace"))
    return _NPM_PREFIX.sub("", "\n" + "\n".join(texts))
