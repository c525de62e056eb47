"""Turn what a Schema rule found into findings."""

from hashlib import sha256

from interface_snapshot.compare.declaration import Rule
from interface_snapshot.compare.findings import Finding
from interface_snapshot.schema.declaration import Hit
from interface_snapshot.schema.model import Tool

LONGEST_TEXT = 200


def tool_finding(rule: Rule, hit: Hit, tool: Tool, root: str) -> Finding:
    path = f"{root} {tool.cli_path}".strip()
    before, after = _abridged(hit.before), _abridged(hit.after)
    return Finding(rule.kind, path, hit.flag, tool.id, before, after, example=hit.example, detail=hit.detail)


def in_order(findings: list[Finding]) -> list[Finding]:
    """Sorted by tool, with each identity once."""
    unique = {finding.identity: finding for finding in reversed(findings)}
    return sorted(unique.values(), key=lambda finding: (finding.tool, finding.flag, finding.identity))


def _abridged(text: str) -> str:
    """Short enough for a ledger, and still different for every text."""
    if len(text) <= LONGEST_TEXT:
        return text
    return f"{text[: LONGEST_TEXT // 2]}... (sha256 {sha256(text.encode()).hexdigest()[:32]})"
