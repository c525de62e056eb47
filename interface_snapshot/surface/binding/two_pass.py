"""Read a line in two passes: sort its words into flags and values, then match positionals run by run.

`Settings.refinements` says in which details the parser at hand departs from the original.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from interface_snapshot.surface.binding.level import Level, Word
from interface_snapshot.surface.binding.values import EMPTY_FILE, Refusal, default_values, domains
from interface_snapshot.surface.binding.words import is_negative_number
from interface_snapshot.surface.model import Flag, Positional
from interface_snapshot.surface.settings import Settings

# A line's shape has one letter per word: F for a flag, V for a value and "-" for the first `--`.
_OPEN_SHAPES = {"?": "V?", "*": "V*", "+": "V+", "...": "[VF]*"}
_SUBCOMMAND = Positional("subcommand", "string", required=True, arity="...")


class _Option(NamedTuple):
    """A word that looks like a flag."""

    spelling: str
    flag: Flag | None  # None for an unknown one.
    attached: str | None = None
    after_equals: bool = False  # `=` stands before the attached text.
    ambiguous: bool = False


def scan(level: Level, words: Sequence[Word], *, has_subcommands: bool) -> list[Word]:
    """Bind the command's own flags and positionals, and return the subcommand with its words."""
    words = _without_argument_files(level, words)
    scanner = _Scanner(level, words, has_subcommands)
    if not level.settings.intermixed:
        return scanner.run()
    if "intermixed-in-one-pass" in level.settings.refinements:
        return scanner.run_intermixed()
    return _Scanner(level, scanner.take_known_flags(), has_subcommands).run()


def refuses_nothing_given(positional: Positional, settings: Settings) -> bool:
    """Whether an optional positional that gets no word fails the check against its choices."""
    accepts = positional.accepts
    if (accepts.choices is None and accepts.minimum is None) or "defaults-unchecked" in settings.refinements:
        return False
    default = default_values(positional)
    if positional.computed_default:
        return False
    is_refused = bool(default) and isinstance(domains(positional)[0].convert(default[0]), Refusal)
    if positional.arity != "*":
        return is_refused and positional.type == "string"  # A default of another type is not checked.
    if not positional.default:
        return "empty-list-unchecked" not in settings.refinements
    return is_refused or positional.default.startswith("[")  # A list is checked as a whole, and is never a choice.


def _without_argument_files(level: Level, words: Sequence[Word]) -> list[Word]:
    """The words without each `@file`. The binder reads no file, so it refuses all but the empty one."""
    marks = tuple(level.settings.fromfile_chars)
    kept = []
    for word in words:
        if not word.text.startswith(marks):
            kept.append(word)
        elif word.text[1:] != EMPTY_FILE:
            level.refuse("argument_file", word.text)
            kept.append(word)
    return kept


