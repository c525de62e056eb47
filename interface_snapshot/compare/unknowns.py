"""What either revision cannot express is assumed to be unchanged. Everything else is still compared.

A facet is unknown for a whole snapshot, for one command or for one parameter. Before the rules see two revisions of a
command, the candidate's side takes over the reference's account of each such facet.
"""

import re
from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

from msgspec.structs import replace

from interface_snapshot.compare.matching import FlagMatch, halves, match_places
from interface_snapshot.surface.exclusions import groups_without
from interface_snapshot.surface.model import EMPTY_DEFAULTS, Command, Facet, Flag, Parameter, Snapshot
from interface_snapshot.surface.part import Part

Facets = frozenset[Facet]
AnyParameter = TypeVar("AnyParameter", bound=Parameter)
AnyFlag = TypeVar("AnyFlag", bound=Flag)
AnyPart = TypeVar("AnyPart", bound=Part)

# The fields that make up a facet, where nothing more need be said.
_PARAMETER_FIELDS: dict[Facet, tuple[str, ...]] = {
    "values": ("accepts", "validated", "custom_arguments", "code"),
    "env": ("env",),
}
_DEFAULT_FIELDS = ("default", "computed_default")
_ARITY_FIELDS = ("arity", "repeat", "flattens", "prompts")
# Two files of one format fill these gaps in the same way, so what they put there can be compared.
_FILLED_BY_FORMAT: Facets = frozenset({"spellings", "arity", "types", "env", "positionals", "groups", "settings"})
_ZEROS = EMPTY_DEFAULTS | {"0", "0s"}
_PLAIN_WORD = re.compile(r"[\w.-]+")


def snapshot_gaps(old: Snapshot, new: Snapshot) -> Facets:
    """The facets that cannot be compared for any command."""
    gaps = frozenset(old.unknown + new.unknown)
    if set(old.unknown) != set(new.unknown) or old.commands[0].from_help or new.commands[0].from_help:
        return gaps
    if gaps.isdisjoint(("defaults", "required", "hidden", "flags")):
        return frozenset()
    return gaps - _FILLED_BY_FORMAT


def comparable(old: Command, new: Command, old_gaps: Facets, new_gaps: Facets, gaps: Facets) -> tuple[Command, Command]:
    """Two revisions of a command that differ only in what both can express.

    `old_gaps` and `new_gaps` are all that each side lacks. `gaps` is the part of that which is not to be compared.
    """
    if "flags" in gaps:
        return old, _only_its_path(old, new)
    old, new = _with_help_in_settings(old, new, old_gaps, new_gaps)
    if not gaps and not any(p.unknown for p in (*old.flags, *new.flags, *old.positionals, *new.positionals)):
        return old, new
    old, new = _without_excluded(old, new)
    new = _without_stale_mentions(old, new)
    if "hidden" in new_gaps - old_gaps:
        old = _without_unseen(old, new)
    elif "hidden" in old_gaps - new_gaps:
        new = _without_unseen(new, old)
    old, new = _restated(old, new, gaps), _restated(new, old, gaps)
    new = _with_parameters_as_before(old, new, old_gaps, gaps)
    if "positionals" in gaps:
        new = replace(new, positionals=old.positionals, groups=())
    if "groups" in gaps:
        new = replace(new, groups=())
    if "evidence" in gaps:
        new = replace(new, bool_const_params=old.bool_const_params)
    if old.from_help != new.from_help:
        new = replace(new, runnable=old.runnable)  # A usage line only hints at whether a subcommand is needed.
    if "settings" in gaps:
        old, new = _with_one_parser(old, new)
    return old, new


def help_spellings(command: Command, gaps: Collection[Facet]) -> tuple[str, ...] | None:
    """The spellings that print the command's help, or None if its settings only assume them."""
    if "flags" in gaps:
        return None
    if command.from_help:
        return command.settings.help or None
    return None if "settings" in gaps else command.settings.help


def _only_its_path(old: Command, new: Command) -> Command:
    """The reference, with what the candidate's parent says of the command."""
    return _taking(old, new, ("path", "aliases", "hidden", "deprecated", "experimental", "help_page", "unknown"))


