"""What a project's tests need besides the project, read from wherever projects declare that.

Each place gives named lists: dependency groups, extras, requirements files, the environments of tox and hatch. Those
that are named for tests are taken. A project that has none keeps its tests' needs with its other tools, under `dev`.
"""

import configparser
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.metadata import Distribution
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from interface_snapshot.projects.python.project import Project

_FOR_TESTS = re.compile(r"(?<![a-z])(py|unit)?test(s|ing|env)?(?![a-z])", re.IGNORECASE)
_FOR_DEVELOPERS = re.compile(r"(?<![a-z])(dev|devel|develop|development|default|ci)(?![a-z])", re.IGNORECASE)
_INCLUDE = re.compile(r"(?:-r|--requirement)[ =]*(\S+)")
_OWN_EXTRAS = re.compile(r"(?:-e *)?\.(\[.*\])")


def requirements_of_tests(project: Project, installed: Distribution | None) -> list[str]:
    """Requirements from an index. `installed` is the project itself, whose metadata has the extras of any backend."""
    reader = _Reader(project, installed)
    lists = list(reader.named_lists())
    for wanted in (_FOR_TESTS, _FOR_DEVELOPERS):
        found: list[str] = []
        for name, lines in lists:
            if wanted.search(name):
                found += reader.resolved(lines)
        if found:
            return list(dict.fromkeys(found))
    return []


class _Reader:
    def __init__(self, project: Project, installed: Distribution | None) -> None:
        self._project = project
        self._installed = installed
        self._name = installed.name if installed else project.name or "the-project"
        self._followed: set[str] = set()

    def named_lists(self) -> Iterator[tuple[str, Iterable[str]]]:
        project = self._project
        for name in project.table("dependency-groups"):
            yield name, self._group(name)
        extras = self._installed.metadata.get_all("Provides-Extra") if self._installed else None
        for name in extras or project.extras:
            yield name, [f".[{name}]"]
        for path in sorted(project.tree.files()):
            name = posixpath.relpath(path, project.directory) if path.endswith(".txt") else ""
            if "requirements" in name and name.count("/") <= 1 and not name.startswith(("../", "doc")):
                yield name, [f"-r {name}"]
        yield "tests", self._tox()
        yield "dev", _strings(project.table("tool", "uv").get("dev-dependencies"))
        for name, lines in project.table("tool", "pdm", "dev-dependencies").items():
            yield name, _strings(lines)
        # Poetry has a syntax of its own for versions, and its lock file has the ones that count.
        yield "dev", project.table("tool", "poetry", "dev-dependencies")
        for name in project.table("tool", "poetry", "group"):
            yield name, project.table("tool", "poetry", "group", name, "dependencies")
        for name in project.table("tool", "hatch", "envs"):
            yield name, self._table(project.table("tool", "hatch", "envs", name))

    def resolved(self, lines: Iterable[str], folder: str = "") -> Iterator[str]:
        """The requirements that lines stand for. Options, paths and addresses are left out."""
        for line in lines:
            line = re.split(r"(?:^|\s)#|\s--hash|\\$", line)[0].strip()
            if included := _INCLUDE.match(line):
                yield from self._file(posixpath.join(folder, included[1]))
                continue
            if extras := _OWN_EXTRAS.fullmatch(line):
                line = self._name + extras[1]
            try:
                requirement = Requirement(line)
            except InvalidRequirement:
                continue
            if canonicalize_name(requirement.name) == canonicalize_name(self._name):
                for extra in sorted(requirement.extras):
                    yield from self.resolved(self._extra(extra))
            elif not requirement.url:
                yield str(requirement)

    def _is_new(self, what: str) -> bool:
        """Lists may include each other."""
        is_new = what not in self._followed
        self._followed.add(what)
        return is_new

    def _file(self, name: str) -> Iterator[str]:
        name = posixpath.normpath(name)
        if self._project.has(name) and self._is_new(f"file {name}"):
            yield from self.resolved(self._project.text(name).splitlines(), posixpath.dirname(name))

    def _group(self, name: str) -> Iterator[str]:
        entries = self._project.table("dependency-groups").get(name)
        if not isinstance(entries, list) or not self._is_new(f"group {name}"):
            return
        for entry in entries:
            if isinstance(entry, dict):
                yield from self._group(str(entry.get("include-group")))
            else:
                yield str(entry)

    def _extra(self, name: str) -> Iterator[str]:
        if not self._is_new(f"extra {name}"):
            return
        if self._installed is None:
            yield from _strings(self._project.table("project", "optional-dependencies").get(name))
            return
        for line in self._installed.requires or ():
            with suppress(InvalidRequirement):
                requirement = Requirement(line)
                marker, requirement.marker = requirement.marker, None
                if marker and marker.evaluate({"extra": name}) and not marker.evaluate({"extra": ""}):
                    yield str(requirement)

    def _tox(self) -> Iterator[str]:
        yield from self._table(self._project.table("tool", "tox", "env_run_base"))
        config = configparser.ConfigParser(interpolation=None, strict=False)
        with suppress(configparser.Error):
            config.read_string(self._project.text("tox.ini") or self._project.text("setup.cfg"))
        if config.has_section("testenv"):
            table = {}
            for key, text in config.items("testenv"):
                text = text.replace("{toxinidir}/", "").replace("{tox_root}/", "")
                table[key] = text.splitlines() if key == "deps" else re.split(r"[,\n] *", text)
            yield from self._table(table)

    def _table(self, table: dict[str, Any]) -> Iterator[str]:
        """The needs of one environment of tox or hatch."""
        for key in ("deps", "dependencies", "extra-dependencies"):
            yield from _strings(table.get(key))
        for extra in _strings(table.get("extras") or table.get("features")):
            yield f".[{extra}]"
        for group in _strings(table.get("dependency_groups") or table.get("dependency-groups")):
            yield from self._group(group)


def _strings(value: object) -> list[str]:
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, str)]
