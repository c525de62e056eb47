"""Ask a program whether it accepts some words, without letting it act.

The words go into the gap of a frame: a line that ends in help, or in a refusal. Parsers differ in which line still
makes them read the gap, so a frame is trusted only after two controls. It must refuse a made-up flag, and accept a
real one.

    acme sync --help ___             Cobra reads the whole line before it prints the help
    acme sync ___ --help --made-up   clap stops at the help; a flag that swallows it runs into the made-up one
    acme sync ___ --made-up          commander prints the help whatever else is there, but names the first unknown flag

A program that ignores unknown flags runs its action on the last of these, so that is tried only where actions may run.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from interface_snapshot.capture.help.visits import TIMED_OUT, Fetch, Page, Words
from interface_snapshot.surface.formats.help.plain_text import unstyled
from interface_snapshot.surface.model import Flag

NO_FLAG = "--made-up-flag"  # Some parsers take any `--no-x` for a switch.
NO_VALUE = "no-such-value"

_STOP = "--made-up-stop"
_NOTICE = re.compile(r"deprecat", re.IGNORECASE)
_NOTICE_LENGTH = 200

Form = Literal["help first", "help last", "refusal"]
HELP_FORMS: tuple[Form, ...] = ("help first", "help last")
ALL_FORMS: tuple[Form, ...] = (*HELP_FORMS, "refusal")


class Subject(NamedTuple):
    """A command that is to be asked."""

    words: Words
    flags: Sequence[Flag]  # Those that its help declares.
    help_spelling: str = "--help"


class Frame(NamedTuple):
    before: Words
    after: Words
    usual: Page  # The answer while the gap is empty.
    only_words_tell: bool = False  # The status is the same for a made-up flag.

    def around(self, words: Words) -> Words:
        return (*self.before, *words, *self.after)

    def accepts(self, words: Words, answer: Page) -> bool:
        """Whether the answer shows that the program read past these words."""
        if answer.status != self.usual.status:
            return False
        if self.usual.status == 0 and not self.only_words_tell:
            return True
        complaints = [line for line in self._news(answer) if not _NOTICE.search(line)]
        if self.usual.status != 0:
            return not complaints
        return not any(_names(line, words[0]) for line in complaints)

    def notice(self, spelling: str, answer: Page) -> str:
        """What the program says of a flag's deprecation when it is used, or ""."""
        return notice_in(self._news(answer), spelling)

    def _news(self, answer: Page) -> list[str]:
        if answer.text == self.usual.text:
            return []
        usual = set(_lines(self.usual))
        return [line for line in _lines(answer) if line not in usual]


class Tried(NamedTuple):
    """What became of a spelling that was tried by itself, and then with a value."""

    exists: bool
    needs_value: bool = False
    notice: str = ""


def find_frames(subjects: Sequence[Subject], forms: Iterable[Form], fetch: Fetch) -> dict[Words, Frame]:
    """By the command's words, the first frame that passes both controls. A command may have none."""
    frames: dict[Words, Frame] = {}
    for form in forms:
        waiting = [subject for subject in subjects if subject.words not in frames]
        frames |= _controlled(waiting, _open_frames(waiting, form, fetch), fetch)
    return frames


def _open_frames(subjects: Sequence[Subject], form: Form, fetch: Fetch) -> list[Frame]:
    if form == "refusal":
        return [_refusal_frame(subject, fetch) for subject in subjects]
    frames = []
    requests = [(*subject.words, subject.help_spelling) for subject in subjects]
    for subject, request, usual in zip(subjects, requests, fetch(requests), strict=True):
        if form == "help first":
            frames.append(Frame(request, (), usual))
        else:
            frames.append(Frame(subject.words, (subject.help_spelling, _STOP), usual))
    return frames


def _refusal_frame(subject: Subject, fetch: Fetch) -> Frame:
    """A parser may ask for its required flags before it looks at unknown ones. Those that it names are given."""
    before, after = subject.words, (_STOP, f"{_STOP}-2")
    left_out = [flag for flag in subject.flags if flag.arity == "1"]
    while True:
        [usual] = fetch([(*before, *after)])
        complaint = next(iter(_lines(usual)), "")
        missing = next((flag for flag in left_out if _names(complaint, flag.spelling)), None)
        if missing is None or _names(usual.text, _STOP):
            return Frame(before, after, usual)
        left_out.remove(missing)
        before += (missing.spelling, sample_value(missing))


