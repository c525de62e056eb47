"""Every kind of Schema finding."""

from interface_snapshot.compare.rules import Rule

RULES: tuple[Rule, ...] = ()
