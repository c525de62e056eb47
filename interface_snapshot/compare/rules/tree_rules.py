"""Rules for the words that lead to commands."""

from collections.abc import Iterator
from typing import NamedTuple

from interface_snapshot.compare.declaration import Draft, Family, Hit, Rule
from interface_snapshot.compare.witness.lines import Lines
from interface_snapshot.surface.model import Command
from interface_snapshot.surface.tree import Surface


class Branch(NamedTuple):
    """A word under one parent that reaches something else than it did."""

    old_surface: Surface
    word: str
    old_parent: str
    old: Command | None
    new: Command | None
    taken_from: Command | None = None  # The old sibling whose successor it now reaches.

    def lines(self) -> Iterator[Draft]:
        """Lines that run the old command."""
        if self.old and self.old.parent:  # No line shows the loss of the root word.
            yield from Lines(self.old_surface, self.old).around()


BRANCH_RULES: Family[Branch] = Family()

COLLISION = Rule(
    "command_alias_collision",
    "block",
    "this word is a name or alias of two commands",
    "Only one of the two can be reached by it, and which one depends on the framework.",
    "`ls` is an alias of both `acme list` and `acme logs`.",
    "Give the word to one command only.",
)
RULES_CHANGED = Rule(
    "snapshot_rules_changed",
    "block",
    "the snapshot's exclusion rules changed",
    "Snapshots that leave out different things cannot be compared: a removal could hide behind an exclusion.",
    "`excluded_flags` gains `force` in the candidate's snapshot.",
    "Generate every snapshot with the same rules.",
)
SCRIPT_REMOVED = Rule(
    "console_script_removed",
    "block",
    "the program is no longer installed under this name",
    "Every script that calls it now fails with `command not found`.",
    "`acme` leaves `[project.scripts]`.",
    "Keep the old entry beside the new one; both can name the same function.",
)
MODULE_ENTRY_REMOVED = Rule(
    "module_entry_removed",
    "block",
    "`python -m {before}` no longer runs the program",
    "Scripts use that form to choose the interpreter, or where the console script is not on the PATH.",
    "`acme/__main__.py` is deleted, or imports a module that has moved.",
    "Keep a `__main__.py` that calls the same function as the console script.",
)


@BRANCH_RULES.rule(
    "command_removed",
    "block",
    headline="the command was removed",
    why="Every script that calls it fails.",
    example="`acme job list` becomes `acme job show`.",
    remedy="Keep the command, or keep its name as an alias. To retire the name, hide it and record a command move.",
)
def _removed(branch: Branch) -> Iterator[Hit]:
    if branch.old and not branch.new and branch.word == branch.old.name:
        yield Hit(lines=branch.lines())


@BRANCH_RULES.rule(
    "command_alias_removed",
    "block",
    headline="this alias of `{before}` was removed",
    why="Scripts use aliases as freely as names.",
    example="`acme job ls` no longer reaches `acme job list`.",
    remedy="Keep the alias.",
)
def _alias_removed(branch: Branch) -> Iterator[Hit]:
    if branch.old and not branch.new and branch.word != branch.old.name:
        yield Hit(before=branch.old.name, lines=branch.lines())


@BRANCH_RULES.rule(
    "command_word_reassigned",
    "block",
    headline="this word ran `{before}` and now runs `{after}`",
    why="An old command line still works, but does something else.",
    example="The alias `r` moves from `acme remove` to `acme run`.",
    remedy="Leave the word with its old command.",
)
def _reassigned(branch: Branch) -> Iterator[Hit]:
    if branch.old and branch.taken_from:
        yield Hit(branch.old.name, branch.taken_from.name, branch.lines(), shows="reparsed")


@BRANCH_RULES.rule(
    "command_takes_data_word",
    "warn",
    headline="the new command takes a word that used to be data",
    why="Under a default command, any unknown word is an argument. This one no longer is.",
    example="`acme status` passed `status` to the default command `query`, until `status` became a command.",
    remedy="Choose a name that nobody would pass as data.",
)
def _takes_data(branch: Branch) -> Iterator[Hit]:
    surface = branch.old_surface
    parent = surface.commands.get(branch.old_parent)
    if parent is None or branch.old:
        return
    # Where positionals are unknown, `extra_args` only stands in for them.
    is_stated = "positionals" not in surface.unknown(parent) and not parent.settings.finds_command_first
    took_any_word = parent.settings.extra_args and is_stated and not surface.children(parent.path)
    if parent.settings.default_command or took_any_word:
        yield Hit()


@BRANCH_RULES.rule(
    "command_added",
    "addition",
    headline="new command",
    why="No old command line is affected.",
    example="`acme job cancel` appears.",
    remedy="Nothing to do.",
)
def _added(branch: Branch) -> Iterator[Hit]:
    if not branch.old and not branch.taken_from and branch.new and branch.word == branch.new.name:
        yield Hit()


@BRANCH_RULES.rule(
    "command_alias_added",
    "addition",
    headline="new name for `{after}`",
    why="The old names still reach the command.",
    example="`acme job ls` now reaches `acme job list` too.",
    remedy="Nothing to do.",
)
def _alias_added(branch: Branch) -> Iterator[Hit]:
    if not branch.old and branch.taken_from:
        yield Hit(after=branch.taken_from.name)
