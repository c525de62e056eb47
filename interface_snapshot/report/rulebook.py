"""Every rule by its kind, and the words for a finding."""

from collections.abc import Mapping

from interface_snapshot.compare import engine
from interface_snapshot.compare.declaration import Rule, Severity
from interface_snapshot.compare.findings import Finding
from interface_snapshot.compare.version_steps import STEP_TOO_SMALL
from interface_snapshot.report.model import SurfaceName
from interface_snapshot.schema import rules as schema_rules
from interface_snapshot.usage import rules as usage_rules

POLICY_CHANGED = Rule(
    "policy_changed",
    "warn",
    "this change edits the policy's {after}",
    "The merge-base's policy judged this change, but the edited one will judge the next.",
    'A pull request adds `flag_removed = "warn"` under `[severity]`.',
    "Have an owner of the policy review the edit.",
)

INTERFACE_RULES = (*engine.RULES, POLICY_CHANGED, STEP_TOO_SMALL)
SCHEMA_RULES = schema_rules.RULES
USAGE_RULES = usage_rules.RULES
RULES = {rule.kind: rule for rule in (*INTERFACE_RULES, *SCHEMA_RULES, *USAGE_RULES)}
_SCHEMA_KINDS = {rule.kind for rule in SCHEMA_RULES}


def severity(kind: str, overrides: Mapping[str, Severity]) -> Severity:
    return overrides.get(kind) or RULES[kind].severity


def surface_of(kind: str) -> SurfaceName:
    """The surface that findings of this kind are on."""
    if kind in _SCHEMA_KINDS:
        return "schema"
    if kind.startswith("example_"):
        return "examples"
    return "docs" if kind.startswith("documented_line_") else "interface"


def subject(finding: Finding) -> str:
    """The flag, positional or parameter that a finding is about, as its users know it."""
    if not finding.tool:
        return finding.spelling or finding.flag
    return f"parameter {finding.flag}" if finding.flag else ""


def headline(finding: Finding) -> str:
    rule = RULES[finding.kind]
    template = rule.headline
    about = subject(finding)
    run = f"the example `{about}`"
    if not about and finding.tool:
        about = "the tool"
    elif not about and surface_of(finding.kind) == "examples":  # An automatic line, which only its command names.
        about = finding.path
        run = f"a run of `{about}`"
    before, after = finding.before or rule.blank, finding.after or rule.blank
    if before.lower() == after.lower() == "none" and bool(finding.before) != bool(finding.after):
        before, after = _word_or_absence(finding.before), _word_or_absence(finding.after)
    if before == after and "{before}" in template and "{after}" in template:
        return f"{about or 'the command'} changed in a way that its declaration does not show"
    return template.format(subject=about, run=run, before=before, after=after, lost=finding.before or about)


def _word_or_absence(value: str) -> str:
    """For a change between the word "none" and no value at all."""
    return f'"{value}"' if value else "no value"


def place(finding: Finding) -> str:
    """The command or tool that a finding is on."""
    if not finding.tool:
        return finding.path
    root = finding.path.partition(" ")[0]
    return f"{root} tool {finding.tool}".lstrip()
