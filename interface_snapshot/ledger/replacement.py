"""What moves and extractions share: a new command takes over from a legacy one."""

from collections.abc import Iterator

from interface_snapshot.ledger import states
from interface_snapshot.ledger.entries import NO_CONSTANT, CommandEntry, Defect
from interface_snapshot.ledger.states import ABSENT_COMMAND, VISIBLE_COMMAND, Excuse, Side, require
from interface_snapshot.surface.model import Command, Flag
from interface_snapshot.surface.tree import Surface


class Replacement(CommandEntry, frozen=True):
    @property
    def key(self) -> tuple[str, ...]:
        ids = (self.schema.product_id, self.schema.source_tool_id, self.schema.replacement_tool_id)
        return (self.kind, *self.paths, *ids)

    def defects(self) -> Iterator[Defect]:
        yield from states.path_defects(self.legacy.command, "legacy.command")
        yield from states.path_defects(self.replacement.command, "replacement.command")
        yield from require(len(set(self.paths)) == 2, "replacement.command", "the two paths must differ")
        roots = {path.partition(" ")[0] for path in self.paths}
        yield from require(len(roots) == 1, "replacement.command", "both paths start with the same root word")
        yield from require(self.legacy.before == VISIBLE_COMMAND, "legacy.before", "it starts visible and runnable")
        yield from require(self.replacement.before == ABSENT_COMMAND, "replacement.before", "it starts absent")
        yield from require(self.replacement.after == VISIBLE_COMMAND, "replacement.after", "it ends visible, runnable")
        for field in ("product_id", "source_tool_id", "replacement_tool_id"):
            yield from states.identifier_defects(getattr(self.schema, field), f"schema.{field}")
        sources: set[str] = set()
        targets: set[str] = set()
        for index, mapping in enumerate(self.schema.parameters):
            at, constant = f"schema.parameters[{index}]", mapping.replacement_constant
            target = mapping.target if constant is NO_CONSTANT else constant.property
            yield from require(constant is NO_CONSTANT or not mapping.target, at, "give `to` or a constant, not both")
            yield from states.name_defects(mapping.source, f"{at}.from")
            yield from states.name_defects(
                target, f"{at}.to" if constant is NO_CONSTANT else f"{at}.replacement_constant"
            )
            yield from require(mapping.source not in sources and target not in targets, at, "map each name only once")
            sources.add(mapping.source)
            targets.add(target)

    def expected(self, side: Side) -> dict[str, object]:
        return {f"`{change.command}`": getattr(change, side) for change in (self.legacy, self.replacement)}

    def observed(self, surface: Surface) -> dict[str, object]:
        return {f"`{path}`": states.command_state(surface, path) for path in self.paths}

    def handover_objections(self, carried: list[Flag], candidate: Surface) -> Iterator[str]:
        """The replacement must be easy to find, and take what the legacy command took."""
        replacement, names = candidate.commands[self.replacement.command], self.schema.names
        for group in candidate.ancestors(replacement.path):
            if group.hidden:
                yield f"move the replacement out of the hidden group `{group.path}`"
        for flag in carried:
            if not replacement.flag(names.get(flag.name, flag.name)):
                yield f"add --{names.get(flag.name, flag.name)} to `{replacement.path}`"
        needed = {names.get(flag.name, flag.name) for flag in carried if flag.required}
        for flag in replacement.flags:
            if flag.required and flag.name not in needed:
                yield f"make --{flag.name} of `{replacement.path}` optional, since the legacy command did not need it"

    def undo_excuses(self, base: Surface, candidate: Surface) -> set[Excuse]:
        """The replacement goes, and with it any group that was made only to hold it."""
        excuses: set[Excuse] = set()
        command = base.commands[self.replacement.command]
        while True:
            excuses.add(("command_removed", command.path, ""))
            excuses.update(("command_alias_removed", f"{command.parent} {alias}", "") for alias in command.aliases)
            only_child = len(base.children(command.parent)) == 1
            if not command.parent or command.parent in candidate.commands or not only_child:
                return excuses
            command = base.commands[command.parent]


def new_commands(base: Surface, candidate: Surface) -> list[Command]:
    return [c for c in candidate.snapshot.commands if c.path not in base.commands and c.runnable and not c.hidden]


def match_parameters(carried: list[Flag], replacement: Command) -> dict[str, str] | None:
    """Each flag's name on the replacement: its own, or that of the only new flag like it. None if one has no match."""
    names = {flag.name: flag.name for flag in carried if replacement.flag(flag.name)}
    for flag in carried:
        if flag.name not in names:
            free = [new for new in replacement.flags if new.name not in names.values() and not new.hidden]
            alike = [new for new in free if _shape(new) == _shape(flag)]
            alike = [new for new in alike if flag.dest and new.dest == flag.dest] or alike
            if len(alike) != 1:
                return None
            names[flag.name] = alike[0].name
    return names


def _shape(flag: Flag) -> tuple[object, ...]:
    return (flag.type, flag.default, flag.required, flag.no_opt, flag.repeat, flag.accepts)
