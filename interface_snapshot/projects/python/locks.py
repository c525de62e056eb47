"""The versions and indexes in a lock file of uv, Poetry or PDM, or in a pylock.toml."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from packaging.utils import canonicalize_name

from interface_snapshot.projects.python import poetry
from interface_snapshot.projects.python.project import Project

Package = dict[str, Any]

_PYPI = "https://pypi.org/simple"
_DIRECT_SOURCES = ("directory", "vcs", "archive", "path", "git", "url")


def constraints(project: Project, *, with_hashes: bool) -> list[str]:
    """A line for each locked package that comes from an index."""
    variants: dict[str, dict[str, Package]] = defaultdict(dict)
    for package in _from_indexes(project):
        variants[package["name"]].setdefault(package["version"], package)
    lines = []
    for name, by_version in variants.items():
        for version, package in by_version.items():
            line = f"{name}=={version}"
            if len(by_version) > 1:
                if not _marker(package):
                    continue  # Nothing says when it applies, so the resolver chooses.
                line += f" ; {_marker(package)}"
            if with_hashes:
                line += "".join(f" --hash={found}" for found in _hashes(package))
            lines.append(line)
    return lines


def versions(project: Project) -> dict[str, set[str]]:
    """The locked versions of each package that comes from an index."""
    found = defaultdict(set)
    for package in _from_indexes(project):
        found[str(canonicalize_name(package["name"]))].add(package["version"])
    return found


def overrides(project: Project) -> list[str]:
    """A requirement for each package that is locked to a git commit. It replaces one that names a branch or a tag."""
    lines = {}
    for package in _packages(project):
        if location := _git_location(package):
            name = canonicalize_name(package["name"])
            extras = ",".join(sorted(_extras_asked_of(name, project)))
            lines[name] = f"{name}[{extras}] @ {location}"
    return list(lines.values())


def _git_location(package: Package) -> str:
    source = package.get("source", {})
    if source.get("type") == "git":  # Poetry
        table, url, commit = source, source.get("url"), source.get("resolved_reference")
    elif package.get("vcs", {}).get("type") == "git":  # pylock.toml
        table = package["vcs"]
        url, commit = table.get("url"), table.get("commit-id")
    else:  # PDM
        table, url, commit = package, package.get("git"), package.get("revision")
    if not url or not commit:
        return ""
    if "://" not in url:  # git@host:owner/name
        url = "ssh://" + url.replace(":", "/", 1)
    location = f"git+{url.removeprefix('git+')}@{commit}"
    if "subdirectory" in table:
        location += f"#subdirectory={table['subdirectory']}"
    return location


def _extras_asked_of(name: str, project: Project) -> set[str]:
    """The extras with which the project or a locked package requires this one. An override would drop them."""
    stated = project.table("project")
    requirements = [*stated.get("dependencies", ()), *project.extras.values()]
    tables = [project.table("tool", "poetry", "dependencies")]
    for package in _packages(project):
        dependencies = package.get("dependencies", ())
        if isinstance(dependencies, dict):
            tables.append(dependencies)
        else:
            requirements += dependencies
    extras = set()
    for required, listed in re.findall(r"([\w.-]+)\s*\[([\w.,\s-]+)\]", " ".join(map(str, requirements))):
        if canonicalize_name(required) == name:
            extras.update(listed.replace(",", " ").split())
    for table in tables:
        for required, declared in table.items():
            if canonicalize_name(required) == name and isinstance(declared, dict):
                extras.update(declared.get("extras", ()))
    return extras


def named_indexes(project: Project) -> list[str]:
    """The indexes besides PyPI that the lock file names, or Poetry's and PDM's settings, for any package."""
    urls = [_index_of(package) for package in _from_indexes(project)]
    for tool in ("poetry", "pdm"):
        urls += [source.get("url", "") for source in project.table("tool", tool).get("source", ())]
    left_out = {url.rstrip("/") for url in (_PYPI, *poetry.explicit_indexes(project).values())}
    return [url for url in dict.fromkeys(urls) if "://" in url and url.rstrip("/") not in left_out]


def _packages(project: Project) -> list[Package]:
    return [*project.lock.get("package", ()), *project.lock.get("packages", ())]


def _from_indexes(project: Project) -> Iterator[Package]:
    for package in _packages(project):
        is_direct = any(key in package for key in _DIRECT_SOURCES) or ("source" in package and not _index_of(package))
        if "version" in package and not is_direct:
            yield package


def _index_of(package: Package) -> str:
    source = package.get("source", {})
    if source.get("type") == "legacy":  # Poetry's word for any index but PyPI.
        return str(source.get("url", ""))
    return str(source.get("registry") or package.get("index", ""))


def _marker(package: Package) -> str:
    """The environments that this version of a package is for, or ""."""
    if alternatives := package.get("resolution-markers"):
        marker = " or ".join(f"({alternative})" for alternative in alternatives)
    else:
        marker = package.get("marker") or package.get("markers", "")
    if isinstance(marker, dict):  # Poetry has one for each group.
        marker = marker.get("main", "")
    return "" if "extra" in marker or "dependency_groups" in marker else marker


def _hashes(package: Package) -> Iterator[str]:
    for file in (*package.get("files", ()), *package.get("wheels", ()), package.get("sdist", {})):
        if "hash" in file:
            yield file["hash"]
        elif "sha256" in file.get("hashes", ()):
            yield f"sha256:{file['hashes']['sha256']}"
