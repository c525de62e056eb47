"""The report as SARIF 2.1.0, for code scanning."""

import hashlib
import re
from urllib.parse import quote

from msgspec.structs import replace

from interface_snapshot import __version__
from interface_snapshot.compare.findings import Finding, Location
from interface_snapshot.documents import encode_json
from interface_snapshot.report.entries import Entry, findings_once
from interface_snapshot.report.escaping import plain
from interface_snapshot.report.github import explanation
from interface_snapshot.report.model import Report
from interface_snapshot.report.rulebook import RULES, place

_LEVELS = {"block": "error", "warn": "warning", "addition": "note"}
_INDEX = {kind: index for index, kind in enumerate(RULES)}


def render(report: Report) -> str:
    rules = [
        {
            "id": rule.kind,
            "shortDescription": {"text": rule.kind.replace("_", " ").capitalize()},
            "fullDescription": {"text": rule.why},
            "help": {"text": f"Example: {rule.example}\n\n{rule.remedy}"},
            "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        }
        for rule in RULES.values()
    ]
    notices = [("error", failure.message) for failure in report.errors] + [("note", note) for note in report.notes]
    run = {
        "tool": {"driver": {"name": "interface-snapshot", "version": __version__, "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": not report.errors,
                "toolExecutionNotifications": [
                    {"level": level, "message": _message([text])} for level, text in notices
                ],
            }
        ],
        "results": [
            _result(report, entry) for entry in findings_once(report) if entry.level in ("blocking", "warnings")
        ],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return encode_json({"$schema": schema, "version": "2.1.0", "runs": [run]}).decode()


def located_in(report: Report, file: str) -> Report:
    """The report with this file on every finding that has none, since code scanning refuses such a result."""

    def located(finding: Finding) -> Finding:
        return replace(finding, location=finding.location or Location(file, 1))

    return report.with_comparisons([comparison.map(located) for comparison in report.comparisons])


def _result(report: Report, entry: Entry) -> dict[str, object]:
    finding = entry.finding
    location: dict[str, object] = {"logicalLocations": [{"fullyQualifiedName": place(finding)}]}
    if finding.location:
        file, line = finding.location.file, finding.location.line
        location["physicalLocation"] = {"artifactLocation": {"uri": quote(file)}, "region": {"startLine": line}}
    return {
        "ruleId": finding.kind,
        "ruleIndex": _INDEX[finding.kind],
        "level": "error" if entry.level == "blocking" else "warning",
        "message": _message([*explanation(report, entry)]),
        "locations": [location],
        "partialFingerprints": {"finding/v1": hashlib.sha256(encode_json(finding.identity)).hexdigest()},
    }


def _message(lines: list[str]) -> dict[str, str]:
    """In SARIF's plain text, square brackets make links and braces make placeholders."""
    text = re.sub(r"([\\\[\]])", r"\\\1", "\n".join(map(plain, lines)))
    return {"text": text.replace("{", "{{").replace("}", "}}")}
