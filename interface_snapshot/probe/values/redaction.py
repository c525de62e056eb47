"""Keep machine paths, secrets and the program's own version out of a snapshot."""

from __future__ import annotations

import functools
import linecache
import os
import re
import sys
from collections.abc import Iterator, Mapping

from ..runtime import places

VERSION = "<version>"

_SCRATCH = "interface-snapshot-run-"
_SHARED_PREFIXES = ("/", "/usr", "/usr/local")
_LIKE_A_VERSION = re.compile(r"\d\.\d")
_VERSION_MODULES = ("version", "_version", "__version__", "__about__")
_VERSION_ASSIGNMENT = re.compile(r"(?i)\b_*version_*\s*(:\s*[\w\[\]]+\s*)?=\s*$")

_tokens: dict[str, str] = {}
_first_environment = dict(os.environ)


def give_variables(variables: Mapping[str, str]) -> None:
    """Set them as if the program had started with them, so that they do not pass for secrets which it loaded."""
    os.environ.update(variables)
    _first_environment.update(variables)


@functools.cache
def learn_paths(source_roots: tuple[str, ...], checkout: str, import_path: tuple[str, ...]) -> None:
    """Give each path of this machine a token. Where two tokens name one path, the later one wins."""
    first = _first_environment
    parents = (os.path.dirname(root) for root in source_roots)
    known = {folder: "<source>/.." for folder in parents if folder.count(os.sep) > 1}
    for name in ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "PYTHONUSERBASE", "USER"):
        known[first.get(name, "")] = f"<{name.lower()}>"
    known.update({sys.base_prefix: "<prefix>", sys.prefix: "<prefix>", sys.executable: "<python>"})
    known[checkout] = "<project>"
    for root in (*source_roots, *(path for path in import_path if "site-packages" in path)):
        known[root] = "<source>"
    working_directory = os.path.join(os.path.dirname(first["HOME"]), "work")
    known.update({_real_home(): "~", first["HOME"]: "~", first["TMPDIR"]: "<tmp>", working_directory: "<cwd>"})
    known.update({os.path.realpath(path): token for path, token in known.items() if os.path.isabs(path)})
    for path in sorted(known, key=len, reverse=True):
        if path and path not in _SHARED_PREFIXES:
            _tokens[path] = known[path]


def scrub(text: str) -> str:
    """The text with a token for each known path."""
    for path, token in _tokens.items():
        if path in text:
            text = re.sub(rf"(?<![\w.]){re.escape(path)}(?!\w)", token, text).replace(os.sep, "/")
    return text.encode("utf-8", "backslashreplace").decode()


def without_version(text: str) -> str:
    """The text with a token for the program's own version, unless its source spells that very text out."""
    if not _LIKE_A_VERSION.search(text):
        return text
    for version in own_versions():
        if version in text and not _is_literal(text):
            text = re.sub(rf"(?<![\d.]){re.escape(version)}(?!\.?\d)", VERSION, text)
    return text


def names_scratch_folder(text: str) -> bool:
    """Whether the text holds a part of this run's temporary path that no token covers."""
    return _SCRATCH in text


def is_secret(text: str) -> bool:
    """Whether the text holds a value that the program loaded into its environment."""
    loaded = _loaded_values()
    return bool(loaded) and any(value == text or (len(value) > 7 and value in text) for value in loaded)


def _real_home() -> str:
    if sys.platform == "win32":
        return ""
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_dir
    except KeyError:
        return ""


def read_ahead() -> None:
    """Read the files that each fork would otherwise read for itself."""
    _loaded_values.__wrapped__()
    _visible_distributions()


@functools.cache
def _loaded_values() -> list[str]:
    """What the program put into its environment without its source spelling it out: perhaps a file of secrets."""
    changed = [value for name, value in os.environ.items() if _first_environment.get(name) != value and name != "TZ"]
    telling = [value for value in changed if value.lower() not in ("0", "1", "true", "false")]
    return [value for value in telling if not any(value in source for source in _own_sources())]


def _own_sources() -> Iterator[str]:
    files = (file for name, file in places.imported_files().items() if name.partition(".")[0] in places.own_packages)
    return map(_source_in, {*files, *places.files})


@functools.cache
def _source_in(file: str) -> str:
    return "".join(linecache.getlines(file))


@functools.cache
def _is_literal(text: str) -> bool:
    """Whether the source has this string elsewhere than in the line that sets the version. Then they only coincide."""
    pattern = re.compile(rf"""(?m)^(.*?)(["']){re.escape(text)}\2""")
    lines = (line for source in _own_sources() if text in source for line in pattern.finditer(source))
    return any(not _VERSION_ASSIGNMENT.search(line[1]) for line in lines)


@functools.cache
def own_versions() -> list[str]:
    """The longest first, since one may begin another."""
    versions = {*_versions_in_modules(), *_installed_versions()}
    return sorted(filter(_LIKE_A_VERSION.search, versions), key=lambda version: (-len(version), version))


def _versions_in_modules() -> Iterator[str]:
    for name, module in list(sys.modules.items()):
        package, _, inner = name.partition(".")
        if package not in places.own_packages:
            continue
        # Deeper in a package, `VERSION` is as likely to be that of a protocol.
        names = ("__version__", "VERSION", "version") if inner in ("", *_VERSION_MODULES) else ("__version__",)
        for value in map(places.namespace_of(module).get, names):
            if isinstance(value, tuple):
                yield ".".join(map(str, value))
            elif isinstance(value, str):
                yield value


def _installed_versions() -> list[str]:
    """The versions of the distributions that hold the program."""
    return [version for version, packages in _visible_distributions() if not packages.isdisjoint(places.own_packages)]


def _visible_distributions() -> list[tuple[str, set[str]]]:
    """The version and the packages of each, if the program has a way to look them up."""
    if sys.modules.keys().isdisjoint(("importlib.metadata", "importlib_metadata", "pkg_resources")):
        return []
    return _distributions()


@functools.cache
def _distributions() -> list[tuple[str, set[str]]]:
    from importlib import metadata

    found = []
    for distribution in metadata.distributions():
        scripts = (entry.value for entry in distribution.entry_points if entry.group == "console_scripts")
        packages = {re.split(r"[.:]", target)[0] for target in scripts}
        packages.update((distribution.read_text("top_level.txt") or "").split())
        if packages:
            found.append((distribution.version, packages))
    return found
