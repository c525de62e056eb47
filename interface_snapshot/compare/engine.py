"""Walk two command trees together, and hand only what differs to the rules."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from interface_snapshot.compare.declaration import Hit, Rule
from interface_snapshot.compare.findings import Finding, Identity
from interface_snapshot.compare.matching import same_polarity
from interface_snapshot.compare.pairs import CommandPair, ParameterPair
from interface_snapshot.compare.reshaping import reshaped
from interface_snapshot.compare.rules import tree_rules
from interface_snapshot.compare.rules.command_rules import COMMAND_RULES
from interface_snapshot.compare.rules.default_rules import DEFAULT_RULES
from interface_snapshot.compare.rules.flag_rules import FLAG_RULES
from interface_snapshot.compare.rules.parsing_rules import PARSING_RULES
from interface_snapshot.compare.rules.positional_rules import LAYOUT_RULES, POSITIONAL_RULES, kept_positionals
from interface_snapshot.compare.rules.spelling_rules import SPELLING_RULES
from interface_snapshot.compare.rules.tree_rules import BRANCH_RULES, Branch
from interface_snapshot.compare.rules.value_rules import VALUE_RULES
from interface_snapshot.compare.rules.word_rules import WORD_RULES
from interface_snapshot.compare.witness.search import find_witness
from interface_snapshot.surface.binding.binder import subcommand
from interface_snapshot.surface.facets import forget
from interface_snapshot.surface.model import Command, Parameter
from interface_snapshot.surface.tree import Surface

_COMMAND_FAMILIES = (COMMAND_RULES, SPELLING_RULES, LAYOUT_RULES, PARSING_RULES, WORD_RULES)

RULES: tuple[Rule, ...] = (
    tree_rules.SCRIPT_REMOVED,
    tree_rules.RULES_CHANGED,
    tree_rules.COLLISION,
    *(
        rule
        for family in (BRANCH_RULES, *_COMMAND_FAMILIES, FLAG_RULES, POSITIONAL_RULES, VALUE_RULES, DEFAULT_RULES)
        for rule, _ in family.checks
    ),
)


def compare(old: Surface, new: Surface) -> list[Finding]:
    """Every difference that a rule names, sorted, each at the reference's canonical path."""
    same_format = set(old.snapshot.unknown) == set(new.snapshot.unknown)
    if not same_format:
        unknown = {*old.snapshot.unknown, *new.snapshot.unknown}
        old, new = Surface(forget(old.snapshot, unknown)), Surface(forget(new.snapshot, unknown))
    was, now, left_out = reshaped(old, new)
    walk = _Walk(was, now)
    walk.below("", "")
    findings = [*walk.findings.values(), *(Finding(tree_rules.COLLISION.kind, path) for path in set(new.collisions))]
    findings += [Finding(kind, path) for path in left_out for kind in ("command_added", "command_takes_data_word")]
    if same_format and old.snapshot.rules != new.snapshot.rules:
        findings.append(Finding(tree_rules.RULES_CHANGED.kind, old.root.path))
    return sorted(findings, key=lambda finding: (finding.path, finding.flag, finding.identity))


def _shared_hits(pair: ParameterPair[Parameter]) -> Iterator[tuple[Rule, Hit]]:
    yield from VALUE_RULES.run(pair)
    yield from DEFAULT_RULES.run(pair)


class _Walk:
    def __init__(self, old: Surface, new: Surface) -> None:
        self.old = old
        self.new = new
        self.findings: dict[Identity, Finding] = {}
        self.visited: set[tuple[str, str]] = set()

    def below(self, old_path: str, new_path: str) -> None:
        was, now = self.old.words(old_path), self.new.words(new_path)
        if was != now:
            now = {**now, **self._respelled(was, new_path)}
            for branch in self._changed_branches(old_path, was, now):
                for rule, hit in BRANCH_RULES.run(branch):
                    self._record(rule, hit, f"{old_path} {branch.word}".lstrip(), branch.old, word=branch.word)
        for word, path in was.items():
            # Aliases lead to a pair that has been visited, so they add no cost below themselves.
            if (reached := now.get(word)) and (path, reached) not in self.visited:
                self.visited.add((path, reached))
                old, new = self.old.commands[path], self.new.commands[reached]
                was_group, is_group = bool(self.old.words(path)), bool(self.new.words(reached))
                if old != new or is_group > was_group or "prefix" in old.settings.command_matching:
                    self._commands(CommandPair(self.old, self.new, old, new), word)
                if was_group or is_group:
                    self.below(path, reached)

    def _respelled(self, was: Mapping[str, str], new_path: str) -> dict[str, str]:
        """The old words that still reach a command because the candidate normalizes them."""
        group = self.new.commands.get(new_path)
        if not group or not (group.settings.normalizes or group.settings.command_matching):
            return {}
        return {word: child.path for word in was if (child := subcommand(self.new, group, word))}

    def _changed_branches(self, parent: str, was: Mapping[str, str], now: Mapping[str, str]) -> Iterator[Branch]:
        successors: dict[str, Command] = {}
        for old in self.old.children(parent):
            reached = now.get(old.name)
            if reached and (reached not in successors or self.new.commands[reached].name == old.name):
                successors[reached] = old
        for word, path in was.items():
            old, reached = self.old.commands[path], now.get(word)
            if reached is None:
                yield Branch(self.old, word, parent, old, None)
            elif successors.get(reached, old) is not old:
                yield Branch(self.old, word, parent, old, self.new.commands[reached], successors[reached])
        for word, path in now.items():
            if word not in was:
                yield Branch(self.old, word, parent, None, self.new.commands[path], successors.get(path))

    def _commands(self, pair: CommandPair, word: str) -> None:
        hits = [(rule, hit, "") for family in _COMMAND_FAMILIES for rule, hit in family.run(pair)]
        for old, new in pair.flags.kept:
            if old != new:
                flags = ParameterPair(pair, old, same_polarity(old, new))
                hits += [(*found, old.key) for found in (*FLAG_RULES.run(flags), *_shared_hits(flags))]
        for was, now in kept_positionals(pair):
            if was != now:
                both = ParameterPair(pair, was, now)
                hits += [(*found, was.key) for found in (*POSITIONAL_RULES.run(both), *_shared_hits(both))]
        named = {flag.name: flag for flag in (*pair.new.flags, *pair.old.flags)} if hits else {}
        for rule, hit, key in hits:
            key = hit.flag or key
            spelling = named[key].spelling if key in named else ""
            self._record(rule, hit._replace(flag=key), pair.old.path, pair.old, word=word, spelling=spelling)

    def _record(
        self, rule: Rule, hit: Hit, path: str, command: Command | None, *, word: str = "", spelling: str = ""
    ) -> None:
        finding = Finding(rule.kind, path, hit.flag or "", before=hit.before, after=hit.after, spelling=spelling)
        if finding.identity not in self.findings:
            witness = find_witness(self.old, self.new, command, hit, word) if command else None
            self.findings[finding.identity] = replace(finding, witness=witness)
