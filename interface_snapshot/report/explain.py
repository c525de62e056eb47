"""`explain` and the rules page, both from the rule declarations."""

import textwrap
from difflib import get_close_matches

from interface_snapshot.compare.declaration import Rule
from interface_snapshot.errors import InputError
from interface_snapshot.report.rulebook import INTERFACE_RULES, RULES, SCHEMA_RULES, USAGE_RULES

_VERBS = {"block": "blocks", "warn": "warns", "addition": "addition"}
_ALIAS_RECIPES = (
    "",
    "To rename --old to --new, give both flags one destination:",
    '  click     option("--old", "new", hidden=True, expose_value=False)',
    '  argparse  add_argument("--old", dest="new", help=SUPPRESS, default=SUPPRESS)',
    '  typer     a hidden, eager option whose callback sets ctx.default_map["new"]',
)
_FAMILIES = (("Interface", INTERFACE_RULES), ("Schema", SCHEMA_RULES), ("Usage", USAGE_RULES))


def listing() -> str:
    width = max(map(len, RULES))
    lines = []
    for family, rules in _FAMILIES:
        lines += [f"{family} rules", *(f"  {r.kind:<{width}}  {_VERBS[r.severity]}" for r in _in_order(rules)), ""]
    return "\n".join([*lines, "`interface-snapshot explain KIND` gives a rule's reason, example and remedies.\n"])


def explanation(kind: str) -> str:
    if kind not in RULES:
        hint = "".join(f"Did you mean {close}? " for close in get_close_matches(kind, RULES, n=1))
        raise InputError(f"There is no rule {kind!r}. {hint}`interface-snapshot explain` lists them all.")
    rule = RULES[kind]
    parts = {"Why": rule.why, "Example": rule.example, "Fix": rule.remedy}
    if rule.severity == "block":
        parts["Or"] = "Record it with `interface-snapshot ledger propose`. A blocking `check` prints the commands."
    if rule.severity != "addition":
        other = "warn" if rule.severity == "block" else "block"
        parts["Policy"] = f'To make it {other} instead, set {rule.kind} = "{other}" under [severity].'
    lines = [f"{rule.kind} ({_VERBS[rule.severity]})", ""]
    for label, text in parts.items():
        lines += textwrap.wrap(
            text, 79, initial_indent=f"{label:<9}", subsequent_indent=" " * 9, break_on_hyphens=False
        )
    if kind in ("flag_removed", "flag_became_hidden"):
        lines += _ALIAS_RECIPES
    return "\n".join(lines) + "\n"


def page() -> str:
    lines = [
        "# Rules",
        "",
        "<!-- Generated from the rule declarations by `make generated`. -->",
        "",
        "A change is breaking when a command line that worked against a reference is now rejected, binds differently,",
        "or lost its public spelling. `[severity]` in the [policy](policy.md) makes any kind block or warn, and a",
        "[ledger record](migrations.md) approves one intended break.",
    ]
    for family, rules in _FAMILIES:
        lines += ["", f"## {family}", "", "| Kind | Default | Why | Example | Fix |", "|---|---|---|---|---|"]
        for rule in _in_order(rules):
            cells = (f"`{rule.kind}`", _VERBS[rule.severity], rule.why, rule.example, rule.remedy)
            lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return "\n".join(lines) + "\n"


def _in_order(rules: tuple[Rule, ...]) -> list[Rule]:
    return sorted(rules, key=lambda rule: (list(_VERBS).index(rule.severity), rule.kind))
