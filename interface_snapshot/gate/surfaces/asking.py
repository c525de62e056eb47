"""Where a command was read from its help, ask the programs before believing what the help says has changed.

`with_unlisted` completes each revision before anything is compared, so that a flag which only left the help is hidden,
and not removed. `asked_findings` then puts what is left to both programs:

    the help says          the programs show                        the result
    --force is gone        the old takes it, the new refuses it     confirmed
    --wait takes a value   both take `--wait` and `--wait=true`     no finding
    anything               they take a made-up flag too             the help stands, unconfirmed
"""

from collections.abc import Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from interface_snapshot.capture.help import frames, unlisted
from interface_snapshot.capture.help.fetching import Fetcher
from interface_snapshot.capture.help.frames import NO_VALUE, Form, Frame
from interface_snapshot.capture.help.visits import TIMED_OUT, Page, Words
from interface_snapshot.compare.findings import Finding, Witness
from interface_snapshot.compare.matching import FlagMatch
from interface_snapshot.compare.witness.lines import Lines, whole_argv
from interface_snapshot.confinement.mechanisms import partial_confinement_note
from interface_snapshot.gate.capturing import CapturedCli
from interface_snapshot.gate.pairs import Observed, RevisionPair
from interface_snapshot.surface.exclusions import exclude
from interface_snapshot.surface.gaps import reads_help
from interface_snapshot.surface.listing import listing
from interface_snapshot.surface.model import Command, Flag
from interface_snapshot.surface.tree import Surface

_LINE_SECONDS = 30
_LOST_COMMANDS = ("command_removed", "command_alias_removed")
_LOST_SPELLINGS = ("flag_removed", "flag_shorthand_changed")
_OTHER_VALUES = ("flag_arity_changed", "flag_no_opt_changed", "flag_type_changed")
_OF_EACH_TYPE = ("1", "-1", "1.5", "1s", NO_VALUE)


def with_unlisted(captured: CapturedCli, older: Sequence[Surface]) -> CapturedCli:
    """The revision with what older ones had and it still accepts. The newest of them should come first."""
    whole = captured.whole
    if whole is None or not captured.capture.can_run or not reads_help(whole):
        return captured
    with captured.capture.runner:
        fetch = _Remembered(captured)
        for surface in older:
            whole = unlisted.with_unlisted(whole, surface, fetch, _forms_for(captured))
    if whole is captured.whole:
        return captured
    surface = Surface(exclude(whole, captured.capture.cli.exclude))
    return captured._replace(whole=whole, view=captured.view._replace(surface=surface))


def asked_findings(pair: RevisionPair, declared: Sequence[Finding]) -> Observed:
    """The findings, without those that the programs refute, and with a mark on those that they confirm."""
    judge = _Judge(pair)
    judge.prepare(declared)
    findings = [judged for finding in declared if (judged := judge.verdict(finding))]
    if not judge.mute:
        return Observed(findings)
    commands = listing([f"`{path}`" for path in sorted(judge.mute)])
    return Observed(findings, [f"No run told a real word from a made-up one, so the help stands for {commands}."])


def _forms_for(captured: CapturedCli) -> Sequence[Form]:
    """A line without a request for help may run the command's action, as automatic lines do."""
    cli = captured.capture.cli
    may_act = cli.run and not cli.writable and not partial_confinement_note()
    return frames.ALL_FORMS if may_act else frames.HELP_FORMS


class _Remembered(Fetcher):
    """A revision's answers, which its cache keeps."""

    def __init__(self, captured: CapturedCli) -> None:
        super().__init__(captured.capture.runner, min(captured.capture.cli.timeout, _LINE_SECONDS))
        self._capture = captured.capture

    def run(self, words: Words) -> Page:
        run = partial(super().run, words)
        return self._capture.cached(Page, run, "asked", words, keep=lambda page: page.status != TIMED_OUT)


class _Side:
    """One revision's program, with the frame of each command that has been asked."""

    def __init__(self, captured: CapturedCli) -> None:
        self.fetch = _Remembered(captured)
        self._forms = _forms_for(captured)
        self._frames: dict[Words, Frame] = {}

    def find_frames(self, commands: Iterable[Command]) -> None:
        subjects = {command.path: unlisted.subject_of(command) for command in commands}
        self._frames = frames.find_frames(list(subjects.values()), self._forms, self.fetch)

    def frame(self, command: Command) -> Frame | None:
        return self._frames.get(unlisted.words_of(command))

    def accepted(self, command: Command, lines: Sequence[Words]) -> list[Words]:
        frame = self._frames[unlisted.words_of(command)]
        answers = self.fetch([frame.around(line) for line in lines])
        return [line for line, answer in zip(lines, answers, strict=True) if frame.accepts(line, answer)]

    def has(self, command: Command, spelling: str, value: str) -> bool:
        frame = self._frames[unlisted.words_of(command)]
        return frames.try_spellings({(frame, spelling): value}, self.fetch)[frame, spelling].exists

    def misses_values(self, command: Command, but_for: Flag) -> bool:
        """Whether it is seen to refuse some other flag for want of a value."""
        others = [flag for flag in command.flags if flag.arity == "1" and flag.name != but_for.name]
        return bool(others) and not self.accepted(command, [(others[0].spelling,)])


