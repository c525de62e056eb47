"""How argparse reads words: it sorts them into flags and values first, then matches positionals run by run.

Where Python versions differ, this follows the stricter, older behaviour.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from interface_snapshot.surface.binding.level import Level, Word
from interface_snapshot.surface.binding.values import EMPTY_FILE, NEGATIVE_NUMBER, domains
from interface_snapshot.surface.model import Flag, Positional

# A command line's shape has one letter per word: F for a flag, V for a value and "-" for the first `--`.
_FLAG_SHAPES = {"?": "V?", "*": "V*", "+": "V+", "...": "[VF]*"}
_SUBCOMMAND = Positional("subcommand", "string", required=True, arity="...")


class _Option(NamedTuple):
    spelling: str
    flag: Flag | None
    attached: str | None = None


def scan(level: Level, words: Sequence[Word], *, has_subcommands: bool) -> list[Word]:
    """Bind the command's own flags and positionals, and return the subcommand with its words."""
    if marks := level.settings.fromfile_chars:
        words = [word for word in words if not (word.text[1:] == EMPTY_FILE and word.text[0] in marks)]
    if level.settings.intermixed:
        words = _Scanner(level, words, has_subcommands).without_flags()
    return _Scanner(level, words, has_subcommands).run()


def refuses_nothing_given(positional: Positional) -> bool:
    """A variadic positional that gets no word has its default, or the empty list, checked against its choices."""
    accepts = positional.accepts
    if positional.arity != "*" or (accepts.choices is None and accepts.minimum is None):
        return False
    return not (positional.default and isinstance(domains(positional)[0].convert(positional.default), str))


class _Scanner:
    def __init__(self, level: Level, words: Sequence[Word], has_subcommands: bool) -> None:
        self.level = level
        self.settings = level.settings
        self.words = words
        self.waiting = [*level.command.positionals, *[_SUBCOMMAND] * has_subcommands]
        self.subcommand: list[Word] = []
        texts = [word.text for word in words]
        end = texts.index("--") if "--" in texts else len(texts)
        self.options = {index: option for index in range(end) if (option := self._classify(texts[index]))}
        self.shape = "".join("-" if i == end else "F" if i in self.options else "V" for i in range(len(texts)))

    def run(self) -> list[Word]:
        for word in self.words:
            if word.text and word.text[0] in self.settings.fromfile_chars:
                self.level.refuse("argument_file", word.text)
        at = 0
        while (next_flag := self.shape.find("F", at)) >= 0:
            if next_flag > at and (after := self._positionals(at)) > at:
                at = after
                continue
            self._leave_over(at, next_flag)
            at = self._flag(next_flag)
        self._leave_over(self._positionals(at), len(self.words))
        return self.subcommand

    def without_flags(self) -> list[Word]:
        kept, at = [], int(bool(self.waiting) and self.shape[:1] == "-")  # Positionals drop a leading `--` even now.
        needs = [flag.spelling for flag in self.level.command.flags if flag.required]
        if at and (needs or any(group.kind == "one_of" for group in self.level.command.groups)):
            self.level.refuse("missing_required", " ".join(needs))  # This pass asks for them, and can see no flag.
        while at < len(self.words):
            if at in self.options and self.options[at].flag:
                at = self._flag(at)
            else:
                kept.append(self.words[at])
                at += 1
        return kept

    def _classify(self, text: str) -> _Option | None:
        known = self.level.options
        if text in known:
            return _Option(text, known[text])
        if len(text) < 2 or text[0] not in self.settings.prefix_chars:
            return None
        name, equals, attached = text.partition("=")
        if name in known:
            return _Option(name, known[name], attached)
        if text[1] in self.settings.prefix_chars:
            matches = [_Option(s, known[s], attached if equals else None) for s in self._abbreviated(name)]
        else:
            matches = [_Option(s, known[s]) for s in self._abbreviated(text)]
            matches += [_Option(text[:2], known[text[:2]], text[2:])] if text[:2] in known else []
        if len(matches) > 1:
            self.level.refuse("ambiguous_flag", name)
        if matches:
            return matches[0]
        is_number = NEGATIVE_NUMBER.fullmatch(text) and not any(map(NEGATIVE_NUMBER.fullmatch, known))
        return None if is_number or " " in text else _Option(name, None)

    def _abbreviated(self, prefix: str) -> list[str]:
        """`allow_abbrev` has no say over spellings with one dash."""
        allowed = self.settings.abbreviations or (len(prefix) > 1 and prefix[1] not in self.settings.prefix_chars)
        return [s for s in self.level.options if s.startswith(prefix)] if allowed else []

    def _flag(self, at: int) -> int:
        spelling, flag, attached = self.options[at]
        position = self.words[at].position
        if flag is None:
            self._leave_over(at, at + 1)
            return at + 1
        while attached and flag.arity == "0" and spelling[1:2] not in self.settings.prefix_chars:
            following = self.level.options.get(spelling[0] + attached[0])
            if following is None:
                break
            self.level.give(flag, [], position, spelling)
            spelling, flag, attached = spelling[0] + attached[0], following, attached[1:] or None
        shape = re.compile(_FLAG_SHAPES.get(flag.arity, f"V{{{flag.arity}}}"))
        if attached is not None:
            if not shape.fullmatch("V"):
                self.level.refuse("unexpected_value" if flag.arity == "0" else "missing_value", spelling)
            self.level.give(flag, [attached], position, spelling)
            return at + 1
        found = shape.match(self.shape, at + 1)
        if not found:
            self.level.refuse("missing_value", spelling)
        end = found.end() if found else at + 1
        self.level.give(flag, [word.text for word in self.words[at + 1 : end]], position, spelling)
        return end

    def _positionals(self, at: int) -> int:
        """Give this run of values to as many waiting positionals as can be satisfied, even with nothing."""
        end = f"{self.shape}F".index("F", at)
        spare, served = self.shape.count("V", at, end), 0
        while served < len(self.waiting) and _least(self.waiting[served]) <= spare:
            spare -= _least(self.waiting[served])
            served += 1
        owed = sum(map(_least, self.waiting[:served]))
        for positional in self.waiting[:served]:
            least, start = _least(positional), at
            owed -= least
            extra = spare if positional.variadic else int(positional.arity) - least
            extra = extra if extra <= spare else 0
            spare -= extra
            at = len(self.shape) if positional.arity == "..." and not owed else self._past(at, least + extra)
            self._assign(positional, start, at)
        del self.waiting[:served]
        return at

    def _past(self, at: int, values: int) -> int:
        """The index after so many values, and after a `--` among or beside them."""
        return at + values + ("-" in self.shape[at : at + values + 1])

    def _assign(self, positional: Positional, start: int, end: int) -> None:
        words = [self.words[i] for i in range(start, end) if self.shape[i] != "-" or positional.arity == "..."]
        if positional is _SUBCOMMAND:
            self.subcommand = words
        elif words:
            self.level.give(positional, [word.text for word in words], words[0].position)
        elif refuses_nothing_given(positional):
            self.level.refuse("missing_required", positional.key)

    def _leave_over(self, start: int, end: int) -> None:
        for index in range(start, end):
            if index in self.options and not self.settings.unknown_options:
                self.level.refuse("unknown_flag", self.options[index].spelling)
            elif not self.settings.extra_args:
                self.level.refuse("unexpected_argument", self.words[index].text)
            self.level.extras.append(self.words[index].text)


def _least(positional: Positional) -> int:
    return positional.required * (1 if positional.variadic else int(positional.arity))
