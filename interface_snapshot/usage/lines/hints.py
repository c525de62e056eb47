"""One sentence on how to mend a word that was refused. Each function returns "" if it has no advice."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from interface_snapshot.surface.binding.binder import Binding
from interface_snapshot.surface.binding.level import label
from interface_snapshot.surface.binding.values import Domain, Refusal, domains
from interface_snapshot.surface.model import Parameter
from interface_snapshot.surface.tree import Surface

_COMPARED_WORDS = 30
_LISTED_WORDS = 10
_LONGEST_WORD = 100
_DEEPEST_PATH = 64
_SIMILARITY = 0.65


def command_hint(surface: Surface, path: str) -> str:
    """Advice for a path that reaches no command."""
    root = surface.root.path
    if surface.resolve(f"{root} {path}"):
        return f"An id starts with the root word: `{root} {path}`."
    reached = ""
    for word in path.split(" ", _DEEPEST_PATH):
        child = surface.child(reached, word)
        if child:
            reached = child.path
        elif reached == root and word == root:
            return "Leave the root word out."
        else:
            return nearest_command_hint(surface, reached, word)
    return ""


def nearest_command_hint(surface: Surface, group: str, word: str) -> str:
    """Advice for a word that names none of a group's subcommands."""
    visible = [name for name, path in surface.words(group).items() if not surface.commands[path].hidden]
    return _did_you_mean(nearest(word, visible))


def subcommand_hint(surface: Surface, path: str) -> str:
    """Advice for a line that ends at a group."""
    names = [child.name for child in surface.children(path) if not child.hidden]
    return f"Add a subcommand: {_listing(names)}." if names else ""


def flag_hint(binding: Binding, token: str) -> str:
    """Advice for a flag that is unknown where it stands."""
    spellings: dict[str, str] = {}  # By name without dashes.
    for level in binding.levels:
        if token in level.options:
            return f"It belongs to `{level.command.path}`; put it right after that command."
        for word, flag in level.options.items():
            if not flag.hidden:
                spellings[word.lstrip("-")] = word
    name = token.lstrip("-")
    close = nearest(name, spellings)
    if not close and len(name) > 2:
        close = next((known for known in spellings if known.startswith(name)), "")
    return _did_you_mean(spellings[close]) if close else ""


def value_hint(binding: Binding, token: str) -> str:
    """Advice for a value that its parameter refuses."""
    refusal = refusing_parameter(binding, token)
    if refusal is None:
        return ""
    parameter, domain = refusal
    return f"{label(parameter)} takes: {_describe(domain)}."


def refusing_parameter(binding: Binding, token: str) -> tuple[Parameter, Domain] | None:
    """The parameter that was given this value and refuses it, with what it accepts in that place."""
    for level in binding.levels:
        for use in level.uses:
            accepted = domains(use.parameter)
            for index, value in enumerate(use.values):
                domain = accepted[index % len(accepted)]
                if value == token and isinstance(domain.convert(value), Refusal):
                    return use.parameter, domain
    return None


def required_hint(binding: Binding, token: str) -> str:
    """Advice for a required parameter that is missing."""
    for level in binding.levels:
        parameters: tuple[Parameter, ...] = (*level.command.flags, *level.command.positionals)
        for parameter in parameters:
            if parameter.env and label(parameter) == token:
                return f"Give it, or set {parameter.env[0]} when running the command."
    return ""


def nearest(word: str, known: Iterable[str]) -> str:
    """The known word that is most like this one, or "". Among many, only those that sort close by are compared."""
    ordered = sorted(known)
    first = bisect_left(ordered, word) - _COMPARED_WORDS // 2
    first = max(min(first, len(ordered) - _COMPARED_WORDS), 0)
    neighbours = ordered[first : first + _COMPARED_WORDS]
    matches = get_close_matches(word[:_LONGEST_WORD], neighbours, n=1, cutoff=_SIMILARITY)
    return matches[0] if matches else ""


def _did_you_mean(word: str) -> str:
    return f"Did you mean `{word}`?" if word else ""


def _describe(domain: Domain) -> str:
    accepts = domain.accepts
    if accepts.choices:
        return _listing(accepts.choices)
    parts = [domain.type]
    if accepts.minimum is not None:
        parts.append(f"above {accepts.minimum}" if accepts.minimum_open else f"at least {accepts.minimum}")
    if accepts.maximum is not None:
        parts.append(f"below {accepts.maximum}" if accepts.maximum_open else f"at most {accepts.maximum}")
    return ", ".join((*parts, *accepts.path, *accepts.formats))


def _listing(words: Sequence[str]) -> str:
    listed = ", ".join(word[:_LONGEST_WORD] for word in words[:_LISTED_WORDS])
    if len(words) > _LISTED_WORDS:
        return f"{listed} and {len(words) - _LISTED_WORDS:,} more"
    return listed