class _Judge:
    def __init__(self, pair: RevisionPair) -> None:
        self.mute: set[str] = set()  # The commands of which a question had no answer.
        self._old_surface, self._new_surface = pair.surfaces
        self._old, self._new = _Side(pair.old), _Side(pair.new)

    def prepare(self, findings: Sequence[Finding]) -> None:
        pairs = list(filter(None, map(self._commands_of, findings)))
        self._new.find_frames(new for _, new in pairs)
        self._old.find_frames(old for old, new in pairs if self._new.frame(new))

    def _commands_of(self, finding: Finding) -> tuple[Command, Command] | None:
        """Both revisions of the command, if the finding is about a flag that can be tried."""
        old, new = self._old_surface.commands.get(finding.path), self._new_surface.resolve(finding.path)
        if finding.kind not in (*_LOST_SPELLINGS, *_OTHER_VALUES, "choices_narrowed") or not (old and new):
            return None
        return (old, new) if old.flag(finding.flag) and (old.from_help or new.from_help) else None

    def verdict(self, finding: Finding) -> Finding | None:
        if finding.kind in _LOST_COMMANDS:
            return self._lost_command(finding)
        commands = self._commands_of(finding)
        if commands is None:
            return finding
        old, new = commands
        if not (self._old.frame(old) and self._new.frame(new)):
            self.mute.add(finding.path)
            return finding
        flag = old.flag(finding.flag)
        assert flag
        if finding.kind in _LOST_SPELLINGS:
            return self._lost_spelling(finding, old, new, flag)
        heir = next((now for was, now in FlagMatch(old, new).kept if was.name == flag.name), flag)
        if finding.kind == "choices_narrowed":
            return self._lost_choices(finding, old, new, flag, heir)
        return self._other_values(finding, old, new, flag, heir)

    def _lost_command(self, finding: Finding) -> Finding:
        """`with_unlisted` has found no page for it now. That counts only if it had one."""
        parent_path, _, word = finding.path.rpartition(" ")
        old, new = self._old_surface.resolve(parent_path), self._new_surface.resolve(parent_path)
        if not old or not new or not unlisted.can_be_asked(new):
            return finding
        [before] = unlisted.own_pages([(old, word)], self._old.fetch)
        [now] = unlisted.own_pages([(new, word)], self._new.fetch)
        if before is None:
            self.mute.add(parent_path)
        if before is None or now:
            return finding
        return _confirmed(finding, finding.witness.argv if finding.witness else (*unlisted.words_of(old), word))

    def _lost_spelling(self, finding: Finding, old: Command, new: Command, flag: Flag) -> Finding:
        spelling = f"-{finding.before}" if finding.kind == "flag_shorthand_changed" else finding.before or flag.spelling
        value = frames.sample_value(flag)
        if self._new.has(new, spelling, value) or not self._old.has(old, spelling, value):
            return finding
        words = (spelling, value) if flag.arity != "0" else (spelling,)
        return _confirmed(finding, finding.witness.argv if finding.witness else self._line(old, flag, words))

    def _lost_choices(self, finding: Finding, old: Command, new: Command, flag: Flag, heir: Flag) -> Finding | None:
        lost = [word for word in flag.accepts.choices or () if word not in (heir.accepts.choices or ())]
        lines = [_given(flag, word) for word in lost]
        if self._new.accepted(new, [_given(flag, NO_VALUE)]):
            self.mute.add(finding.path)
            return finding
        still_accepted = self._new.accepted(new, lines)
        refused = {word: line for word, line in zip(lost, lines, strict=True) if line not in still_accepted}
        if lost and not refused:
            return None
        if still_accepted:
            finding = replace(finding, before=", ".join(refused))
        worked = self._old.accepted(old, list(refused.values()))
        return _confirmed(finding, self._line(old, flag, worked[0])) if worked else finding

    def _other_values(self, finding: Finding, old: Command, new: Command, flag: Flag, heir: Flag) -> Finding | None:
        """The two pages differ on whether the flag takes a value, or on its type."""
        if finding.kind == "flag_no_opt_changed" and flag.arity == heir.arity:
            return finding  # The words are the same. Only a whole run shows what they mean.
        bare = (flag.spelling,)
        values = ("true",) if flag.arity == "0" else (frames.sample_value(flag), *_OF_EACH_TYPE)
        lines = [bare, *dict.fromkeys(_given(flag, value) for value in values)]
        if flag.arity == "1" and flag.spelling.startswith("--"):  # After a switch, a value by itself is a positional.
            lines.append((f"{flag.spelling}={values[0]}",))
        before, now = self._old.accepted(old, lines), self._new.accepted(new, lines)
        if broken := [line for line in before if line not in now]:
            return _confirmed(finding, self._line(old, flag, broken[0]))
        if not before or (bare in before) != (bare in now):
            return finding
        if "0" not in (flag.arity, heir.arity) and bool(flag.no_opt) == bool(heir.no_opt):
            # Both take values. A run cannot count them, and sees their type only if it refuses some.
            sees_types = finding.kind == "flag_type_changed" and not set(lines[1:]) <= set(before)
            return None if sees_types else finding
        if bare not in before:
            return None
        takes_next_word = heir.arity in "?*" and not new.settings.optional_values_attached
        if takes_next_word and finding.kind == "flag_arity_changed":
            return finding
        # A page says that the value is needed, and the program did not miss it. It may never miss one.
        claims = ((self._old, old, flag), (self._new, new, heir))
        is_refuted = all(each.no_opt or side.misses_values(command, each) for side, command, each in claims)
        return None if is_refuted else finding

    def _line(self, command: Command, flag: Flag, words: Words) -> Words:
        return whole_argv(self._old_surface, command, next(Lines(self._old_surface, command).around(words, [flag])))


def _given(flag: Flag, value: str) -> Words:
    return (f"{flag.spelling}={value}",) if flag.no_opt else (flag.spelling, value)


def _confirmed(finding: Finding, argv: Words) -> Finding:
    return replace(finding, witness=Witness(argv, {}, "rejected", confirmed=True, seen_in="programs"))
