"""Walk two command trees together, and hand only what differs to the rules."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from interface_snapshot.compare import unknowns
from interface_snapshot.compare.declaration import Hit, Rule
from interface_snapshot.compare.findings import Finding, Identity
from interface_snapshot.compare.matching import same_polarity
from interface_snapshot.compare.pairs import CommandPair, ParameterPair
from interface_snapshot.compare.reshaping import reshaped
from interface_snapshot.compare.rules import tree_rules
from interface_snapshot.compare.rules.command_rules import COMMAND_RULES
from interface_snapshot.compare.rules.converter_rules import CONVERTER_RULES, REPLAYED_RULES
from interface_snapshot.compare.rules.default_rules import DEFAULT_RULES
from interface_snapshot.compare.rules.flag_rules import FLAG_RULES
from interface_snapshot.compare.rules.help_rules import HELP_RULES
from interface_snapshot.compare.rules.injection_rules import INJECTION_RULES
from interface_snapshot.compare.rules.parsing_rules import PARSING_RULES
from interface_snapshot.compare.rules.positional_rules import (
    LAYOUT_RULES,
    POSITIONAL_RULES,
    has_flag_twin,
    kept_positionals,
)
from interface_snapshot.compare.rules.spelling_rules import SPELLING_RULES
from interface_snapshot.compare.rules.tree_rules import BRANCH_RULES, Branch
from interface_snapshot.compare.rules.value_rules import VALUE_RULES
from interface_snapshot.compare.rules.variable_rules import VARIABLE_RULES
from interface_snapshot.compare.rules.word_rules import WORD_RULES
from interface_snapshot.compare.witness.search import WitnessSearch
from interface_snapshot.surface.binding.binder import subcommand
from interface_snapshot.surface.model import Command, Parameter, Snapshot
from interface_snapshot.surface.tree import Surface

# The families that look at two revisions of a command. Only the first two need no more than its path.
_PATH_FAMILIES = (COMMAND_RULES, HELP_RULES)
_COMMAND_FAMILIES = (*_PATH_FAMILIES, SPELLING_RULES, LAYOUT_RULES, PARSING_RULES, WORD_RULES, INJECTION_RULES)
_PARAMETER_FAMILIES = (VALUE_RULES, CONVERTER_RULES, DEFAULT_RULES, VARIABLE_RULES)
_FAMILIES = (BRANCH_RULES, *_COMMAND_FAMILIES, FLAG_RULES, POSITIONAL_RULES, *_PARAMETER_FAMILIES)
# What a command asks of the lines that end at it.
_DEMANDS = ("required_flag_added", "flag_became_required", "positional_became_required", "group_tightened")

RULES: tuple[Rule, ...] = (
    tree_rules.SCRIPT_REMOVED,
    tree_rules.MODULE_ENTRY_REMOVED,
    tree_rules.RULES_CHANGED,
    tree_rules.COLLISION,
    *(rule for family in _FAMILIES for rule, _ in family.checks),
    *REPLAYED_RULES,
)


def compare(old: Surface, new: Surface) -> list[Finding]:
    """Every difference that a rule names, sorted, each at the reference's canonical path."""
    was, now, left_out = reshaped(old, new)
    walk = _Walk(was, now)
    walk.below("", "")
    findings = [*walk.findings.values(), *_snapshot_findings(old.snapshot, new.snapshot)]
    findings += [Finding(tree_rules.COLLISION.kind, path) for path in set(new.collisions)]
    for path in left_out:
        findings += [Finding("command_added", path), Finding("command_takes_data_word", path)]
    return sorted(findings, key=lambda finding: (finding.path, finding.flag, finding.identity))


def _snapshot_findings(old: Snapshot, new: Snapshot) -> Iterator[Finding]:
    root = old.commands[0].path
    same_format = set(old.unknown) == set(new.unknown)
    if same_format and old.rules != new.rules:
        yield Finding(tree_rules.RULES_CHANGED.kind, root)
    for package in old.module_entries or ():
        if new.module_entries is not None and package not in new.module_entries:
            yield Finding(tree_rules.MODULE_ENTRY_REMOVED.kind, root, before=package)


def _hits(pair: CommandPair) -> Iterator[tuple[Rule, Hit]]:
    """What the rules find in a command and in each of its parameters that changed."""
    for family in _COMMAND_FAMILIES:
        yield from family.run(pair)
    for old, new in pair.flags.kept:
        if old != new:
            flags = ParameterPair(pair, old, same_polarity(old, new))
            yield from _parameter_hits(flags, FLAG_RULES.run(flags))
    for was, now in kept_positionals(pair):
        if was != now and not (has_flag_twin(pair.old, was) and has_flag_twin(pair.new, now)):
            positionals = ParameterPair(pair, was, now)
            yield from _parameter_hits(positionals, POSITIONAL_RULES.run(positionals))


def _parameter_hits(pair: ParameterPair[Parameter], own: Iterator[tuple[Rule, Hit]]) -> Iterator[tuple[Rule, Hit]]:
    """The hits for its own kind, and those of the rules for any parameter. Each names the parameter."""
    shared = (found for family in _PARAMETER_FAMILIES for found in family.run(pair))
    for rule, hit in (*own, *shared):
        yield rule, hit._replace(flag=hit.flag or pair.old.key)


def _runs_for_the_first_time(pair: CommandPair) -> bool:
    """Whether a group now has lines of its own, while every old line passes it by unchecked."""
    is_passed_by = pair.new.settings.finds_command_first and "settings" not in pair.new_surface.unknown(pair.new)
    return is_passed_by and pair.new.runnable and not pair.old.runnable


