"""The versions and indexes in a lock file of uv, Poetry or PDM, or in a pylock.toml."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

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


def named_indexes(project: Project) -> list[str]:
    """The indexes besides PyPI that the lock file names, or Poetry's and PDM's settings."""
    urls = [_index_of(package) for package in _from_indexes(project)]
    for tool in ("poetry", "pdm"):
        urls += [source.get("url", "") for source in project.table("tool", tool).get("source", ())]
    return [url for url in dict.fromkeys(urls) if "://" in url and url.rstrip("/") != _PYPI]


def _from_indexes(project: Project) -> Iterator[Package]:
    for package in (*project.lock.get("package", ()), *project.lock.get("packages", ())):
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
