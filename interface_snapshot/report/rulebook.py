"""Every rule by its kind, and the words for a finding."""

from collections.abc import Mapping

from interface_snapshot.compare import engine
from interface_snapshot.compare.declaration import Rule, Severity
from interface_snapshot.compare.findings import Finding
from interface_snapshot.schema import rules as schema_rules

POLICY_CHANGED = Rule(
    "policy_changed",
    "warn",
    "this change edits the policy's {after}",
    "The merge-base's policy judged this change, but the edited one will judge the next.",
    'A pull request adds `flag_removed = "warn"` under `[severity]`.',
    "Have an owner of the policy review the edit.",
)

INTERFACE_RULES = (*engine.RULES, POLICY_CHANGED)
SCHEMA_RULES = schema_rules.RULES
RULES = {rule.kind: rule for rule in (*INTERFACE_RULES, *SCHEMA_RULES)}

PROPOSE = 'interface-snapshot ledger propose --reason "..."'


def severity(kind: str, overrides: Mapping[str, Severity]) -> Severity:
    return overrides.get(kind) or RULES[kind].severity


def headline(finding: Finding) -> str:
    if finding.tool:
        subject = f"parameter {finding.flag}" if finding.flag else "the tool"
    else:
        subject = finding.spelling or finding.flag
    return RULES[finding.kind].headline.format(
        subject=subject, before=finding.before or "none", after=finding.after or "none", lost=finding.before or subject
    )


def place(finding: Finding) -> str:
    return f"{finding.path.partition(' ')[0]} tool {finding.tool}".lstrip() if finding.tool else finding.path
