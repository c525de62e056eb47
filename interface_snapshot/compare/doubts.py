"""What a finding about a bound value is worth when no run of the program shows its effect.

A parser can say that a line binds another value, but not what the program makes of that. One value for another is
very likely a break. Four changes are more often harmless, and so only warn until a run shows otherwise:

    default=30      ->  default=None       a value becomes unset, or the reverse: the program may supply it later
    "INFO"          ->  "info"             only letter case differs
    dest="source"   ->  dest="origin"      a destination moves, and the program reads the new one
    envvar="ZONE"   ->  nothing            the help still names the variable, so the program may read it itself
"""

import re

from msgspec import UNSET

from interface_snapshot.compare.findings import Finding
from interface_snapshot.compare.pairs import CommandPair
from interface_snapshot.compare.rules.converter_rules import VALUE_CHANGED, values_in
from interface_snapshot.compare.rules.positional_rules import kept_positionals
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.bound_values import is_comparable, show, show_both
from interface_snapshot.surface.model import Parameter
from interface_snapshot.surface.tree import Surface

_DEFAULTS = frozenset({"flag_default_changed", "positional_default_changed", "default_respelled"})
_UNSET_DEFAULTS = frozenset({"default_dropped", "default_became_unset"})
_MOVED_DESTINATIONS = frozenset(
    {"flag_became_alias", "flag_destination_split", "flag_destination_reassigned", "switch_stored_elsewhere"}
)
_OTHER_VALUES = frozenset(
    {
        VALUE_CHANGED.kind,
        "env_var_order_changed",
        "env_var_reinterpreted",
        "env_var_removed",
        "flag_no_opt_changed",
        "flag_reset_value_changed",
        "injected_value_changed",
        "value_reinterpreted",
    }
)
_BOUND_VALUES = _DEFAULTS | _UNSET_DEFAULTS | _MOVED_DESTINATIONS | _OTHER_VALUES

# How findings word a value that says "nothing was given". False is a value: it turns something off.
_UNSET_TEXTS = frozenset({"", '""', "none", "null", "[]", "{}"})


def is_about_a_bound_value(finding: Finding) -> bool:
    """Whether both parsers take the finding's line and each word plays its old part, so that only a value differs."""
    if finding.witness and finding.witness.effect == "rejected":
        return False
    if finding.kind == "flag_no_opt_changed" and not finding.after:
        return False  # The flag can no longer be given bare.
    return finding.kind in _BOUND_VALUES


def only_warns(finding: Finding, old: Surface, new: Surface) -> bool:
    """Whether the finding is too doubtful to block, given that no run showed a difference."""
    if not is_about_a_bound_value(finding):
        return False
    if finding.kind in _UNSET_DEFAULTS or finding.kind in _MOVED_DESTINATIONS:
        return True
    if finding.kind == "env_var_removed":
        return _help_names(finding.before, finding, old, new)
    values = values_of(finding, old, new)
    return values is not None and is_doubtful(*values)


def is_doubtful(was: str, now: str) -> bool:
    """Whether one of two values, as findings word them, is unset, or they differ only in letter case."""
    return was in _UNSET_TEXTS or now in _UNSET_TEXTS or (was != now and was.casefold() == now.casefold())


def values_of(finding: Finding, old: Surface, new: Surface) -> tuple[str, str] | None:
    """What the reference and the candidate bind, as findings word it. None where that is unknown."""
    if finding.kind in ("flag_no_opt_changed", "flag_reset_value_changed"):
        return finding.before, finding.after
    if finding.kind == "injected_value_changed":
        return finding.before.partition("=")[2], finding.after.partition("=")[2]
    if finding.kind == VALUE_CHANGED.kind:
        return values_in(finding.after)
    parameters = _parameters(finding, old, new)
    if parameters is None:
        return None
    was, now = parameters
    if finding.kind in _DEFAULTS:
        if was.binds and now.binds and is_comparable(was.binds.omitted) and is_comparable(now.binds.omitted):
            return show_both(was.binds.omitted, now.binds.omitted)
        return finding.before, finding.after
    if finding.kind == "env_var_reinterpreted" and was.binds:
        name, _, text = finding.before.partition("=")
        reading = was.binds.variables.get(name, {}).get(text, UNSET)
        return None if reading is UNSET else (show(reading), finding.after)
    if finding.kind == "value_reinterpreted" and finding.witness:
        return _as_declared(was, old, finding.witness.argv), _as_declared(now, new, finding.witness.argv)
    return None


def _as_declared(parameter: Parameter, surface: Surface, words: tuple[str, ...]) -> str:
    """What the binder says that the line gives the parameter."""
    for values in reversed(bind(surface, words).values()):
        if parameter.slot in values:
            return " ".join(values[parameter.slot])
    return ""


def _help_names(variable: str, finding: Finding, old: Surface, new: Surface) -> bool:
    texts = []
    if command := new.resolve(finding.path):
        texts.append(command.summary)
    if parameters := _parameters(finding, old, new):
        texts += [parameters[1].summary, parameters[1].help_default]
    return any(variable in re.findall(r"\w+", text) for text in texts)


def _parameters(finding: Finding, old: Surface, new: Surface) -> tuple[Parameter, Parameter] | None:
    """The finding's flag or positional, and its successor."""
    command, successor = old.commands.get(finding.path), new.resolve(finding.path)
    if command is None or successor is None:
        return None
    pair = CommandPair(old, new, command, successor)
    for was, now in (*pair.flags.kept, *kept_positionals(pair)):
        if was.key == finding.flag:
            return was, now
    return None
