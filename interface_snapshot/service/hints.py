"""One sentence on how to mend a word that was refused."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from interface_snapshot.service.edition import Edition
from interface_snapshot.service.errors import shorten
from interface_snapshot.surface.binding.binder import Binding
from interface_snapshot.surface.binding.level import label
from interface_snapshot.surface.binding.values import Refusal, domains
from interface_snapshot.surface.model import Parameter

_COMPARED = 30
_LISTED = 10


def command_hint(edition: Edition, previous: Edition | None, path: str) -> str:
    """For a path that reaches no command."""
    surface, reached = edition.surface, ""
    root = surface.root.path
    if previous and previous.surface.resolve(path):
        return "The previous revision had this command; see list_changes."
    if surface.resolve(f"{root} {path}"):
        return f"An id starts with the root word: `{root} {path}`."
    for word in path.split(" ", 64):
        if child := surface.child(reached, word):
            reached = child.path
        elif (reached, word) == (root, root):
            return "Leave the root word out."
        else:
            return _did_you_mean(
                word, (w for w, to in surface.words(reached).items() if not surface.commands[to].hidden)
            )
    return ""


def subcommand_hint(edition: Edition, path: str) -> str:
    names = [child.name for child in edition.surface.children(path) if not child.hidden]
    return f"Add a subcommand: {_listing(names)}." if names else ""


def flag_hint(binding: Binding, token: str) -> str:
    for level in binding.levels:
        if token in level.options:
            return f"It belongs to `{level.command.path}`; put it right after that command."
    flags = [flag for level in binding.levels for flag in level.command.flags if not flag.hidden]
    spellings = {word.lstrip("-"): word for flag in flags for word in flag.spellings + flag.negations}
    name = token.lstrip("-")
    longer = [word for word in spellings if len(name) > 2 and word.startswith(name)]
    close = _nearest(name, spellings) or longer[:1]
    return f"Did you mean `{spellings[close[0]]}`?" if close else ""


def value_hint(binding: Binding, token: str) -> str:
    for use in (use for level in binding.levels for use in level.uses):
        kinds = domains(use.parameter)
        for index, value in enumerate(use.values):
            kind = kinds[index % len(kinds)]
            if value == token and isinstance(kind.convert(value), Refusal):
                accepts = kind.accepts
                bounds = [
                    f"{words[is_open]} {bound}"
                    for bound, is_open, words in (
                        (accepts.minimum, accepts.minimum_open, ("at least", "above")),
                        (accepts.maximum, accepts.maximum_open, ("at most", "below")),
                    )
                    if bound is not None
                ]
                wanted = ", ".join((kind.type, *bounds, *accepts.path, *accepts.formats))
                return f"{label(use.parameter)} takes: {_listing(accepts.choices) if accepts.choices else wanted}."
    return ""


def required_hint(binding: Binding, token: str) -> str:
    for level in binding.levels:
        parameters: tuple[Parameter, ...] = (*level.command.flags, *level.command.positionals)
        for parameter in parameters:
            if parameter.env and label(parameter) == token:
                return f"Give it, or set {parameter.env[0]} when running the command."
    return ""


def _did_you_mean(word: str, known: Iterable[str]) -> str:
    return "".join(f"Did you mean `{close}`?" for close in _nearest(word, known))


def _nearest(word: str, known: Iterable[str]) -> list[str]:
    """Among many words, only those that sort close by are compared."""
    ordered = sorted(known)
    first = max(min(bisect_left(ordered, word) - _COMPARED // 2, len(ordered) - _COMPARED), 0)
    return get_close_matches(word[:100], ordered[first : first + _COMPARED], n=1, cutoff=0.65)


def _listing(words: Sequence[str]) -> str:
    more = f" and {len(words) - _LISTED:,} more" if len(words) > _LISTED else ""
    return shorten(", ".join(words[:_LISTED]) + more)
