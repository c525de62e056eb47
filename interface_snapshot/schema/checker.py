"""The ordinary checker: it pairs two revisions of a tool, and runs the rules on the pair."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from interface_snapshot.compare.declaration import Rule
from interface_snapshot.schema import rules
from interface_snapshot.schema.constraints import GroupChanges, group_changes
from interface_snapshot.schema.json_pairs import InputPair, OutputPair
from interface_snapshot.schema.model import Parameter, Tool
from interface_snapshot.schema.rules.declaration import Check, Hit, Subject

Change = tuple[Rule, Hit]


class Listing(NamedTuple):
    """Which of two catalogs list a product or a tool."""

    id: str
    in_old: bool
    in_new: bool


class ToolPair:
    """Two revisions of one tool, with the comparisons that several rules share."""

    def __init__(self, old: Tool, new: Tool) -> None:
        self.old = old.renamed(_respelled_parameters(old, new))
        self.new = new
        self.inputs = InputPair(old.input, new.input)
        self.outputs = OutputPair(old.output, new.output)

    @cached_property
    def changed_parameters(self) -> list[tuple[str, Parameter, Parameter]]:
        changed = []
        for name, old in self.old.parameters.items():
            new = self.new.parameters.get(name)
            if new and new != old:
                changed.append((name, old, new))
        return changed

    @cached_property
    def added_parameters(self) -> dict[str, Parameter]:
        return {name: parameter for name, parameter in self.new.parameters.items() if name not in self.old.parameters}

    @cached_property
    def groups(self) -> GroupChanges:
        return group_changes(self.old, self.new)


def tool_changes(tool_id: str, old: Tool | None, new: Tool | None) -> list[Change]:
    if old is None or new is None:
        return _run(rules.catalogs.TOOL.checks, Listing(tool_id, in_old=old is not None, in_new=new is not None))
    if old == new:
        return []
    return _run(rules.TOOL_PAIR_CHECKS, ToolPair(old, new))


def product_changes(product: Listing) -> list[Change]:
    return _run(rules.catalogs.PRODUCT.checks, product)


def _run(checks: Iterable[tuple[Rule, Check[Subject]]], subject: Subject) -> list[Change]:
    return [(rule, hit) for rule, check in checks for hit in check(subject)]


def _respelled_parameters(old: Tool, new: Tool) -> dict[str, str]:
    """Each old name that is now another spelling of a parameter, with that parameter's name."""
    names = {}
    for name, parameter in new.parameters.items():
        if name in old.parameters or parameter.usage is None:
            continue
        for former in parameter.usage.other_names:
            if former in old.parameters and former not in new.parameters:
                names[former] = name
                break
    return names