def _taking(target: AnyPart, source: Part, fields: Collection[str]) -> AnyPart:
    """The target with these fields of the source."""
    return replace(target, **{field: getattr(source, field) for field in fields})


def _with_flags(command: Command, change: Callable[[Flag], Iterator[Flag]]) -> Command:
    return replace(
        command,
        local_flags=tuple(changed for flag in command.local_flags for changed in change(flag)),
        inherited_flags=tuple(changed for flag in command.inherited_flags for changed in change(flag)),
    )


def _without(command: Command, names: Collection[str]) -> Command:
    return replace(
        command,
        local_flags=tuple(flag for flag in command.local_flags if flag.name not in names),
        inherited_flags=tuple(flag for flag in command.inherited_flags if flag.name not in names),
        groups=groups_without(command.groups, names),
    )


def _with_help_in_settings(old: Command, new: Command, old_gaps: Facets, new_gaps: Facets) -> tuple[Command, Command]:
    """A `--help` that one side declares as an ordinary flag is the help that the other side has built in."""
    if old.settings.help == new.settings.help and old_gaps == new_gaps:
        return old, new
    old_flag, new_flag = _help_flag(old), _help_flag(new)
    if old_flag and not new_flag and "--help" in new.settings.help:
        old = _as_built_in(old, old_flag)
    elif new_flag and not old_flag and "--help" in old.settings.help:
        new = _as_built_in(new, new_flag)
    return old, new


def _help_flag(command: Command) -> Flag | None:
    return next((flag for flag in command.flags if "--help" in flag.spellings), None)


def _as_built_in(command: Command, flag: Flag) -> Command:
    spellings = tuple(sorted({*command.settings.help, *flag.spellings}))
    return replace(_without(command, {flag.name}), settings=replace(command.settings, help=spellings))


def _without_excluded(old: Command, new: Command) -> tuple[Command, Command]:
    """An excluded flag is kept only because lines need it. That matters only if they did not need it before."""
    names = {flag.name for flag in old.flags if "flags" in flag.unknown}
    needed_again = {flag.name for flag in new.flags if "flags" in flag.unknown} & names
    return _without(old, names), _without(new, needed_again)


def _without_stale_mentions(old: Command, new: Command) -> Command:
    """The candidate without the flags that have left its parser, although a hand-written help page still has them."""
    if old.from_help or new.from_help:
        return new
    parsed = {spelling for flag in old.flags if not flag.from_help for spelling in flag.spellings + flag.negations}
    return _without(new, {flag.name for flag in new.flags if flag.from_help and parsed.intersection(flag.spellings)})


def _spellings(command: Command) -> set[str]:
    return {spelling for flag in command.flags for spelling in flag.spellings + flag.negations}


def _without_unseen(command: Command, other: Command) -> Command:
    """The command without the hidden flags that the other side has no means to list."""
    listed = _spellings(other)
    hidden = (flag for flag in command.flags if flag.hidden)
    return _without(command, {flag.name for flag in hidden if listed.isdisjoint(flag.spellings + flag.negations)})


def _restated(command: Command, other: Command, gaps: Facets) -> Command:
    """The command with its flags in terms that both sides have, so that they can be matched."""
    theirs = {spelling: flag for flag in other.flags for spelling in flag.spellings}
    names = {flag.name for flag in command.flags}

    def restate(flag: Flag) -> Iterator[Flag]:
        twins = [theirs[spelling] for spelling in flag.spellings + flag.negations if spelling in theirs]
        unknown = gaps.union(flag.unknown, *(twin.unknown for twin in twins))
        if "spellings" in unknown:
            short = (f"-{flag.shorthand}",) if flag.shorthand else ()
            flag = replace(flag, spellings=(f"--{flag.name}", *short), negations=(), dest="")
        if "evidence" in unknown:
            flag = replace(flag, alias_of="", dest="")
        negation = next((theirs[spelling] for spelling in flag.negations if spelling in theirs), None)
        if "defaults" in unknown and flag.spellings and negation and negation.name not in names:
            # The other side lists `--no-x` by itself, and cannot say what it sets.
            yield replace(flag, negations=())
            yield replace(negation, spellings=flag.negations, negations=())
        else:
            yield flag

    return _with_flags(command, restate)


