"""Generate lines at a reference, step by step. usage/automatic/generator.py shows the steps on an example."""

from collections.abc import Iterable, Sequence
from itertools import combinations, zip_longest

from msgspec.structs import replace

from interface_snapshot.compare.outcomes.output import format_of
from interface_snapshot.gate.running.batches import Batches
from interface_snapshot.lines.model import Session
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.model import Flag
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.automatic import generator, values
from interface_snapshot.usage.automatic.cases import Addition, Case, Tried, Value, best_of
from interface_snapshot.usage.automatic.coverage import commands_to_cover
from interface_snapshot.usage.automatic.generator import Flags
from interface_snapshot.usage.automatic.literals import is_variable_name

_MOST_FORKED = 1_500
_MOST_STARTED = 250  # Where each line costs a start of the program.
_MOST_PACKS = 16  # For one command.


class Generation:
    """`earlier` holds lines that were tried already. Those that worked show how to call their commands."""

    def __init__(self, surface: Surface, batches: Batches, earlier: Sequence[Tried], share: int = 1) -> None:
        """With a `share` of 10, it may run a tenth of the usual number of lines."""
        self.tried: list[Tried] = []
        self.cut_short: set[str] = set()  # The commands that had more lines than were run.
        self.most = (_MOST_FORKED if batches.forks else _MOST_STARTED) // share
        self._surface = surface
        self._batches = batches
        self._earlier = earlier
        self._single_additions: dict[Session, list[Tried]] = {}  # By the plain lines that they were put on.
        self._remember(earlier)
        self._known = {tried.case.session for tried in earlier}

    def generate(self) -> None:
        commands = [self._surface.commands[path] for path in commands_to_cover(self._surface)]
        smallest = [generator.smallest_lines(self._surface, command) for command in commands]
        self._try([cases[:1] for cases in smallest])
        self._try([cases[1:] for cases in smallest], self.most // 2)
        succeeding = {tried.case.path for tried in (*self._earlier, *self.tried) if tried.succeeded}
        failing_lines = [cases[0] for cases in smallest if cases and cases[0].path not in succeeding]
        self._try([generator.in_a_repository(self._surface, case) for case in failing_lines])
        working, failing = self._flags_by_command()
        self._try([[case for flag in each.flags for case in each.first_tries(flag)] for each in working])
        self._try([each.variables() for each in working])
        self._try([each.second_tries(flag) for each in working for flag in self._refusing(each)])
        self._try([cases for each in working for cases in self._in_each_format(each)])
        self._try_pairs(working)
        # A flag may be what such a command lacked.
        self._try([[case for flag in each.flags for case in each.first_tries(flag)[:1]] for each in failing])
        words = [each.with_values(flag, values.help_words(flag)) for each in working for flag in self._refusing(each)]
        self._try(words)

    def generate_with(self, literals: Sequence[str]) -> None:
        """Give these words to each parameter that takes any. First come those that refuse an ordinary word."""
        working, failing = self._flags_by_command()
        given = values.as_values(literals)
        names = list(filter(is_variable_name, literals))
        picky = [each.with_values(flag, given) for each in working for flag in self._refusing(each)]
        picky += [cases for each in failing for cases in each.with_operands(given)]
        self._try([[_as_understood(case, literals) for case in cases] for cases in picky])
        others = [each.with_variable(name) for each in working for name in names]
        others += [cases for each in working for cases in each.with_operands(given)]
        others += [each.with_values(flag, given) for each in working for flag in each.flags if values.is_free(flag)]
        self._try(others)

    def _try(self, groups: Iterable[Sequence[Case]], most: int = 0) -> list[Tried]:
        """Take one case of each group in turn, so that the limit costs every command alike."""
        cases = []
        for case in (case for turn in zip_longest(*groups) for case in turn if case):
            if case.session not in self._known:
                self._known.add(case.session)
                cases.append(case)
        room = max((most or self.most) - len(self.tried), 0)
        self.cut_short.update(case.path for case in cases[room:])
        tried = self._batches.run_all(cases[:room])
        self.tried += tried
        self._remember(tried)
        return tried

    def _remember(self, tried: Sequence[Tried]) -> None:
        for each in tried:
            if len(each.case.additions) == 1:
                self._single_additions.setdefault(each.case.plain, []).append(each)

    def _flags_by_command(self) -> tuple[list[Flags], list[Flags]]:
        """For the commands that have a line which works, and for the others."""
        by_path: dict[str, list[Tried]] = {}
        for tried in (*self._earlier, *self.tried):
            if not tried.case.additions and not _ends_early(self._surface, tried.case):
                by_path.setdefault(tried.case.path, []).append(tried)
        working: list[Flags] = []
        failing: list[Flags] = []
        for command in self._surface.commands.values():
            below = [each for other in self._surface.descendants(command.path) for each in by_path.get(other.path, ())]
            if best := best_of(by_path.get(command.path) or below):
                (working if best.gave_a_result else failing).append(Flags(self._surface, command, best.case))
        return working, failing

    def _refusing(self, flags: Flags) -> list[Flag]:
        """Those that take free text, and have worked with no made-up value so far."""
        working = {addition.key for addition in self._working_additions(flags) if _is_made_up(addition)}
        return [flag for flag in flags.flags if values.is_free(flag) and flag.key not in working]

    def _working_additions(self, flags: Flags) -> dict[Addition, Tried]:
        """Those that worked by themselves on the command's line."""
        found = {}
        for tried in self._single_additions.get(flags.base.plain, ()):
            if tried.gave_a_result:
                found[tried.case.additions[0]] = tried
        return found

    def _in_each_format(self, flags: Flags) -> list[list[Case]]:
        """Keys and columns are what a run promises. So a flag that asks for JSON or a table meets each other value."""
        working = self._working_additions(flags)
        asking: dict[str, Addition] = {}
        for addition, tried in working.items():
            asking.setdefault(format_of(tried.outcomes[-1].stdout), addition)
        groups = []
        for name, first in asking.items():
            if name:
                others = [other for other, tried in working.items() if format_of(tried.outcomes[-1].stdout) != name]
                pairs = [flags.base.adding(first, other) for other in others if other.key != first.key]
                groups.append([case for pair in pairs for case in generator.packs(self._surface, pair)])
        return groups

    def _try_pairs(self, working: Sequence[Flags]) -> None:
        """Split each pack that fails, until each pair of flags has met on a line that works."""
        waiting = []
        for flags in working:
            plain = {flag.key for flag in flags.flags if not flag.exits and flag.name != "version"}
            additions = {each.key: each for each in reversed(self._working_additions(flags)) if each.key in plain}
            waiting += generator.packs(self._surface, flags.base.adding(*reversed(additions.values())))
        met: set[object] = set()
        counts: dict[str, int] = {}
        while waiting:
            cases = []
            for case in waiting:
                if _pairs(case) <= met:
                    continue
                counts[case.path] = counts.get(case.path, 0) + 1
                if counts[case.path] <= _MOST_PACKS:
                    cases.append(case)
                else:
                    self.cut_short.add(case.path)
            waiting = []
            for tried in self._try([cases]):
                if tried.gave_a_result:
                    met |= _pairs(tried.case)
                else:
                    waiting += [
                        pack for half in generator.split(tried.case) for pack in generator.packs(self._surface, half)
                    ]


def _ends_early(surface: Surface, case: Case) -> bool:
    return any(level.ends_the_run for level in bind(surface, case.plain[-1].words).levels)


def _is_made_up(addition: Addition) -> bool:
    return any(value.made_up for value in addition.values)


def _as_understood(case: Case, words: Sequence[str]) -> Case:
    """Where an ordinary word fails, one that works means something to the program."""

    def marked(given: Sequence[Value]) -> tuple[Value, ...]:
        return tuple(replace(value, made_up=False) if value.word in words else value for value in given)

    additions = tuple(replace(addition, values=marked(addition.values)) for addition in case.additions)
    return replace(case, values=marked(case.values), additions=additions)


def _pairs(case: Case) -> set[object]:
    return {(case.path, *pair) for pair in combinations(sorted(each.key for each in case.additions), 2)}
