"""The report for programs."""

from msgspec.structs import replace

from interface_snapshot.documents import encode_json
from interface_snapshot.report.model import Report
from interface_snapshot.report.rulebook import headline


def render(report: Report) -> str:
    comparisons = [
        replace(c, **{level: [replace(f, message=headline(f)) for f in findings] for level, findings in c.levels()})
        for c in report.comparisons
    ]
    return encode_json(replace(report, comparisons=comparisons)).decode()
