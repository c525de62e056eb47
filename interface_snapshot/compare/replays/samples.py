"""The one generator of the lines that are put through both real parsers.

Each function gives the samples of one parameter, lazily and the most telling first. For `--size`, which has a
converter, in a command that also has `--quiet` and `--format pdf|txt`:

    values      --size 4k    --size 1    --size hello    --size 1 --size 2
    packs       --size 1 --quiet --format pdf    --quiet --format pdf --size 1    --quiet --format pdf    (and txt)
    pairs       --size 1 --quiet    --quiet --size 1    --quiet    ...
    variables   ACME_SIZE=yes

Every line is whole, and the binder says that both revisions declare it valid. So whatever the real candidate makes of
it is the doing of code. Only the parameter's own code is armed, since another's might refuse the word guessed for it.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from interface_snapshot.compare.declaration import Draft
from interface_snapshot.compare.replays.words import sample_words, taken_by, with_neighbours
from interface_snapshot.compare.rules.value_rules import Pair, values_with
from interface_snapshot.compare.rules.variable_rules import lines_with_variable
from interface_snapshot.compare.witness.lines import Lines, Words, example_values, flag_words, plain_flags, whole_argv
from interface_snapshot.lines.model import Line
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.binding.values import domains
from interface_snapshot.surface.bound_values import REFUSED
from interface_snapshot.surface.model import Command, Flag
from interface_snapshot.surface.tree import Surface

TWICE = "two values"

Use = tuple[Flag, Words]  # A flag, and the words that give it.


class Sample(NamedTuple):
    pair: Pair
    label: str  # How a finding names it.
    line: Line
    given: Words = ()  # The parameter's own words, where they are what is tried.


def lost_mentions(pair: Pair, mentioned: Sequence[str], still_mentioned: Sequence[str]) -> Iterator[Sample]:
    """What the reference's code or help mentions, and the candidate's does not."""
    kept = set(still_mentioned)
    lost = [word for word in mentioned if word not in kept]
    for index, domain in enumerate(domains(pair.old)):
        yield from _given(pair, index, taken_by(domain, with_neighbours(lost)))


def values(pair: Pair, mentioned: Sequence[str]) -> Iterator[Sample]:
    """The parameter with each sample word, and given twice."""
    if "0" in (pair.old.arity, pair.new.arity):
        return
    for index, domain in enumerate(domains(pair.old)):
        first, *others = sample_words(pair.old, domain, mentioned) or domain.examples()
        yield from _given(pair, index, [first])
        if index == 0:
            yield from _sample(pair, TWICE, pair.twice())
        yield from _given(pair, index, others)


def _given(pair: Pair, index: int, words: Iterable[str]) -> Iterator[Sample]:
    for word in words:
        if given := values_with(pair.old, index, word):
            yield from _sample(pair, word, pair.given(given), given)


def omitted(pair: Pair) -> Sample | None:
    """The line that its values are put on, without it. None for a parameter that is required."""
    return next(_sample(pair, "", pair.omitted()), None)


def packs(pair: Pair) -> Iterator[Sample]:
    """The flag beside all other flags at once. There are as many packs as a flag has choices."""
    others = _uses_of_others(pair)
    for nth in range(max(map(len, others), default=0)):
        yield from _packed(pair, [uses[nth] for uses in others if nth < len(uses)])


def _packed(pair: Pair, uses: Sequence[Use]) -> Iterator[Sample]:
    """Flags that the declarations forbid together are halved, until they may share a line."""
    samples = list(_beside(pair, uses))
    if len(samples) == 3 or len(uses) == 1:
        yield from samples
    else:
        yield from _packed(pair, uses[: len(uses) // 2])
        yield from _packed(pair, uses[len(uses) // 2 :])


def pairs(pair: Pair) -> Iterator[Sample]:
    """The flag beside each other flag, and then beside ever more of those with a check, which may count them."""
    others = _uses_of_others(pair)
    for uses in others:
        for use in uses:
            yield from _beside(pair, [use])
    checked = {old.name for old, new in pair.at.flags.kept if new.validated}
    members = [uses[0] for uses in others if uses[0][0].name in checked]
    for count in range(2, len(members) + 1):
        yield from _beside(pair, members[:count])


def _uses_of_others(pair: Pair) -> list[list[Use]]:
    """For each other flag of the command, the ways to give it."""
    found = []
    for flag in plain_flags([old for old, _ in pair.at.flags.kept if old is not pair.old]):
        if flag.arity == "1" and flag.accepts.choices:
            found.append([(flag, flag_words(flag, values=(choice,))) for choice in flag.accepts.choices])
        else:
            found.append([(flag, flag_words(flag))])
    return found


def _beside(pair: Pair, uses: Sequence[Use]) -> Iterator[Sample]:
    """Three lines: the others without the flag, after it, and before it. A check may see only what came earlier."""
    assert isinstance(pair.old, Flag)
    own: Use = (pair.old, flag_words(pair.old))
    for order in (uses, [own, *uses], [*uses, own]):
        words = tuple(word for _, given in order for word in given)
        yield from _sample(pair, " ".join(words), pair.at.lines.around(words, [flag for flag, _ in order]))


def variables(pair: Pair) -> Iterator[Sample]:
    """The texts that a variable was captured with at the reference, and not at the candidate."""
    old, new = pair.old.binds, pair.new.binds
    if not (old and new):
        return
    for name, readings in old.variables.items():
        if name not in pair.new.env:
            continue
        for text, value in readings.items():
            if text not in new.variables.get(name, {}) and value != REFUSED:
                yield from _sample(pair, f"{name}={text}", lines_with_variable(pair, name, text))


def in_command_of(pair: Pair, sample: Sample) -> Sample | None:
    """The sample of a value or a variable, for another command that has the same parameter."""
    if sample.line.env:
        drafts = lines_with_variable(pair, *sample.line.env[0])
    elif sample.given:
        drafts = pair.given(sample.given)
    else:
        drafts = pair.twice()
    return next(_sample(pair, sample.label, drafts, sample.given), None)


def _sample(pair: Pair, label: str, drafts: Iterable[Draft], given: Words = ()) -> Iterator[Sample]:
    """The first draft, if any, that both declarations accept. The candidate's may object to the `given` words."""
    at = pair.at
    for draft in drafts:
        words = whole_argv(at.old_surface, at.old, draft)
        # How the program's own code reads a variable, the binder cannot know.
        env = dict(draft.env) if pair.old.required else {}
        if not bind(at.old_surface, words, env).valid:
            continue
        problems = bind(at.new_surface, words, env).problems
        if all(problem.code == "invalid_value" and problem.token in given for problem in problems):
            yield Sample(pair, label, Line(words, env=draft.env, armed=(pair.old.dest, pair.new.dest)), given)
            return


def both_spellings(surface: Surface, command: Command, canonical: Flag, legacy: Flag) -> Iterator[tuple[Words, Words]]:
    """For each of two values, a valid line with a renamed flag, and the same line with its legacy spelling."""
    lines = Lines(surface, command)
    for nth in (0, 1):
        given = example_values(canonical, nth)
        drafts = (lines.around(flag_words(flag, values=given), [flag]) for flag in (canonical, legacy))
        for draft, legacy_draft in zip(*drafts, strict=False):
            words = whole_argv(surface, command, draft)
            if bind(surface, words).valid:
                yield words, whole_argv(surface, command, legacy_draft)
                break
