"""The findings of one example: how a candidate's run departs from what a reference's two runs promise."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding, Witness
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.examples.output import Steps, Strictness, output_changes
from interface_snapshot.usage.examples.runs import Run, Step, split_line
from interface_snapshot.usage.examples.text import ProgramVersion, short_diff
from interface_snapshot.usage.lines.legacy import flag_uses
from interface_snapshot.usage.lines.refusals import refusals
from interface_snapshot.usage.rules import OUTPUT_CHANGED, STATUS_CHANGED, TEXT_CHANGED

_MOST_CHANGES = 50  # For one line.
_ERROR_LINES = 3
_UPDATE_IT = "Update it in the policy, unless that is what it is for."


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
    """What follows a line whose status differs cannot block, since it may merely follow from that."""
    for line, step in zip(plan.lines, old_runs[0], strict=False):
        if step.code and _parser_refuses(old, plan, line) and not _parser_refuses(new, plan, line):
            return Result([], f"its parser refuses `{line}`, so the example is too new for it and was skipped.")
    findings: list[Finding] = []
    remark = ""
    refused = ""  # A line that the candidate's parser no longer takes. That may be allowed, so what follows is shown.
    for line, first, second, candidate in zip(plan.lines, old_runs[0], old_runs[1], new_run, strict=False):
        if first.code is None:
            return Result(findings, f"`{line}` ends with {first.status}, so it promises nothing. {first.advice}")
        if first.status != second.status:
            return Result(findings, f"`{line}` ends with {first.status} or {second.status}, so it promises nothing.")
        remark = remark or _remark_on_failure(old, plan, line, first)
        found = _line_findings(plan, old, line, Steps(first, second, candidate))
        if refused:
            findings += map(_as_warning, found)
            remark = f"`{refused}` is refused now, so the lines after it only warn. {_UPDATE_IT}"
            continue
        findings += found
        if candidate.status != first.status:
            if not _parser_refuses(new, plan, line):
                break
            refused = line
    return Result(findings, remark)


def _as_warning(finding: Finding) -> Finding:
    if finding.kind == STATUS_CHANGED.kind:
        finding = replace(finding, before="the run", after=f"ends with {finding.after}, and not with {finding.before}")
    return replace(finding, kind=TEXT_CHANGED.kind)


def outgoing_spelling(program: Program, plan: Plan) -> str:
    """A deprecated command or flag, or a hidden alias, that the example uses; or ""."""
    for text in plan.lines:
        line = split_line(text)
        levels = bind(program.surface, line.argv).levels if line.program in program.names else []
        for level in levels:
            if level.command.deprecated:
                return f"`{level.command.path}`"
            for _, flag in flag_uses(level):
                if flag.deprecated or flag.alias_of:
                    return flag.spelling
    return ""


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
        return f"its parser refuses `{line}`, so the example only promises that refusal. {_UPDATE_IT}"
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
