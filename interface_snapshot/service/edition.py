"""One revision of one provider, in memory. Each index is built when it is first needed."""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import msgspec

from interface_snapshot.compare.declaration import Severity
from interface_snapshot.compare.findings import Finding
from interface_snapshot.ledger.reading import Ledger
from interface_snapshot.ledger.tool_ids import derived_ids
from interface_snapshot.report.rulebook import severity
from interface_snapshot.schema.model import Catalog, Tool
from interface_snapshot.service.errors import Json, shorten
from interface_snapshot.service.graph import Graph
from interface_snapshot.service.library import Library
from interface_snapshot.service.ranking import Index
from interface_snapshot.surface.model import Command, Flag
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.lines.replacements import Replacements

_BORROWED_SUMMARY = 200


class Contents(NamedTuple):
    surface: Surface
    catalog: Catalog | None = None
    ledger: Ledger = Ledger()
    severities: Mapping[str, Severity] = {}


class Edition:
    def __init__(
        self, name: str, contents: Contents, library: Library | None = None, documents: tuple[str, ...] = ()
    ) -> None:
        self.name = name
        self.contents = contents
        self.surface = contents.surface
        self.ledger = contents.ledger.of(self.surface.root.path)
        self.library = library
        self.documents = documents
        self._catalog_tools = contents.catalog.tools if contents.catalog else ()
        self.revision = self._hash()
        self.changes: list[tuple[str, Json]] | None = None  # Kept by list_changes, each with its path.
        self.inherited_flags: dict[int, list[Json]] = {}  # Kept by get_commands, by the identity of each list.

    def _hash(self) -> str:
        """A hash of what was read, so that laying a file out differently changes nothing."""
        encoder = msgspec.json.Encoder(enc_hook=attrgetter("root"), order="deterministic")
        snapshot = self.surface.snapshot
        head = (snapshot.unknown, snapshot.rules, self.ledger, self.documents)
        digest = hashlib.sha256()
        for part in (head, *snapshot.commands, *self._catalog_tools):
            digest.update(encoder.encode(part))
        return digest.hexdigest()

    def id(self, name: str) -> str:
        return f"{self.name}::{name}"

    def label(self, replacement: Command | Flag | None) -> str:
        """A command's id or a flag's spelling: the two forms of `replacedBy`."""
        if isinstance(replacement, Command):
            return self.id(replacement.path)
        return replacement.spelling if replacement else ""

    def blocks(self, finding: Finding) -> bool:
        return severity(finding.kind, self.contents.severities) == "block"

    @cached_property
    def rows(self) -> dict[str, Json]:
        return {
            path: {
                "id": self.id(path),
                "summary": self._summary(each),
                "runnable": each.runnable,
                "hidden": each.hidden,
            }
            for path, each in self.surface.commands.items()
        }

    @cached_property
    def all_rows(self) -> list[Json]:
        return list(self.rows.values())

    @cached_property
    def visible_rows(self) -> list[Json]:
        return [row for row in self.all_rows if not row["hidden"]]

    def _summary(self, command: Command) -> str:
        """The command's own, or else the first line of its tool's description."""
        tool = self.tools.get(command.path)
        if command.summary or not tool:
            return command.summary
        return shorten(tool.description.partition("\n")[0], _BORROWED_SUMMARY)

    @cached_property
    def tools(self) -> dict[str, Tool]:
        """The catalog's tools by command. An MCP list names no commands, so its tools are matched by derived id."""
        if not self._catalog_tools:
            return {}
        by_id = {derived_ids(path)[1]: path for path in self.surface.commands}
        found = {}
        for tool in self._catalog_tools:
            path = f"{self.surface.root.path} {tool.cli_path}".strip() if tool.product else by_id.get(tool.id, "")
            if command := self.surface.resolve(path):
                found[command.path] = tool
        return found

    @cached_property
    def _documents_by_file(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.documents:
            found.setdefault(name.rpartition("/")[2], []).append(name)
        return found

    def documents_of(self, path: str) -> list[str]:
        return self._documents_by_file.get(f"{path.replace(' ', '_')}.md", [])

    @cached_property
    def replacements(self) -> Replacements:
        return Replacements(self.surface, self.ledger)

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.surface, self.replacements)

    @cached_property
    def index(self) -> Index:
        return Index(self.surface, self.replacements, {path: row["summary"] for path, row in self.rows.items()})

    def replacement(self, path: str, flag: str = "", previous: "Edition | None" = None) -> Command | Flag | None:
        """What to use instead. For something that is gone, the previous revision may still know."""
        command = self.surface.resolve(path)
        if command:
            path = command.path
        old = previous.surface.resolve(path) if previous else None
        if flag:
            return self._flag_replacement(path, flag, command, old)
        found = self.replacements.command(path)
        if found or command or not old:
            return found
        return self.replacements.destination(old.path)  # Only an alias was lost.

    def _flag_replacement(
        self, path: str, name: str, command: Command | None, old: Command | None
    ) -> Command | Flag | None:
        if found := self.replacements.flag(path, name):
            return found
        if command and command.flag(name):
            return None
        if old and (old_flag := old.flag(name)) and old_flag.alias_of:
            return self.replacements.carried(path, old_flag.alias_of)
        return self.replacements.adopted(command, name) if command else None
