"""Lines for a command, from its snapshot. Each step builds on what worked in the one before.

For `acme export SOURCE [--json] [--limit N]`:

1. The smallest lines differ in what `SOURCE` is: `export alpha`, `export alpha.csv`, `export alpha.json`, ...
2. The one that shows the most gets each flag and variable: `export --json alpha.csv`, `export --limit 1 alpha.csv`.
3. The flags that worked are packed, so that each pair meets on some line: `export --json --limit 1 alpha.csv`.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

from msgspec.structs import replace

from interface_snapshot.compare.witness.lines import Lines, example_values, flag_words, whole_argv
from interface_snapshot.lines.model import Line
from interface_snapshot.surface.binding.binder import Binding, bind
from interface_snapshot.surface.binding.level import Level, Use
from interface_snapshot.surface.model import Command, Flag, Parameter
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.automatic import values
from interface_snapshot.usage.automatic.cases import Addition, Case, Value, files_of
from interface_snapshot.usage.automatic.repository import repository_files
from interface_snapshot.usage.automatic.values import Kind

# What the first free value of a line is, and what the others are.
_KINDS_OF_A_LINE: tuple[tuple[Kind, Kind], ...] = (
    *((kind, "word") for kind in values.KINDS),
    ("word", "table"),
    ("json", "json"),
    ("table", "table"),
)
_VARIABLE_TEXTS = ("1", "0", "", "alpha")


def smallest_lines(surface: Surface, command: Command) -> list[Case]:
    """The command's smallest valid line, and that with one more operand, each with every kind of value."""
    cases: list[Case] = []
    for words in _skeletons(surface, command):
        uses = uses_of(bind(surface, words))
        free = [use for use in uses if values.is_free(use.parameter)]
        for first, others in _KINDS_OF_A_LINE:
            filled = {use: values.of_kind(others if nth else first, nth) for nth, use in enumerate(free)}
            filled |= {use: Value(use.values[0], not use.parameter.accepts.choices) for use in uses if use not in free}
            cases.append(_filled(command.path, words, filled))
        with_files = cases[-1]
        for use in uses:
            if use.parameter.accepts.choices:
                cases += [with_value(surface, with_files, use, each) for each in values.declared_values(use.parameter)]
    if cases and "positionals" in surface.unknown(command):  # Its help does not say whether it takes an operand.
        cases.append(_with_operand(cases[0], values.of_kind("table", 0)))
    return [case for case in dict.fromkeys(cases) if _runs(surface, case)]


def in_a_repository(surface: Surface, case: Case) -> list[Case]:
    """The line in a git repository, and with that repository as its first free value."""
    line = case.plain[0]
    inside = replace(case, plain=(replace(line, files=line.files + repository_files()),))
    free = [use for use in uses_of(bind(surface, line.words)) if values.is_free(use.parameter)]
    return [inside, *(with_value(surface, inside, use, Value(".")) for use in free[:1])]


def _skeletons(surface: Surface, command: Command) -> Iterator[tuple[str, ...]]:
    """The shortest line that the binder takes, and the shortest that has one more operand."""
    counts = set()
    for line in Lines(surface, command).around():
        words = whole_argv(surface, command, line)
        binding = bind(surface, words)
        level = binding.levels[-1]
        count = len([use for use in level.uses if not isinstance(use.parameter, Flag)])
        if binding.valid and level.command.path == command.path and not level.extras and count not in counts:
            counts.add(count)
            yield words


def uses_of(binding: Binding) -> list[Use]:
    """Each appearance on the line of a parameter with a value."""
    return [use for level in binding.levels for use in level.uses if use.values and use.position >= 0]


def _filled(path: str, words: Sequence[str], filling: dict[Use, Value]) -> Case:
    for use, value in filling.items():
        words = with_word(words, use, value.word)
    line = Line(tuple(words), files=files_of(filling.values()))
    return Case((line,), path, tuple(filling.values()))


def _with_operand(case: Case, value: Value) -> Case:
    line = case.plain[0]
    line = replace(line, words=(*line.words, value.word), files=line.files + files_of([value]))
    return Case((line,), case.path, (*case.values, value))


def with_word(words: Sequence[str], use: Use, word: str) -> tuple[str, ...]:
    """The words with another one in place of the first value of this use."""
    changed = list(words)
    for index in range(use.position, len(words)):
        if words[index].endswith(use.values[0]) and words[index] != use.spelling:
            changed[index] = words[index].removesuffix(use.values[0]) + word
            break
    return tuple(changed)


def with_value(surface: Surface, case: Case, use: Use, value: Value) -> Case:
    """The case with another value for one parameter of its last line."""
    line = case.plain[-1]
    [present] = [each for each in uses_of(bind(surface, line.words)) if each.position == use.position][:1] or [use]
    kept = [each for each in case.values if each.word != present.values[0]]
    line = replace(line, words=with_word(line.words, present, value.word))
    return replace(case, plain=(*case.plain[:-1], line), values=(*kept, value))


