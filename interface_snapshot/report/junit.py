"""The report as JUnit XML, which most CI services show as a list of tests. Each cause that blocks is one failure."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from interface_snapshot.report.entries import Entry, entries, summary
from interface_snapshot.report.escaping import plain, plain_lines
from interface_snapshot.report.github import closing_lines, explanation
from interface_snapshot.report.model import Report

_NAME = "interface-snapshot"


def render(report: Report) -> str:
    listed = entries(report)
    suites = Element("testsuites", name=_NAME)
    suite = SubElement(suites, "testsuite", name=_NAME)
    for failure in report.errors:
        case = SubElement(suite, "testcase", classname=_NAME, name="verdict")
        error = SubElement(case, "error", type=failure.code, message=plain(failure.message.partition("\n")[0]))
        error.text = plain_lines(failure.message)
    for entry in listed:
        if entry.level != "additions":
            suite.append(_case(report, entry))
    if report.compatible:  # Some services fail a report that has no tests.
        case = SubElement(suite, "testcase", classname=_NAME, name="verdict")
        SubElement(case, "system-out").text = plain(summary(report, listed))
    counts = {"tests": "testcase", "failures": "testcase/failure", "errors": "testcase/error"}
    for attribute, path in counts.items():
        for element in (suites, suite):
            element.set(attribute, str(len(suite.findall(path))))
    SubElement(suite, "system-out").text = "\n".join(closing_lines(report, listed))
    indent(suites)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suites, encoding="unicode")}\n'


def _case(report: Report, entry: Entry) -> Element:
    finding = entry.finding
    case = Element("testcase", classname=f"{_NAME}.{entry.surface}", name=plain(entry.title))
    if finding.location:
        case.set("file", plain(finding.location.file))
        case.set("line", str(finding.location.line))
    if entry.level == "blocking":
        body = SubElement(case, "failure", type=finding.kind, message=plain(entry.title))
    else:
        body = SubElement(case, "system-out")
    body.text = "\n".join(map(plain, explanation(report, entry)))
    return case