def _with_parameters_as_before(old: Command, new: Command, old_gaps: Facets, gaps: Facets) -> Command:
    """The candidate, with the reference's account of whatever is unknown of each parameter that lives on."""
    positive = {flag.name: flag.spellings for flag in reversed(list(halves(new)))}
    flags = {now.name: was for was, now in FlagMatch(old, new).kept if now.spellings == positive[now.name]}
    positionals = {now[0].name: was[0] for was, now in match_places(old.positionals, new.positionals).items()}

    def as_before(now: AnyParameter, was: AnyParameter | None) -> AnyParameter:
        if was is None:
            return now
        unknown = gaps.union(was.unknown, now.unknown)
        if "required" in unknown and (was.required or "required" in old_gaps.union(was.unknown)):
            now = replace(now, required=was.required)
        one_source = (old.from_help or was.from_help) == (new.from_help or now.from_help)
        if isinstance(was, Flag) and isinstance(now, Flag):
            now = _flag_as_before(was, now, unknown)
        return _values_as_before(was, now, unknown, one_source=one_source)

    new = _with_flags(new, lambda flag: iter([as_before(flag, flags.get(flag.name))]))
    return replace(new, positionals=tuple(as_before(p, positionals.get(p.name)) for p in new.positionals))


def _flag_as_before(was: Flag, now: AnyFlag, unknown: Facets) -> AnyFlag:
    """A change in whether the flag takes a value is kept, unless the flag itself says that even this is unknown."""
    if "arity" in was.unknown + now.unknown:
        return _taking(now, was, (*_ARITY_FIELDS, "no_opt", "type"))
    both_bare = bool(was.no_opt and now.no_opt)
    if "arity" in unknown and (both_bare or _is_switch(was) == _is_switch(now)):
        now = _taking(now, was, _ARITY_FIELDS)
    if "types" in unknown and _is_switch(was) and _is_switch(now):
        now = replace(now, repeat=was.repeat)  # Counting is a type.
    if "defaults" in unknown and (both_bare or was.arity == now.arity):
        now = replace(now, no_opt=was.no_opt)
    return now


def _is_switch(parameter: Parameter) -> bool:
    return parameter.arity == "0"


def _values_as_before(was: Parameter, now: AnyParameter, unknown: Facets, *, one_source: bool) -> AnyParameter:
    """Choices and defaults are compared where both sides state them."""
    choices = now.accepts.choices
    for facet in unknown:
        now = _taking(now, was, _PARAMETER_FIELDS.get(facet, ()))
    if "values" in unknown and choices is not None and was.accepts.choices is not None:
        now = replace(now, accepts=replace(was.accepts, choices=choices))
    if "types" in unknown and _is_switch(was) == _is_switch(now):
        now = replace(now, type=was.type)
    if "defaults" in unknown and not _states_another_default(was, now, one_source=one_source):
        now = _taking(now, was, _DEFAULT_FIELDS)
    return now


def _states_another_default(was: Parameter, now: Parameter, *, one_source: bool) -> bool:
    if not was.default or not now.default:
        return False
    if _is_switch(was) != _is_switch(now) or (was.type != now.type and {was.default, now.default} <= _ZEROS):
        return False
    if one_source:  # An author's remark on the default says nothing against the zero that a parser leaves out.
        return bool(was.help_default) == bool(now.help_default) or _ZEROS.isdisjoint((was.default, now.default))
    if _is_switch(was):
        return False
    # A help page words a list, a path or a truth value in its own way, and a parser in another.
    plain = all(_PLAIN_WORD.fullmatch(side.default) for side in (was, now))
    return plain and was.default.lower() != now.default.lower()


def _with_one_parser(old: Command, new: Command) -> tuple[Command, Command]:
    """Both sides on the reference's parser, without the leniencies that could explain a loss away."""
    shared = replace(old.settings, abbreviations=False, unknown_options=False, normalizes=(), command_matching=())
    if old.from_help and new.from_help and not new.settings.optional_values_attached:
        shared = replace(shared, optional_values_attached=False)  # The reference's page may have had no such flag.
    new = _taking(new, old, ("resets", "reset_values"))
    return replace(old, settings=shared), replace(new, settings=replace(shared, help=new.settings.help))
