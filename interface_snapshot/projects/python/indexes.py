"""The package indexes that pip is configured with. uv does not read pip's configuration, so it is told here."""

import configparser
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from interface_snapshot.projects.python import uv

_SETTINGS = ("index-url", "extra-index-url", "find-links", "no-index", "trusted-host", "cert", "client-cert")
_DEFAULT_INDEX_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX_URL")
_INDEX_VARIABLES = (*_DEFAULT_INDEX_VARIABLES, "UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS")
_INDEX_KEYS = {"index", "index-url", "extra-index-url", "find-links", "no-index"}
_CONNECTION = {"trusted-host": "UV_INSECURE_HOST", "cert": "SSL_CERT_FILE", "client-cert": "SSL_CLIENT_CERT"}


def pip_settings() -> dict[str, str]:
    """What `pip install` would use to find packages: variables first, then `[install]`, then `[global]`."""
    config = configparser.RawConfigParser(strict=False)
    for file in _pip_files():
        with suppress(configparser.Error, UnicodeError):  # pip itself refuses to run with such a file.
            config.read(file, "utf-8-sig")
    stated = []
    for section in filter(config.has_section, ("global", "install")):
        stated += config.items(section)
    stated += [(name.removeprefix("PIP_"), value) for name, value in os.environ.items() if name.startswith("PIP_")]
    settings = {name.lower().replace("_", "-").removeprefix("--"): value for name, value in stated if value}
    return {name: settings[name] for name in _SETTINGS if name in settings}


def variables_from_pip(folder: Path, env: Mapping[str, str]) -> dict[str, str]:
    """The variables that make uv follow pip's settings in a folder. Whatever uv is told itself wins."""
    pip, told = pip_settings(), {**os.environ, **env}
    if not pip:
        return {}
    tables = uv.settings_for(folder)
    tables += [table["pip"] for table in tables if isinstance(table.get("pip"), dict)]
    variables = {variable: pip[name] for name, variable in _CONNECTION.items() if name in pip}
    has_default = any(map(told.get, _DEFAULT_INDEX_VARIABLES)) or any(map(_sets_default_index, tables))
    has_index = any(map(told.get, _INDEX_VARIABLES)) or any(_INDEX_KEYS & table.keys() for table in tables)
    no_index = pip.get("no-index", "").lower() in ("1", "true", "yes", "on", "y", "t")
    if not has_default and no_index:
        variables["UV_DEFAULT_INDEX"] = (folder / ".no-index").as_uri()  # A folder that is not there lists nothing.
    elif not has_default and "index-url" in pip:
        variables["UV_DEFAULT_INDEX"] = _location(pip["index-url"])
    if not has_index:
        links = [_location(link) for link in pip.get("find-links", "").split()]
        variables["UV_FIND_LINKS"] = ",".join(link for link in links if "://" in link or os.path.exists(link))
        if "extra-index-url" in pip and not no_index:
            variables["UV_INDEX"] = " ".join(map(_location, pip["extra-index-url"].split()))
            variables["UV_INDEX_STRATEGY"] = "unsafe-best-match"  # pip takes the best version from any index.
    return {name: value for name, value in variables.items() if value and name not in told}


def without_new_indexes(variables: Mapping[str, str], locked: Sequence[str]) -> dict[str, str]:
    """These variables, less those that would make `uv sync` resolve again a lock file that names these indexes."""
    dropped = ["UV_INDEX", "UV_INDEX_STRATEGY", "UV_FIND_LINKS"]
    default = variables.get("UV_DEFAULT_INDEX", "").rstrip("/")
    if locked and default not in (url.rstrip("/") for url in locked):  # A mirror may only stand in for PyPI.
        dropped.append("UV_DEFAULT_INDEX")
    return {name: value for name, value in variables.items() if name not in dropped}


def _sets_default_index(table: dict[str, Any]) -> bool:
    indexes = [index for index in table.get("index", ()) if isinstance(index, dict)]
    return "index-url" in table or "no-index" in table or any(index.get("default") for index in indexes)


def _location(place: str) -> str:
    """A URL as it is, or a path made absolute, because uv runs in another folder."""
    return place if "://" in place else os.path.abspath(os.path.expanduser(place))


def _pip_files() -> list[Path]:
    """pip's configuration files. A later one overrides an earlier one."""
    chosen = os.environ.get("PIP_CONFIG_FILE", "")
    if chosen == os.devnull:
        return []
    home = Path(os.path.expanduser("~"))
    name = "pip.conf"
    if sys.platform == "win32":
        name = "pip.ini"
        system = [Path(os.environ.get("PROGRAMDATA", "C:/ProgramData"), "pip")]
        user = [home / "pip", Path(os.environ.get("APPDATA", home), "pip")]
    elif sys.platform == "darwin":
        system = [Path("/Library/Application Support/pip")]
        user = [home / ".pip", home / ".config/pip", home / "Library/Application Support/pip"]
    else:
        system = [Path(folder, "pip") for folder in (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")]
        system.append(Path("/etc"))
        user = [home / ".pip", Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "pip")]
    site = Path(os.environ.get("VIRTUAL_ENV") or sys.prefix)
    if os.path.isfile(chosen):  # It takes the place of the user's files.
        return [*(folder / name for folder in (*system, site)), Path(chosen)]
    return [folder / name for folder in (*system, *user, site)]
