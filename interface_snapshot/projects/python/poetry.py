"""Poetry's dependencies as standard requirements. poetry-core reads them; it is slow to import, so that is put off."""

import itertools
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from packaging.utils import canonicalize_name

from interface_snapshot.errors import CaptureError
from interface_snapshot.projects.python.project import Project

if TYPE_CHECKING:
    from poetry.core.constraints.version import VersionConstraint
    from poetry.core.packages.dependency import Dependency


def specifiers(constraint: str) -> list[str]:
    """A standard specifier for each alternative of a constraint such as `^3.9 || ~2.7`, the lowest first."""
    from poetry.core.constraints.version import parse_constraint

    try:
        return [_specifier(alternative) for alternative in _alternatives(parse_constraint(constraint))]
    except ValueError as error:
        raise CaptureError(f"its pyproject.toml has a constraint that Poetry refuses: {error}") from None


def requirement_sets(
    project: Project, folder: Path, extras: tuple[str, ...], locked: Mapping[str, set[str]]
) -> Iterator[list[str]]:
    """The requirements in `[tool.poetry.dependencies]`, once for each way to choose among `||` alternatives.

    A standard requirement has no alternatives. The newest come first; `locked` versions rule out the others.
    """
    from poetry.core.constraints.version import Version

    choices = []
    for dependency in _dependencies(project, folder, extras):
        alternatives = _alternatives(dependency.constraint)[::-1]
        versions = [Version.parse(version) for version in locked.get(dependency.name, ())]
        alternatives = [each for each in alternatives if any(map(each.allows, versions))] or alternatives
        choices.append([dependency.with_constraint(each).to_pep_508(with_extras=False) for each in alternatives])
    return map(list, itertools.product(*choices))


def explicit_indexes(project: Project) -> dict[str, str]:
    """The URL of each source that only serves the packages which name it."""
    sources = project.table("tool", "poetry").get("source", ())
    return {
        source["name"]: source["url"] for source in sources if source.get("priority") == "explicit" and "url" in source
    }


def explicit_sources_for_uv(project: Project, folder: Path, extras: tuple[str, ...]) -> str:
    """A pyproject.toml that ties each such package to its source, as uv spells that. "" if there is none."""
    indexes = explicit_indexes(project)
    if not indexes:
        return ""
    import tomlkit

    numbered = {name.lower(): f"source-{number}" for number, name in enumerate(indexes)}  # uv takes fewer names.
    requirements, sources = [], {}
    for dependency in _dependencies(project, folder, extras):
        if index := numbered.get((dependency.source_name or "").lower()):
            requirements.append(dependency.with_constraint("*").to_pep_508(with_extras=False))
            sources[dependency.name] = {"index": index}
    listed = [{"name": numbered[name.lower()], "url": url, "explicit": True} for name, url in indexes.items()]
    table = {"name": "explicit-sources", "version": "0", "dependencies": requirements}
    return tomlkit.dumps({"project": table, "tool": {"uv": {"sources": sources, "index": listed}}})


def _dependencies(project: Project, folder: Path, extras: tuple[str, ...]) -> Iterator["Dependency"]:
    """Of the optional ones, only those that these extras name."""
    from poetry.core.factory import Factory

    chosen: set[str] = set()
    for extra in extras:
        chosen.update(map(canonicalize_name, project.table("tool", "poetry", "extras").get(extra, ())))
    for name, declared in project.table("tool", "poetry", "dependencies").items():
        if name == "python":
            continue
        for variant in declared if isinstance(declared, list) else [declared]:
            if isinstance(variant, dict) and not {"version", "git", "path", "file", "url"} & variant.keys():
                variant = {"version": "*", **variant}  # It only adds to an entry of [project].
            try:
                dependency = Factory.create_dependency(name, variant, root_dir=folder)
            except (ValueError, LookupError, TypeError) as error:
                raise CaptureError(f"Poetry refuses its dependency {name}: {error}") from None
            if dependency.name in chosen or not dependency.is_optional():
                yield dependency


def _alternatives(constraint: "VersionConstraint") -> list["VersionConstraint"]:
    from poetry.core.constraints.version import VersionUnion

    if isinstance(constraint, VersionUnion):
        return list(constraint.ranges)
    return [constraint]


def _specifier(constraint: "VersionConstraint") -> str:
    text = str(constraint)
    if text[0].isdigit():
        return f"=={text}"
    return text.removeprefix("*")