class _Classifier:
    """The first pass: which words are flags."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.settings = level.settings
        self.known = level.options

    def classify(self, text: str) -> _Option | None:
        """None for a value."""
        if text in self.known:
            return _Option(text, self.known[text])
        if len(text) < 2 or text[0] not in self.settings.prefix_chars:
            return None
        name, _, attached = text.partition("=")
        if name in self.known:
            return _Option(name, self.known[name], attached, after_equals=True)
        matches = self._long_matches(text) if text[1] in self.settings.prefix_chars else self._short_matches(text)
        if len(matches) > 1:
            return matches[0]._replace(spelling=name, ambiguous=True)
        if matches:
            return matches[0]
        if " " in text or (is_negative_number(text, self.settings) and not self._has_number_flags):
            return None
        return _Option(name, None)

    @cached_property
    def _has_number_flags(self) -> bool:
        return any(is_negative_number(spelling, self.settings) for spelling in self.known)

    def _long_matches(self, text: str) -> list[_Option]:
        return self._completed(text) if self.settings.abbreviations else []

    def _short_matches(self, text: str) -> list[_Option]:
        """A word with one dash may abbreviate a spelling such as `-name`, or begin with a short flag."""
        refinements = self.settings.refinements
        abbreviates = self.settings.abbreviations or "single-dash-exact" not in refinements
        if "=" in text and "single-dash-equals" not in refinements:
            abbreviates = False
        matches = self._completed(text) if abbreviates else []
        short = text[:2]
        if short in self.known:
            matches.append(_Option(short, self.known[short], text[2:]))
        return matches

    def _completed(self, text: str) -> list[_Option]:
        name, equals, rest = text.partition("=")
        attached = rest if equals else None
        return [_Option(each, self.known[each], attached, bool(equals)) for each in self.level.completions(name)]


class _Scanner:
    """The second pass. Its methods take an index into the words, and return the index after those that they use."""

    def __init__(self, level: Level, words: Sequence[Word], has_subcommands: bool) -> None:
        self.level = level
        self.settings = level.settings
        self.refinements = level.settings.refinements
        self.words = words
        self.waiting = list(level.command.positionals)
        if has_subcommands:
            self.waiting.append(_SUBCOMMAND)
        self.subcommand: list[Word] = []
        self.extras: list[Word] = []
        self.options: dict[int, _Option] = {}
        self.shape = self._classify()

    def _classify(self) -> str:
        classifier = _Classifier(self.level)
        shape = ""
        for index, word in enumerate(self.words):
            if word.text == "--":
                return (shape + "-").ljust(len(self.words), "V")
            option = classifier.classify(word.text)
            if option is None:
                shape += "V"
                continue
            shape += "F"
            self.options[index] = option
            if option.ambiguous and "ambiguity-when-read" not in self.refinements:
                self.level.refuse("ambiguous_flag", option.spelling)
        return shape

    def run(self) -> list[Word]:
        at = 0
        while (next_flag := self.shape.find("F", at)) >= 0:
            after = self._positionals(at) if next_flag > at else at
            if after > at:
                at = after
            else:
                self._leave_over(at, next_flag)
                at = self._flag(next_flag)
        self._leave_over(self._positionals(at), len(self.words))
        self.level.extras += [word.text for word in sorted(self.extras)]
        return self.subcommand

    def run_intermixed(self) -> list[Word]:
        """Take every flag, then match the positionals against all the other words as one run."""
        operands = []
        at = 0
        while at < len(self.words):
            if at in self.options:
                at = self._flag(at)
            else:
                operands.append(at)
                at += 1
        self.words = [self.words[index] for index in operands]
        self.shape = "".join(self.shape[index] for index in operands)
        self.options = {}
        return self.run()

    def take_known_flags(self) -> list[Word]:
        """The first of two intermixed parses. It returns the words that are left for the second.

        The positionals take nothing yet, but they drop a `--` that stands before their first word.
        """
        kept = []
        at = 0
        is_first_operand = True
        while at < len(self.words):
            if at in self.options and self.options[at].flag:
                at = self._flag(at)
                continue
            if self.shape[at] == "-" and is_first_operand and self.waiting:
                self.level.check_required_flags()  # This parse asks for them, and can see none after the `--`.
            else:
                kept.append(self.words[at])
            is_first_operand = is_first_operand and at in self.options
            at += 1
        return sorted(kept + self.extras)

    def _flag(self, at: int) -> int:
        option, position = self.options[at], self.words[at].position
        if option.ambiguous:
            if "ambiguity-when-read" in self.refinements:
                self.level.refuse("ambiguous_flag", option.spelling)
            return at + 1
        if option.flag is None:
            self._unknown_flag(option.spelling, self.words[at])
            return at + 1
        spelling, flag, attached, *_ = self._take_switches(option, position)
        if flag is None:
            self._unknown_flag(spelling[:2], Word(position, spelling))
            return at + 1
        shape = self._value_shape(flag)
        if attached is not None:
            if not shape.fullmatch("V") and "arity" not in flag.unknown:
                self.level.refuse("unexpected_value" if flag.arity == "0" else "missing_value", spelling)
            self.level.give(flag, [attached], position, spelling)
            return at + 1
        found = shape.match(self.shape, at + 1)
        if not found:
            self.level.refuse("missing_value", spelling)
        end = found.end() if found else at + 1
        self.level.give(flag, [word.text for word in self.words[at + 1 : end]], position, spelling)
        return end

    def _take_switches(self, option: _Option, position: int) -> _Option:
        """Bind the leading switches of a cluster such as `-vxo`, and return what ends it."""
        splits = "clusters-split" in self.refinements
        prefix_chars = self.settings.prefix_chars
        while option.flag and option.flag.arity == "0" and option.attached and option.spelling[1:2] not in prefix_chars:
            if splits and (option.after_equals or option.attached[0] in prefix_chars):
                break
            spelling, rest = option.spelling[0] + option.attached[0], option.attached[1:]
            following = self.level.options.get(spelling)
            if following is None and not splits:
                break
            self.level.give(option.flag, [], position, option.spelling)
            if following is None:
                return _Option(spelling + rest, None)
            if splits and rest.startswith("="):
                option = _Option(spelling, following, rest[1:], after_equals=True)
            else:
                option = _Option(spelling, following, rest or None)
        return option

    def _value_shape(self, flag: Flag) -> re.Pattern[str]:
        if flag.arity in _OPEN_SHAPES:
            return re.compile(_OPEN_SHAPES[flag.arity])
        if flag.arity != "1" and "counted-values-take-flags" in self.refinements:
            return re.compile(f"[VF]{{{flag.arity}}}")
        return re.compile(f"V{{{flag.arity}}}")

    def _positionals(self, at: int) -> int:
        """Give this run of values to as many waiting positionals as can be satisfied, even with nothing."""
        shares = self._shares(at)
        end = shares[-1].stop if shares else at
        if "optional-positionals-wait" in self.refinements and self.shape[end : end + 1] == "F":
            while shares and not shares[-1]:
                shares.pop()
        for positional, share in zip(self.waiting, shares, strict=False):
            self._assign(positional, share)
        del self.waiting[: len(shares)]
        return end

    def _shares(self, at: int) -> list[range]:
        """The words for each positional that the run can satisfy. Earlier ones take all that later ones can spare."""
        end = self.shape.find("F", at)
        spare = self.shape.count("V", at, end if end >= 0 else len(self.shape))
        served = []
        for positional in self.waiting:
            if _least(positional) > spare:
                break
            spare -= _least(positional)
            served.append(positional)
        owed = sum(map(_least, served))
        shares = []
        for positional in served:
            least = _least(positional)
            owed -= least
            extra = spare if positional.variadic else int(positional.arity) - least
            if extra > spare:
                extra = 0
            spare -= extra
            takes_the_rest = positional.arity == "..." and not owed
            stop = len(self.shape) if takes_the_rest else self._past(at, least + extra)
            shares.append(range(at, stop))
            at = stop
        return shares

    def _past(self, at: int, values: int) -> int:
        """The index after so many values, and after a `--` among or beside them."""
        if "-" in self.shape[at : at + values + 1]:
            return at + values + 1
        return at + values

    def _assign(self, positional: Positional, share: range) -> None:
        words = [self.words[index] for index in share]
        if positional is _SUBCOMMAND:
            skips_dashes = "dashes-before-subcommand" in self.refinements and self.shape[share.start :].startswith("-")
            self.subcommand = words[1:] if skips_dashes else words
            return
        texts = [word.text for word in words]
        if "--" in texts and self._drops_dashes(positional, share):
            del words[texts.index("--")]
        if words:
            self.level.give(positional, [word.text for word in words], words[0].position)
        elif refuses_nothing_given(positional, self.settings):
            self.level.refuse("missing_required", positional.key)

    def _drops_dashes(self, positional: Positional, share: range) -> bool:
        if positional.arity == "...":
            return False
        has_the_first = "-" in self.shape[share.start : share.stop]
        return has_the_first or "later-dashes-kept" not in self.refinements

    def _unknown_flag(self, spelling: str, word: Word) -> None:
        if self.settings.unknown_options:
            self._extra(word)
        else:
            self.level.refuse("unknown_flag", spelling)
            self.extras.append(word)

    def _leave_over(self, start: int, end: int) -> None:
        for word in self.words[start:end]:
            self._extra(word)

    def _extra(self, word: Word) -> None:
        if not self.level.takes_extras:
            self.level.refuse("unexpected_argument", word.text)
        self.extras.append(word)


def _least(positional: Positional) -> int:
    """The fewest words that satisfy it."""
    if not positional.required:
        return 0
    return 1 if positional.variadic else int(positional.arity)
