"""What the rules that replay lines through both real parsers share."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec.structs import replace

from interface_snapshot.compare.declaration import Line
from interface_snapshot.compare.findings import Effect, Finding, Witness
from interface_snapshot.compare.rules.value_rules import Pair
from interface_snapshot.compare.witness.lines import whole_argv
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.model import Flag
from interface_snapshot.surface.replays import Replay, Trial

# Replays the trials through the reference's parser and the candidate's.
ReplayBoth = Callable[[Sequence[Trial]], Mapping[Trial, tuple[Replay, Replay]]]

_MOST_NAMED = 8  # How many samples one finding names.


def first_trial(pair: Pair, lines: Iterable[Line], words: tuple[str, ...] = ()) -> Trial | None:
    """The first of the lines that both declarations accept, but for these words. Only the parameter's own code runs."""
    at = pair.at
    for line in lines:
        argv = whole_argv(at.old_surface, at.old, line)
        # How the program's own code reads a variable, the binder cannot know.
        env = dict(line.env) if pair.old.required else {}
        if not bind(at.old_surface, argv, env).valid:
            continue
        problems = bind(at.new_surface, argv, env).problems
        if all(problem.code == "invalid_value" and problem.token in words for problem in problems):
            return Trial(argv, line.env, armed=(pair.old.dest, pair.new.dest))
    return None


def finding_with_witness(
    kind: str, pair: Pair, before: str, after: str, trial: Trial | None, effect: Effect
) -> Finding:
    finding = Finding(kind, pair.at.old.path, pair.old.key, before=before, after=after)
    if isinstance(pair.old, Flag):
        finding = replace(finding, spelling=pair.old.spelling)
    return replace(finding, witness=Witness(trial.argv, dict(trial.env), effect)) if trial else finding


def listing(labels: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(labels))
    named = ", ".join(distinct[:_MOST_NAMED])
    return f"{named} and {len(distinct) - _MOST_NAMED} more" if len(distinct) > _MOST_NAMED else named
