"""The marks `deprecated` and `experimental`, as help texts and notices state them.

A mark frees its flag or command from promises, so the word counts only where it is clearly about that very thing:

    Deprecated: use --sku                       first, and followed by punctuation
    (experimental) Wrap it                      in a bracket that starts the help
    Go fast (deprecated since 1.2). Or not.     in a bracket that ends the first sentence
    Warning: --rush is deprecated.              a notice, which the program prints when the flag is used

These are no marks: "List deprecated packages", "json, csv or yaml (experimental)", "Overwrite (deprecated spelling:
--clobber)". The root command has none, or one remark would free the whole program.
"""

import re
from typing import TypeVar

from msgspec.structs import replace

from interface_snapshot.surface.model import Command, Flag

Labelled = TypeVar("Labelled", Command, Flag)

_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?](?:\s|$)")
_BRACKET = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_QUOTES = "'\"`*\u2018\u2019\u201c\u201d"
_WORD = re.compile(r"[-+/]{0,2}\w(?:[\w.-]*\w)?")
# How a text ends where its last word is one value among others: "a, b or c", "a|b", "Format: a or b", "'b'".
_LISTS_VALUES = re.compile(r"(?:\w(?:, ?[\w.-]+,? (?:or|and) |, | ?\| ?)|: [\w.-]+ or )[\w.-]+$|['\"`][\w.-]+['\"`]$")
_NOUN = r"(?:the |use of |using |option |flag |argument |parameter |switch |(?:sub)?command )*"


def labelled(subject: Labelled, help_text: str) -> Labelled:
    """The flag or command with the marks that its help carries. What its framework has marked stays."""
    lowered = help_text.lower()
    if "deprecated" not in lowered and "experimental" not in lowered:
        return subject
    if isinstance(subject, Command) and not subject.parent:
        return subject
    paragraph = " ".join(re.split(r"\n\s*\n", help_text.strip())[0].split())
    experimental = subject.experimental or _label_at("experimental", paragraph, subject) is not None
    message = subject.deprecated
    start = _label_at("deprecated", paragraph, subject)
    if start is not None and not message:
        message = " ".join(help_text.split())[start:]  # What follows may promise how long it stays.
    return replace(subject, deprecated=message, experimental=experimental)


def with_labels(command: Command) -> Command:
    """The command with the marks that its own summary and those of its flags carry."""
    return replace(
        labelled(command, command.summary),
        local_flags=tuple(labelled(flag, flag.summary) for flag in command.local_flags),
        inherited_flags=tuple(labelled(flag, flag.summary) for flag in command.inherited_flags),
    )


def deprecation_notice(subject: Command | Flag, printed: str) -> str:
    """The paragraph in which a run's output names this flag or command as deprecated, or ""."""
    if isinstance(subject, Command):
        names = [subject.path, subject.path.partition(" ")[2], subject.name]
    else:
        names = list(_names(subject))
    one_name = f"[{_QUOTES}]*(?:{'|'.join(map(re.escape, names))})(?![\\w=-])[{_QUOTES}]*"
    named = rf"{_NOUN}{one_name}(?: ?(?:[/,]|and|or) ?{one_name})* ?{_NOUN}"
    if isinstance(subject, Command):
        named = f"(?:{named}|this (?:sub)?command )"
    clause_start = r"(?:^\W*?|[:\].!] |warning )"
    is_deprecated = rf"{clause_start}{named}(?:is|are|was|has been|have been) (?:now )?deprecated\b"
    under_label = rf"\bdeprecat(?:ed|ion ?warning|ion)(?: option| flag| command)?\W? {named}(?:$|[.,;(]|will |is )"
    for paragraph in re.split(r"\n\s*\n", re.sub(r"\x1b\[[0-9;]*m", "", printed)):
        lines = [" ".join(line.split()) for line in paragraph.splitlines()]
        for index, line in enumerate(lines):
            notice = re.search(f"{is_deprecated}|{under_label}", line, re.IGNORECASE)
            if notice and not _is_about_one_name(subject, notice[0]):
                return " ".join(lines[index:])
    return ""


def _label_at(word: str, paragraph: str, subject: Command | Flag) -> int | None:
    """Where the word stands as a label in a help's first paragraph, if it does."""
    if re.match(rf"\W*{word}(?:[*_`]*(?: ?[:.,;!\u2013\u2014(\[]| -+ |-+ |$)|\*)", paragraph, re.IGNORECASE):
        return None if _is_about_one_name(subject, _SENTENCE_END.split(paragraph)[0]) else 0
    for bracket in re.finditer(rf"[(\[]({word}(?![\w|/-])[^)\]]*)[)\]]?", paragraph, re.IGNORECASE):
        before, after = paragraph[: bracket.start()], paragraph[bracket.end() :]
        if _is_label_place(before, after, subject) and not _is_about_one_name(subject, bracket[1]):
            return bracket.start(1)
    return None


def _is_label_place(before: str, after: str, subject: Command | Flag) -> bool:
    """Whether a bracket between these texts starts the help or ends its first sentence. Other brackets do not count."""
    before = _BRACKET.sub("", before).rstrip(" .:*_")
    if not re.search(r"\w", before):
        return True
    after = _BRACKET.sub("", after).lstrip(" *_")
    ends_sentence = not after or after[0] in ".!?:" or after[0].isupper()
    if not ends_sentence or _SENTENCE_END.search(before):
        return False
    last_word = _WORD.findall(before)[-1]
    if last_word in _names(subject):
        return len(_names(subject)) == 1 or not _is_about_one_name(subject, last_word)
    if isinstance(subject, Command) or subject.arity == "0":
        return True
    values = {value.lower() for value in subject.accepts.choices or ()}
    return last_word.lower() not in values and not _LISTS_VALUES.search(before)


def _names(subject: Command | Flag) -> tuple[str, ...]:
    if isinstance(subject, Command):
        return (subject.name, *subject.aliases)
    return (*subject.spellings, *subject.negations)


def _is_about_one_name(subject: Command | Flag, text: str) -> bool:
    """Whether a text picks among the names of a flag or command. A short flag goes along with its only long one."""
    mentioned = set(_WORD.findall(text)).intersection(_names(subject))
    if not mentioned:
        return False
    if isinstance(subject, Command):
        return bool(mentioned.intersection(subject.aliases))
    long_names = {name for name in _names(subject) if len(name) > 2} or set(_names(subject))
    return len(long_names) > 1 or not long_names <= mentioned
