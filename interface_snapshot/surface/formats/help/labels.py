"""The `deprecated` and `experimental` labels in help text."""

import re
from typing import TypeVar

from msgspec.structs import replace

from interface_snapshot.surface.model import Command, Flag

Labelled = TypeVar("Labelled", Command, Flag)


def _label(word: str) -> re.Pattern[str]:
    """The word first and followed by punctuation, or opening a bracket. "List deprecated packages" has no label."""
    leading = rf"^\W*{word}(?:[*_`]*(?: ?[:.,;!\u2013\u2014(\[]| -+ |-+ |$).*|\*.*)"
    bracketed = rf"(?<=[(\[]){word}(?![\w|/-])[^)\]]*"
    return re.compile(f"{leading}|{bracketed}", re.IGNORECASE)


_DEPRECATED = _label("deprecated")
_EXPERIMENTAL = _label("experimental")
_MESSAGE_LENGTH = 200


def labelled(subject: Labelled, help_text: str) -> Labelled:
    """The flag or command with the marks that its help carries. What its framework has marked stays."""
    lowered = help_text.lower()
    if "deprecated" not in lowered and "experimental" not in lowered:
        return subject
    text = " ".join(help_text.split())
    deprecation = _DEPRECATED.search(text)
    message = deprecation[0][:_MESSAGE_LENGTH] if deprecation else ""
    experimental = _EXPERIMENTAL.search(text) is not None
    return replace(subject, deprecated=subject.deprecated or message, experimental=subject.experimental or experimental)


def with_labels(command: Command) -> Command:
    """The command with the marks that its own summary and those of its flags carry."""
    return replace(
        labelled(command, command.summary),
        local_flags=tuple(labelled(flag, flag.summary) for flag in command.local_flags),
        inherited_flags=tuple(labelled(flag, flag.summary) for flag in command.inherited_flags),
    )
