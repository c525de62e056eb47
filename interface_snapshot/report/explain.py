"""`explain` and the rules page, both from the rule declarations."""

from difflib import get_close_matches

from interface_snapshot.compare.rules import Rule
from interface_snapshot.errors import InputError
from interface_snapshot.report.rulebook import INTERFACE_RULES, PROPOSE, RULES, SCHEMA_RULES

_VERBS = {"block": "blocks", "warn": "warns", "addition": "addition"}
_ALIAS_RECIPES = (
    "Alias    To rename --old to --new, give both one destination, and repeat the type, `multiple` or `is_flag`:",
    '         click     @click.option("--old", "new", hidden=True, expose_value=False)',
    '         argparse  add_argument("--old", dest="new", help=argparse.SUPPRESS, default=argparse.SUPPRESS)',
    '         typer     a hidden, eager option whose callback puts its value in ctx.default_map["new"]',
)
_FAMILIES = (("Interface", INTERFACE_RULES), ("Schema", SCHEMA_RULES))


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
    lines = [f"{rule.kind} ({_VERBS[rule.severity]})", "", f"Why      {rule.why}", f"Example  {rule.example}"]
    lines.append(f"Fix      {rule.remedy}")
    if rule.severity == "block":
        lines.append(f"Or       If it is intended, merge the record that `{PROPOSE}` writes, then make the change.")
    if rule.kind in ("flag_removed", "flag_became_hidden"):
        lines += _ALIAS_RECIPES
    if rule.severity != "addition":
        other = "warn" if rule.severity == "block" else "block"
        lines.append(f'Policy   To make it {other} instead, set {rule.kind} = "{other}" under [severity].')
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
