"""The report for programs."""

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding
from interface_snapshot.documents import encode_json
from interface_snapshot.report.model import Report
from interface_snapshot.report.rulebook import headline


def render(report: Report) -> str:
    worded = [comparison.map(_with_message) for comparison in report.comparisons]
    return encode_json(report.with_comparisons(worded)).decode()


def _with_message(finding: Finding) -> Finding:
    return replace(finding, message=headline(finding))
