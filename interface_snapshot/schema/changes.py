"""What a rule reports about one tool, before it is placed as a finding."""

from typing import Any, NamedTuple

from interface_snapshot.compare.declaration import Rule
from interface_snapshot.compare.findings import Finding
from interface_snapshot.schema.model import Tool
from interface_snapshot.schema.values import abridged


class Change(NamedTuple):
    rule: Rule
    flag: str = ""
    before: str = ""
    after: str = ""
    example: Any = None
    detail: str = ""

    def placed(self, tool: Tool, root: str) -> Finding:
        path = f"{root} {tool.cli_path}".strip()
        before, after = abridged(self.before), abridged(self.after)
        return Finding(
            self.rule.kind, path, self.flag, tool.id, before, after, example=self.example, detail=self.detail
        )


def in_order(findings: list[Finding]) -> list[Finding]:
    """Sorted by tool, with each identity once."""
    unique = {finding.identity: finding for finding in reversed(findings)}
    return sorted(unique.values(), key=lambda finding: (finding.tool, finding.flag, finding.identity))
