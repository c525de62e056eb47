"""The findings of one example: how a candidate's run departs from what a reference's two runs promise."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from interface_snapshot.compare.findings import Finding, Witness
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.examples.output import Steps, Strictness, output_changes
from interface_snapshot.usage.examples.runs import Run, Step, split_line
from interface_snapshot.usage.examples.text import ProgramVersion, short_diff
from interface_snapshot.usage.lines.refusals import refusals
from interface_snapshot.usage.rules import OUTPUT_CHANGED, STATUS_CHANGED, TEXT_CHANGED

_MOST_CHANGES = 50  # For one line.
_ERROR_LINES = 3


class Plan(NamedTuple):
    """What the policy says of an example."""

    name: str
    lines: Sequence[str]
    env: Mapping[str, str]
    strictness: Strictness


class Program(NamedTuple):
    """The CLI at one revision."""

    surface: Surface
    names: Collection[str]  # The words that run it.
    versions: Collection[str]  # As its packaging and its tag state it.


class Result(NamedTuple):
    findings: list[Finding]
    remark: str = ""  # Why the example promises less than it seems to.


def compare_example(plan: Plan, old: Program, old_runs: Sequence[Run], new: Program, new_run: Run) -> Result:
    """Lines after one whose status differs are not compared, since they merely follow from it."""
    for line, step in zip(plan.lines, old_runs[0], strict=False):
        if step.code and _parser_refuses(old, plan, line) and not _parser_refuses(new, plan, line):
            return Result([], f"its parser refuses `{line}`, so the example is too new for it and was skipped.")
    findings: list[Finding] = []
    remark = ""
    for line, first, second, candidate in zip(plan.lines, old_runs[0], old_runs[1], new_run, strict=False):
        if first.code is None:
            return Result(findings, f"`{line}` ends with {first.status}, so it promises nothing. {first.advice}")
        if first.status != second.status:
            return Result(findings, f"`{line}` ends with {first.status} or {second.status}, so it promises nothing.")
        remark = remark or _remark_on_failure(old, plan, line, first)
        findings += _line_findings(plan, old, line, Steps(first, second, candidate))
        if candidate.status != first.status:
            break
    return Result(findings, remark)


def _parser_refuses(program: Program, plan: Plan, text: str) -> bool:
    line = split_line(text)
    if line.program not in program.names:
        return False
    binding = bind(program.surface, line.argv, {**plan.env, **line.env})
    return bool(refusals(program.surface, line.argv, binding, lambda _: False))


def _remark_on_failure(program: Program, plan: Plan, line: str, step: Step) -> str:
    """A line that fails by mistake would seem to guard more than its status."""
    if not step.code:
        return ""
    if _parser_refuses(program, plan, line):
        return f"its parser refuses `{line}`, so the example only promises that refusal."
    if step.advice:
        return f"`{line}` fails, so the example only promises that failure. {' '.join(step.advice.split())}"
    return ""


def _line_findings(plan: Plan, old: Program, text: str, steps: Steps) -> list[Finding]:
    line, root = split_line(text), old.surface.root.path
    path, witness = root, None
    if line.program in old.names:
        env = {**plan.env, **line.env}
        path = bind(old.surface, line.argv, env).command.path
        witness = Witness(tuple(line.argv), env, "reparsed", confirmed=True)
    name = f"{plan.name}: {text}" if plan.name else text

    def finding(kind: str, before: str, after: str, detail: str) -> Finding:
        return Finding(kind, path, flag=name, before=before, after=after, witness=witness, detail=detail)

    first, _, candidate = steps
    if candidate.status != first.status:
        complaint = short_diff(candidate.stderr.strip().splitlines()[-_ERROR_LINES:])
        detail = f"{complaint}\n{candidate.advice}".strip()
        return [finding(STATUS_CHANGED.kind, first.status, candidate.status, detail)]
    findings = []
    for change in output_changes(line.argv, steps, plan.strictness, ProgramVersion(root, old.versions))[:_MOST_CHANGES]:
        rule = OUTPUT_CHANGED if change.breaks else TEXT_CHANGED
        findings.append(finding(rule.kind, change.place, change.event, change.detail))
    return findings
