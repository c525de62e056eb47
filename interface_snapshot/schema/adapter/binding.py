"""What every projection shares: finding a record's tool, and refusing a catalog that does not follow the record."""

from typing import NamedTuple

from interface_snapshot.errors import LifecycleError
from interface_snapshot.ledger.migrations import Migration
from interface_snapshot.schema.model import Parameter, Tool, ToolKey, differing_fields

Tools = dict[ToolKey, Tool]

AFTER_RELEASE = "and make other changes after the migration is released"
AMEND_RECORD = "Withdraw the record, and add it again with the catalog's own ids and names"


class Projection(NamedTuple):
    """The copy of one reference that migrations are applied to, and the catalogs that they are verified against."""

    reference: str
    tools: Tools
    base: Tools
    candidate: Tools

    def refusal(self, migration: Migration, problem: str, fix: str) -> LifecycleError:
        return LifecycleError(
            f"The Schema does not follow the {migration}, against {self.reference}: {problem}. {fix}."
        )

    def tool_at(self, migration: Migration, tools: Tools, command: str) -> Tool | None:
        """The one tool that runs the command. An MCP tool runs none."""
        path = cli_path(command)
        found = [tool for tool in tools.values() if tool.cli_path == path and tool.product]
        if len(found) > 1:
            ids = " and ".join(tool.id for tool in found)
            raise self.refusal(migration, f"{ids} share the path `{path}`", "Give each tool a path of its own first")
        return found[0] if found else None

    def require_one_candidate(self, migration: Migration, command: str) -> None:
        """Refuse a candidate in which several tools run the command."""
        self.tool_at(migration, self.candidate, command)

    def require_gone(self, migration: Migration, tool: Tool, name: str) -> None:
        if tool.mentions(name):
            place = "publishes" if name in tool.parameters else "has a constraint that names"
            raise self.refusal(migration, f"{tool.id} still {place} `{name}`", "Remove that name from the tool")

    def require_unchanged(self, migration: Migration, old: Parameter, tool: Tool, name: str) -> None:
        """The tool has the old parameter under this name, unchanged."""
        if name not in tool.parameters:
            raise self.refusal(migration, f"{tool.id} does not publish `{name}`", "Add that parameter to the tool")
        if fields := differing_fields(old, tool.parameters[name]):
            problem = f"`{name}` of {tool.id} differs in {', '.join(fields)}"
            raise self.refusal(migration, problem, f"Keep it as {self.reference} has it, {AFTER_RELEASE}")


def cli_path(command: str) -> str:
    return command.partition(" ")[2]