class _Walk:
    def __init__(self, old: Surface, new: Surface) -> None:
        self.old = old
        self.new = new
        self.gaps = unknowns.snapshot_gaps(old.snapshot, new.snapshot)
        self.findings: dict[Identity, Finding] = {}
        self.visited: set[tuple[str, str]] = set()

    def below(self, old_path: str, new_path: str) -> None:
        """Compare everything below two commands that the same words reach."""
        was, now = self.old.words(old_path), self.new.words(new_path)
        if was != now:
            now = {**now, **self._respelled(was, new_path)}
            self._compare_words(old_path, new_path, was, now)
        old_parents, new_parents = self.old.parents, self.new.parents
        for word, path in was.items():
            reached = now.get(word)
            if reached is None:
                continue
            old, new = self.old.commands[path], self.new.commands[reached]
            was_group, is_group = path in old_parents, reached in new_parents
            is_same_leaf = old is new and not was_group and not is_group
            # Aliases lead to a pair that has been visited, so they add no cost below themselves.
            if is_same_leaf or (path, reached) in self.visited:
                continue
            self.visited.add((path, reached))
            # An unchanged command still reads its lines differently if it gains subcommands, or takes their prefixes.
            if old != new or (is_group and not was_group) or "prefix" in old.settings.command_matching:
                self._compare_commands(old, new, word)
            if was_group or is_group:
                self.below(path, reached)

    def _respelled(self, was: Mapping[str, str], new_path: str) -> dict[str, str]:
        """The old words that still reach a command because the candidate normalizes them."""
        group = self.new.commands.get(new_path)
        if not group or not (group.settings.normalizes or group.settings.command_matching):
            return {}
        return {word: child.path for word in was if (child := subcommand(self.new, group, word))}

    def _compare_words(self, old_path: str, new_path: str, was: Mapping[str, str], now: Mapping[str, str]) -> None:
        search = WitnessSearch(self.old, self.new)
        for branch in self._changed_branches(old_path, was, now):
            if old_path and self._is_out_of_sight(branch, new_path):
                continue
            path = f"{old_path} {branch.word}".lstrip()
            if branch.old and branch.old.implied and not branch.new:  # Users lose the whole names below it.
                self._compare_words(path, new_path, self.old.words(path), {})
                continue
            for rule, hit in BRANCH_RULES.run(branch):
                finding = Finding(rule.kind, path, before=hit.before, after=hit.after)
                self._record(finding, search, branch.old, hit, branch.word)

    def _changed_branches(self, parent: str, was: Mapping[str, str], now: Mapping[str, str]) -> Iterator[Branch]:
        predecessors = self._predecessors(parent, now)
        for word, path in was.items():
            old, reached = self.old.commands[path], now.get(word)
            if reached is None:
                yield Branch(self.old, word, parent, old, None)
            elif predecessors.get(reached, old) is not old:
                yield Branch(self.old, word, parent, old, self.new.commands[reached], predecessors[reached])
        for word, path in now.items():
            if word not in was:
                yield Branch(self.old, word, parent, None, self.new.commands[path], predecessors.get(path))

    def _predecessors(self, parent: str, now: Mapping[str, str]) -> dict[str, Command]:
        """By a new command's path, the old one whose name reaches it. Of several, its namesake wins."""
        found: dict[str, Command] = {}
        for old in self.old.children(parent):
            reached = now.get(old.name)
            if reached and (reached not in found or self.new.commands[reached].name == old.name):
                found[reached] = old
        return found

    def _is_out_of_sight(self, branch: Branch, new_parent: str) -> bool:
        """Whether the word is missing on one side only because that side has no means to list it."""
        old_gaps = self.old.unknown(self.old.commands[branch.old_parent])
        new_gaps = self.new.unknown(self.new.commands[new_parent])
        if branch.old is None:
            return "flags" in old_gaps
        if branch.new is not None:
            return False
        is_alias_of_kept = branch.word != branch.old.name and branch.old.name in self.new.words(new_parent)
        if "hidden" in new_gaps - old_gaps and (branch.old.hidden or is_alias_of_kept):
            return True
        return "flags" in new_gaps - old_gaps  # The parent has a blocking finding for that.

    def _compare_commands(self, old: Command, new: Command, word: str) -> None:
        gaps = self.gaps.union(old.unknown, new.unknown)
        was, now = unknowns.comparable(old, new, self.old.unknown(old), self.new.unknown(new), gaps)
        old_surface = self.old if was is old else self.old.with_command(was)
        new_surface = self.new if now is new else self.new.with_command(now)
        pair = CommandPair(old_surface, new_surface, was, now)
        if "flags" in gaps:
            hits = [found for family in _PATH_FAMILIES for found in family.run(pair)]
        else:
            hits = list(_hits(pair))
        if _runs_for_the_first_time(pair):
            hits = [(rule, hit) for rule, hit in hits if rule.kind not in _DEMANDS]
        if not hits:
            return
        flags = {flag.name: flag for flag in (*now.flags, *was.flags)}
        search = WitnessSearch(old_surface, new_surface)
        for rule, hit in hits:
            name = hit.flag or ""
            spelling = flags[name].spelling if name in flags else ""
            finding = Finding(rule.kind, was.path, name, before=hit.before, after=hit.after, spelling=spelling)
            self._record(finding, search, was, hit, word)

    def _record(self, finding: Finding, search: WitnessSearch, command: Command | None, hit: Hit, word: str) -> None:
        if finding.identity not in self.findings:
            witness = search.find(command, hit, word) if command else None
            self.findings[finding.identity] = replace(finding, witness=witness)