def _controlled(subjects: Sequence[Subject], frames: Sequence[Frame], fetch: Fetch) -> dict[Words, Frame]:
    strict: list[tuple[Subject, Frame]] = []
    made_up = (NO_FLAG,)
    for subject, frame, answer in zip(subjects, frames, fetch([each.around(made_up) for each in frames]), strict=True):
        frame = frame._replace(only_words_tell=answer.status == frame.usual.status)
        is_clear = _names(answer.text, NO_FLAG) or not frame.only_words_tell
        if is_clear and TIMED_OUT not in (answer.status, frame.usual.status) and not frame.accepts(made_up, answer):
            strict.append((subject, frame))
    real = [_real_flag(subject, frame) for subject, frame in strict]
    answers = fetch([frame.around(words) for (_, frame), words in zip(strict, real, strict=True)])
    trusted = {}
    for (subject, frame), words, answer in zip(strict, real, answers, strict=True):
        if not words or frame.accepts(words, answer):
            trusted[subject.words] = frame
    return trusted


def _real_flag(subject: Subject, frame: Frame) -> Words:
    """A declared switch that neither ends the run nor changes the help, if possible one that surely is a switch."""
    for flag in sorted(subject.flags, key=lambda flag: "arity" in flag.unknown):
        is_plain = flag.arity == "0" and not flag.hidden and not flag.deprecated
        if is_plain and not re.search("version|help", flag.name):
            return (flag.spelling,)
    return (subject.help_spelling,) if subject.help_spelling in (*frame.before, *frame.after) else ()


def try_spellings(trials: Mapping[tuple[Frame, str], str], fetch: Fetch) -> dict[tuple[Frame, str], Tried]:
    """Whether each spelling is a flag in its frame. `trials` gives a value for each, in case that it needs one."""
    found = {}
    bare = dict(zip(trials, fetch([frame.around((spelling,)) for frame, spelling in trials]), strict=True))
    for (frame, spelling), answer in bare.items():
        if frame.accepts((spelling,), answer):
            found[frame, spelling] = Tried(True, notice=frame.notice(spelling, answer))
    refused = [trial for trial in trials if trial not in found]
    answers = fetch([frame.around((spelling, trials[frame, spelling])) for frame, spelling in refused])
    for (frame, spelling), answer in zip(refused, answers, strict=True):
        # It may object to the value. An unknown flag is refused in the same words with a value and without.
        objects = _lines(answer) != _lines(bare[frame, spelling]) and not _echoes_values(frame, fetch)
        exists = objects or frame.accepts((spelling,), answer)
        found[frame, spelling] = Tried(exists, exists, frame.notice(spelling, answer))
    return found


def _echoes_values(frame: Frame, fetch: Fetch) -> bool:
    bare, valued = fetch([frame.around((NO_FLAG,)), frame.around((NO_FLAG, "1"))])
    return _lines(bare) != _lines(valued)


def notice_in(lines: Iterable[str], word: str) -> str:
    """The line that calls a flag or a command deprecated, or ""."""
    for line in lines:
        if _NOTICE.search(line) and _names(line, word):
            return line.strip()[:_NOTICE_LENGTH]
    return ""


def sample_value(flag: Flag) -> str:
    """A value that the flag is likely to take."""
    if flag.accepts.choices:
        return flag.accepts.choices[0]
    return flag.default if flag.default[:1].isalnum() else "1"


def _lines(page: Page) -> list[str]:
    return [line.strip() for line in unstyled(page.text).splitlines() if line.strip()]


def _names(text: str, spelling: str) -> bool:
    """Whether the text has the flag's name. Parsers print it with other dashes, or with none."""
    name = re.escape(spelling.partition("=")[0].lstrip("-"))
    return re.search(rf"(?<!\w)(?<!\w-){name}(?![\w-])", text) is not None
