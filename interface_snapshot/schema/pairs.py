"""What the Schema rules look at: two revisions of a tool, or of a listing."""

from functools import cached_property
from typing import NamedTuple

from interface_snapshot.schema.constraints import GroupChanges, group_changes
from interface_snapshot.schema.json_pairs import InputPair, OutputPair
from interface_snapshot.schema.mcp_validity import reasons_to_drop
from interface_snapshot.schema.model import Parameter, Tool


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

    @property
    def new_reasons_to_drop(self) -> list[str]:
        """Why MCP clients drop the new tool, if they did not drop the old one for the same reason."""
        earlier = reasons_to_drop(self.old)
        return [reason for reason in reasons_to_drop(self.new) if reason not in earlier]

    @cached_property
    def groups(self) -> GroupChanges:
        return group_changes(self.old, self.new)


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