def _runs(surface: Surface, case: Case) -> bool:
    """Whether the binder takes the line as one of its command, with each addition read as it is meant."""
    line = case.session[-1]
    binding = bind(surface, line.words, dict(line.env))
    if not binding.valid or any(level.wants_help for level in binding.levels):
        return False
    uses = [use for level in binding.levels for use in level.uses]
    for addition in case.additions:
        meant = tuple(value.word for value in addition.values)
        if addition.words and not any((use.parameter.key, use.values) == (addition.key, meant) for use in uses):
            return False
    return binding.command.path == case.path or any(level.ends_the_run for level in binding.levels)


class Flags:
    """Puts the flags and the variables of one command on a line that runs it, or one of its subcommands."""

    def __init__(self, surface: Surface, command: Command, base: Case) -> None:
        self._surface = surface
        self.base = base
        self._command = command
        levels = bind(surface, base.plain[-1].words).levels
        self._level: Level = next((level for level in levels if level.command.path == command.path), levels[-1])
        # What is experimental is no part of the promise, and an alias does what its flag does.
        self.flags = [flag for flag in command.local_flags if not flag.experimental and not flag.alias_of]

    def first_tries(self, flag: Flag) -> list[Case]:
        """The flag bare, with each choice, and with its default and an ordinary value."""
        cases = []
        if flag.arity in ("0", "?", "*"):
            for spellings in (flag.spellings, flag.negations):
                if spellings:
                    cases += self._with_words(flag, (max(spellings, key=len),), ())
        if flag.arity == "0":
            return cases
        if values.is_free(flag):
            ordinary = [values.of_kind("word", 2), *values.marked_words(flag)]
        else:
            ordinary = values.declared_values(flag)
        return cases + self.with_values(flag, [*ordinary, *values.default_value(flag)])

    def second_tries(self, flag: Flag) -> list[Case]:
        """For a flag that refused an ordinary word: the other kinds of value."""
        return self.with_values(flag, [values.of_kind(kind, 2) for kind in values.KINDS[1:]])

    def with_values(self, flag: Flag, given: Sequence[Value]) -> list[Case]:
        cases = []
        others = tuple(map(Value, example_values(flag)[1:]))  # Where it takes several at once.
        for value in {value.word: value for value in given}.values():
            words = flag_words(flag, values=(value.word, *(other.word for other in others)))
            cases += self._with_words(flag, words, (value, *others))
        return cases

    def with_operands(self, given: Sequence[Value]) -> list[list[Case]]:
        """For each free value that the line has already, the line with each of these in its place."""
        uses = [use for use in self._level.uses if use.values and values.is_free(use.parameter)]
        return [[with_value(self._surface, self.base, use, value) for value in given] for use in uses]

    def variables(self) -> list[Case]:
        parameters: list[Parameter] = [*self.flags, *self._command.positionals]
        names = dict.fromkeys(name for parameter in parameters for name in parameter.env)
        return [case for name in names for case in self.with_variable(name)]

    def with_variable(self, name: str) -> list[Case]:
        additions = [Addition(f"${name}", env=((name, text),), values=(Value(text),)) for text in _VARIABLE_TEXTS]
        return [case for case in map(self.base.adding, additions) if _runs(self._surface, case)]

    def _with_words(self, flag: Flag, words: tuple[str, ...], given: tuple[Value, ...]) -> list[Case]:
        """Right after the command's name, or else last, where a bare flag cannot take an operand for its value."""
        for at in (self._level.position + 1, len(self.base.plain[-1].words)):
            case = self.base.adding(Addition(flag.key, at, words, values=given))
            if _runs(self._surface, case):
                return [case]
        return []


def packs(surface: Surface, case: Case) -> list[Case]:
    """The case if the binder takes all of its additions at once; else smaller ones in which each pair still meets."""
    if len(case.additions) < 2:
        return []
    if _runs(surface, case):
        return [case]
    # One refusal, such as that of an exclusive group, need not split all the others.
    taken = case.adding()
    left = []
    for addition in case.additions:
        if _runs(surface, taken.adding(*taken.additions, addition)):
            taken = taken.adding(*taken.additions, addition)
        else:
            left.append(addition)
    cases = [taken]
    for addition in left:
        fitting = [other for other in taken.additions if _runs(surface, case.adding(addition, other))]
        cases.append(case.adding(addition, *fitting))
    return [each for each in cases if len(each.additions) > 1 and _runs(surface, each)]


def split(case: Case) -> list[Case]:
    """Cases with about half the additions each, in which every pair still meets."""
    quarters = [case.additions[start::4] for start in range(4)]
    halves = [one + other for one, other in combinations(filter(None, quarters), 2)]
    return [case.adding(*half) for half in halves if len(half) < len(case.additions)]
