"""The findings of one example: how a candidate's run departs from what a reference's two runs promise."""

from collections.abc import Sequence
from typing import NamedTuple

from interface_snapshot.compare.findings import Finding, Witness
from interface_snapshot.compare.outcomes.changes import Outcomes, Strictness
from interface_snapshot.compare.outcomes.output import output_changes
from interface_snapshot.compare.outcomes.text import ProgramVersion, last_words
from interface_snapshot.lines.model import Line, Outcome
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.examples.spellings import parser_refuses
from interface_snapshot.usage.rules import OUTPUT_CHANGED, STATUS_CHANGED, TEXT_CHANGED

_UPDATE_IT = "Update it in the policy, unless that is what it is for."


class Step(NamedTuple):
    """One line of an example."""

    text: str  # As the policy has it.
    old: Line  # As each revision ran it.
    new: Line
    outcomes: Outcomes


class Terms(NamedTuple):
    """What an example is judged by."""

    name: str
    strictness: Strictness
    version: ProgramVersion
    old: Surface
    new: Surface
    broken_paths: frozenset[str]  # The commands on which the parser has a blocking finding.


class Result(NamedTuple):
    findings: list[Finding]
    remark: str = ""  # Why the example promises less than it seems to.


def compare_example(steps: Sequence[Step], terms: Terms) -> Result:
    """What follows a line whose status differs is not compared, since it may merely follow from that."""
    findings: list[Finding] = []
    remark = ""
    for step in steps:
        first, second, candidate = step.outcomes
        if first.code is None:
            return Result(findings, f"`{step.text}` ends with {first.status}, so it promises nothing. {first.advice}")
        if first.status != second.status:
            return Result(
                findings, f"`{step.text}` ends with {first.status} or {second.status}, so it promises nothing."
            )
        if first.code and parser_refuses(terms.old, step.old) and not parser_refuses(terms.new, step.new):
            return Result(findings, too_new(step.text))
        remark = remark or _remark_on_failure(step, first, terms)
        if candidate.status == first.status:
            findings += _output_findings(step, terms)
        elif first.crashed:
            break
        elif not _is_told_by_the_parser(step, terms):
            findings.append(
                _finding(STATUS_CHANGED.kind, step, terms, first.status, candidate.status, last_words(candidate))
            )
            break
    return Result(findings, remark)


def too_new(text: str) -> str:
    return f"its parser refuses `{text}`, so the example is too new for it and was skipped from there."


def _is_told_by_the_parser(step: Step, terms: Terms) -> bool:
    """Then the lines after it still count: a record for that finding excuses no more than the refusal."""
    paths = {level.command.path for level in bind(terms.old, step.old.words).levels}
    return parser_refuses(terms.new, step.new) and not terms.broken_paths.isdisjoint(paths)


def _remark_on_failure(step: Step, outcome: Outcome, terms: Terms) -> str:
    """A line that fails by mistake would seem to guard more than its status."""
    advice = " ".join(outcome.advice.split())
    if outcome.crashed:
        cause = outcome.stderr.strip().rpartition("\n")[2] or outcome.status
        advice = advice or "Mend it, or add the extras that it needs."
        return f"`{step.text}` crashes ({cause}), so it promises nothing. {advice}"
    if not outcome.code:
        return f"`{step.text}` may show less than it would. {advice}" if advice else ""
    if parser_refuses(terms.old, step.old):
        return f"its parser refuses `{step.text}`, so the example only promises that refusal. {_UPDATE_IT}"
    return f"`{step.text}` fails, so the example only promises that failure. {advice}" if advice else ""


def _output_findings(step: Step, terms: Terms) -> list[Finding]:
    if step.outcomes.first.crashed:
        return []
    findings = []
    for change in output_changes(step.old.words, step.outcomes, terms.strictness, terms.version):
        rule = OUTPUT_CHANGED if change.breaks else TEXT_CHANGED
        findings.append(_finding(rule.kind, step, terms, change.place, change.event, change.detail))
    return findings


def _finding(kind: str, step: Step, terms: Terms, before: str, after: str, detail: str) -> Finding:
    path, witness = terms.old.root.path, None
    if not step.old.program:
        env = dict(step.old.env)
        path = bind(terms.old, step.old.words, env).command.path
        witness = Witness(step.old.words, env, "reparsed", confirmed=True, seen_in="programs")
    name = f"{terms.name}: {step.text}" if terms.name else step.text
    return Finding(kind, path, name, before=before, after=after, witness=witness, detail=detail, source="policy")
