"""Recognise a reviewed change whose finding no longer blocks, although the change that it names is there.

Such a record was written when only declarations were compared. It excuses nothing, but it is no mistake either, so
it may take the steps of its lifecycle.
"""

from interface_snapshot.compare.findings import Identity
from interface_snapshot.compare.pairs import CommandPair
from interface_snapshot.compare.rules.default_rules import default_text
from interface_snapshot.compare.rules.flag_rules import repetition
from interface_snapshot.compare.rules.positional_rules import kept_positionals
from interface_snapshot.surface.binding.values import same_text
from interface_snapshot.surface.model import Flag, Parameter
from interface_snapshot.surface.tree import Surface


def formerly_blocking(old: Surface, new: Surface, identity: Identity) -> bool:
    """Whether a declaration changed from the record's `before` to its `after`, in a way that may now pass."""
    kind, path, key, _, before, after = identity
    old_command, new_command = old.commands.get(path), new.resolve(path)
    if not old_command or not new_command or before == after:
        return False
    pair = CommandPair(old, new, old_command, new_command)
    for was, now in (*pair.flags.kept, *kept_positionals(pair)):
        if was.key == key:
            return _declares(was, kind, before) and _declares(now, kind, after)
    return False


def _declares(parameter: Parameter, kind: str, text: str) -> bool:
    if kind in ("flag_default_changed", "positional_default_changed"):
        return same_text(default_text(parameter), text)
    if kind == "converter_changed":  # A policy may have made it block.
        return parameter.accepts.converter == text
    if not isinstance(parameter, Flag):
        return False
    if kind == "flag_type_changed":
        return parameter.type == text
    if kind == "flag_no_opt_changed":
        return same_text(parameter.no_opt, text)
    return kind == "flag_repeatability_changed" and repetition(parameter) == text
