"""What a documented line means to a CLI, given that some of its words can be anything."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from interface_snapshot.surface.binding.binder import Binding, bind, subcommand
from interface_snapshot.surface.exclusions import is_excluded
from interface_snapshot.surface.model import Command
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.documents.command_lines import DocumentedLine, DocumentedWord
from interface_snapshot.usage.lines.legacy import flag_uses

_FLAG_WITH_VALUE = re.compile(r"--?\w[\w.-]*=")
_ANY_FLAG = "<option>"
_STANDS_FOR_FLAGS = re.compile(r"^\[|^-|opt|flag", re.IGNORECASE)
# Placeholders without any mark, where the program has no subcommand of that name.
_STANDS_FOR_COMMAND = re.compile(
    r"(?:(?:my|your|some|any)[-_]?)?(?:sub-?)?(?:command|cmd)s?(?:[-_]?name)?|options|args"
)

_VERSION = re.compile(r"(?:version )?v?\d+(?:\.\w+)+|v?\d+$")
_COMMAND_NAME = re.compile(r"[a-z][\w:.-]*(?<![:.])")
_VERB_FORM = re.compile(r"[a-z]{3,}(?:ed|ing)")
_SENTENCE_END = re.compile(r"[a-z][.?!:]$")
_PROSE_WORDS = frozenset(
    {"is", "are", "was", "were", "has", "have", "will", "can", "cannot", "could", "does", "did", "should", "the", "by"}
)


class Reading(NamedTuple):
    """The part of a line that can be judged, as the binder reads it."""

    words: Sequence[DocumentedWord]
    argv: Sequence[str]  # One for each of `words`.
    binding: Binding


def read_line(surface: Surface, line: DocumentedLine, excluded: Sequence[str] = ()) -> Reading | None:
    """None if the line is prose or output after all, or uses one of the `excluded` subtrees and flags."""
    if not line.certain and _is_prose(surface, line):
        return None
    words = _judged_words(surface, line.words)
    argv = [_text_to_bind(word) for word in words]
    binding = bind(surface, argv)
    if _uses_excluded(surface, binding, excluded):
        return None
    return Reading(words, argv, binding)


def has_literal_flag(word: DocumentedWord) -> bool:
    """Whether a word is literal up to its value, as `--limit=$N` is."""
    return word.literal or _FLAG_WITH_VALUE.match(word.text) is not None


def _uses_excluded(surface: Surface, binding: Binding, excluded: Sequence[str]) -> bool:
    """Whether a line uses something that the policy or the snapshot's own rules leave out."""
    rules = surface.snapshot.rules
    entries = {*excluded, *rules.excluded_command_subtrees}
    if not entries and not rules.excluded_flags:
        return False
    words = [problem.token for problem in binding.problems] + binding.levels[-1].extras[:1]
    if any(word.startswith("--") and word[2:] in rules.excluded_flags for word in words):
        return True
    for level in binding.levels:
        for _, flag in flag_uses(level):
            words += (*flag.spellings, *flag.negations)
    for level in binding.levels:
        path = level.command.path
        if is_excluded(path, entries) or any(is_excluded(f"{path} {word}", entries) for word in words):
            return True
    return False


def _text_to_bind(word: DocumentedWord) -> str:
    if word.text.startswith("-") and not has_literal_flag(word):
        return _ANY_FLAG
    return word.text


def _judged_words(surface: Surface, words: Sequence[DocumentedWord]) -> list[DocumentedWord]:
    """The words up to the first that may be any subcommand. One that stands for a group's flags is passed over."""
    judged: list[DocumentedWord] = []
    for index, word in enumerate(words):
        is_known = has_literal_flag(word) and not _STANDS_FOR_COMMAND.fullmatch(word.text)
        group = None if is_known else _group_awaiting_subcommand(surface, judged)
        if group is None or subcommand(surface, group, word.text):
            judged.append(word)
            continue
        following = next((later.text for later in words[index + 1 :] if later.literal), "")
        if not _STANDS_FOR_FLAGS.search(word.text) or not subcommand(surface, group, following):
            break
    return judged


def _group_awaiting_subcommand(surface: Surface, words: Sequence[DocumentedWord]) -> Command | None:
    """The group that would take the next word for the name of a subcommand."""
    argv = [_text_to_bind(word) for word in words]
    groups = [level.command for level in bind(surface, argv).levels if surface.children(level.command.path)]
    if not groups:
        return None
    name = surface.children(groups[-1].path)[0].name
    takes_it = any(level.position == len(argv) for level in bind(surface, [*argv, name]).levels)
    return groups[-1] if takes_it else None


def _is_prose(surface: Surface, line: DocumentedLine) -> bool:
    """Whether text that starts with the program's name reads like a sentence, a version or another language."""
    argv, root = line.argv, surface.root
    if not argv or argv[0].startswith("-") or subcommand(surface, root, argv[0]):
        return argv[:1] == ("-",) and bool(surface.children(root.path))
    if _VERSION.match(" ".join(argv[:2])) or not _PROSE_WORDS.isdisjoint(argv) or argv[0] in ("=", "==", ":"):
        return True
    has_flag = any(word.startswith("-") for word in argv)
    starts_with_verb = len(argv) > 1 and _is_verb(argv[0], surface.words(root.path))
    if not has_flag and (starts_with_verb or _SENTENCE_END.search(argv[-1])):
        return True
    needs_subcommand = surface.children(root.path) and not root.positionals and not root.settings.default_command
    return bool(needs_subcommand) and line.words[0].literal and not _COMMAND_NAME.fullmatch(argv[0])


def _is_verb(word: str, commands: Iterable[str]) -> bool:
    """Whether a word reads as `upgraded` does. `upgraed` only ends like one: it is a slip for a command's name."""
    if not _VERB_FORM.fullmatch(word):
        return False
    return not any(set(word) == set(name) and not word.startswith(name[:-1]) for name in commands)
