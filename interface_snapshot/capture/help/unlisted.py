"""Find the flags and commands that older revisions had, and that a program still accepts without listing them.

Help shows only what is visible. Say that `--force` is in the help of 1.0 and not in that of 1.1. If 1.1 still accepts
it, its snapshot gains `--force` as a hidden flag. So the change is a hiding and no removal, and when 1.2 refuses the
flag, 1.1 has something to lose.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from interface_snapshot.capture.help import frames
from interface_snapshot.capture.help.frames import Form, Frame, Subject, Tried
from interface_snapshot.capture.help.visits import NO_COMMAND, Fetch, Page, Words
from interface_snapshot.surface.formats.help.commands import as_group, command_from_page
from interface_snapshot.surface.formats.help.flags import named
from interface_snapshot.surface.formats.help.listings import Listed
from interface_snapshot.surface.formats.help.page import HelpPage, read_page
from interface_snapshot.surface.formats.help.synopsis import leading_words
from interface_snapshot.surface.model import Command, Flag, Snapshot
from interface_snapshot.surface.tree import Surface


def with_unlisted(snapshot: Snapshot, older: Surface, fetch: Fetch, forms: Sequence[Form]) -> Snapshot:
    """The snapshot with each command, alias and flag of the older one that it lacks and the program accepts."""
    surface = Surface(snapshot)
    level = list(older.children(older.root.path))
    while level:
        lost = _lost_words(level, surface)
        for (old, parent, word), page in zip(lost, own_pages([each[1:] for each in lost], fetch), strict=True):
            if page:
                surface = _with_word(surface, old, surface.commands[parent.path], word, *page)
        level = [child for old in level if surface.resolve(old.path) for child in older.children(old.path)]
    return _exchanged(surface, _with_flags(surface, older, fetch, forms)).snapshot


def can_be_asked(command: Command | None) -> bool:
    return command is not None and command.from_help and "flags" not in command.unknown and not command.implied


def words_of(command: Command) -> Words:
    return tuple(command.path.split(" ")[1:])


def subject_of(command: Command) -> Subject:
    return Subject(words_of(command), command.flags, _help_spelling(command))


def _help_spelling(command: Command) -> str:
    return max(command.settings.help, key=len, default="--help")


def own_pages(words: Sequence[tuple[Command, str]], fetch: Fetch) -> list[tuple[Page, HelpPage] | None]:
    """For each word after a command: its help, or None where it gets what a made-up word gets."""
    requests = []
    for parent, word in words:
        requests += [(*words_of(parent), each, _help_spelling(parent)) for each in (word, NO_COMMAND)]
    answers = fetch(requests)
    pages: list[tuple[Page, HelpPage] | None] = []
    for (parent, word), answer, control in zip(words, answers[::2], answers[1::2], strict=True):
        page = read_page(answer.text, f"{parent.path} {word}")
        usual = read_page(control.text.replace(NO_COMMAND, word), f"{parent.path} {word}")
        is_refusal = answer.status != 0 and not page.has_lists
        is_own = page.usable and not answer.crashed and not is_refusal and _outline(page) != _outline(usual)
        pages.append((answer, page) if is_own else None)
    return pages


def _outline(page: HelpPage) -> object:
    """What stays of a page when a complaint or a suggestion is added to it."""
    return page.usage, page.spellings, {listed.name for listed in page.commands if listed.certain}


def _lost_words(level: Sequence[Command], surface: Surface) -> list[tuple[Command, Command, str]]:
    """Each name or alias that leads nowhere now, after its old command and its parent of today."""
    lost = []
    for old in level:
        parent = surface.resolve(old.parent)
        if parent and can_be_asked(parent):
            lost += [(old, parent, word) for word in (old.name, *old.aliases) if word not in surface.words(parent.path)]
    return lost


def _with_word(surface: Surface, old: Command, parent: Command, word: str, answer: Page, page: HelpPage) -> Surface:
    """The word is an alias if its page names another command, and otherwise a command that its parent leaves out."""
    named_there = [name for pattern in page.usage for name in leading_words(pattern.replace("|", " "))]
    name = next(iter(named_there[len(words_of(parent)) :]), old.name)
    sibling = surface.child(parent.path, name) or surface.child(parent.path, old.name)
    if sibling:
        return _exchanged(surface, [replace(sibling, aliases=tuple(sorted({*sibling.aliases, word})))])
    command = command_from_page(f"{parent.path} {word}", page._replace(aliases=()), Listed(word), parent)
    notice = frames.notice_in(answer.text.splitlines()[:3] + answer.text.strip().splitlines()[-3:], word)
    command = replace(
        command,
        hidden=old.hidden or not parent.hidden,  # Below a hidden command, it is listed as it was.
        deprecated=command.deprecated or notice,
        local_flags=tuple(map(_without_default, command.local_flags)),
        inherited_flags=tuple(map(_without_default, command.inherited_flags)),
    )
    return _exchanged(surface, [as_group(parent), command])


def _without_default(flag: Flag) -> Flag:
    """This page was read only once, so a default may be of this moment."""
    return replace(flag, default="", help_default="")


def _exchanged(surface: Surface, changed: Sequence[Command]) -> Surface:
    if not changed:
        return surface
    commands = {**surface.commands, **{command.path: command for command in changed}}
    return Surface(replace(surface.snapshot, commands=tuple(commands[path] for path in sorted(commands))))


def _with_flags(surface: Surface, older: Surface, fetch: Fetch, forms: Sequence[Form]) -> list[Command]:
    """The commands that accept some spelling which they no longer list."""
    lost: dict[str, dict[str, Flag]] = {}  # By the command's path, then by the spelling.
    for old in older.commands.values():
        new = surface.resolve(old.path)
        if new and can_be_asked(new):
            listed = _spellings(new)
            for flag in old.flags:
                for spelling in {*flag.spellings, *flag.negations} - listed:
                    lost.setdefault(new.path, {})[spelling] = flag
    commands = [surface.commands[path] for path in lost]
    found = frames.find_frames(list(map(subject_of, commands)), forms, fetch)
    framed = [(command, found[words_of(command)]) for command in commands if words_of(command) in found]
    trials: dict[tuple[Frame, str], str] = {}
    for command, frame in framed:
        trials |= {(frame, word): frames.sample_value(flag) for word, flag in sorted(lost[command.path].items())}
    tried = frames.try_spellings(trials, fetch)
    changed = []
    for command, frame in framed:
        kept = command
        for spelling, flag in sorted(lost[command.path].items()):
            if tried[frame, spelling].exists and not _is_abbreviation(spelling, command, frame, fetch):
                kept = _with_spelling(kept, flag, spelling, tried[frame, spelling])
        if kept is not command:
            changed.append(kept)
    return changed


def _spellings(command: Command) -> set[str]:
    spellings = set(command.settings.help)
    for flag in command.flags:
        spellings.update(flag.spellings, flag.negations)
    return spellings


def _is_abbreviation(spelling: str, command: Command, frame: Frame, fetch: Fetch) -> bool:
    """Whether `--col` works only because the program takes any beginning of `--color`."""
    longer = [word for word in sorted(_spellings(command)) if word.startswith(spelling) and len(spelling) > 2]
    if not longer:
        return False
    control = longer[0][:-1] if longer[0][:-1] != spelling else spelling[:-1]
    return frames.try_spellings({(frame, control): "1"}, fetch)[frame, control].exists


def _with_spelling(command: Command, old: Flag, spelling: str, tried: Tried) -> Command:
    """The spelling joins its flag if that lives on. Otherwise it is a hidden flag."""
    heir = next((flag for flag in command.flags if old.spelling in flag.spellings), None)
    if heir is None:
        added = _hidden(old, spelling, tried)
        if command.flag(added.name):
            added = replace(added, name=spelling)
        return replace(command, local_flags=tuple(sorted((*command.local_flags, added), key=lambda flag: flag.name)))
    if spelling in old.negations:
        wider = replace(heir, negations=(*heir.negations, spelling))
    else:
        shorthand = heir.shorthand or (old.shorthand if spelling[1:] == old.shorthand else "")
        wider = replace(heir, spellings=(*heir.spellings, spelling), shorthand=shorthand)
    return replace(
        command,
        local_flags=tuple(wider if flag is heir else flag for flag in command.local_flags),
        inherited_flags=tuple(wider if flag is heir else flag for flag in command.inherited_flags),
    )


def _hidden(old: Flag, spelling: str, tried: Tried) -> Flag:
    """Nothing but its spelling is known, and that it needs a value if it does. Lines are built as for the old one."""
    [flag] = named([replace(old, spellings=(spelling,), negations=(), alias_of="", default="", help_default="")])
    unknown = {"required", "types", "values", *old.unknown}
    if tried.needs_value and old.arity == "0":
        flag = replace(flag, type="string", arity="1", no_opt="")
    return replace(flag, required=False, hidden=True, deprecated=tried.notice, unknown=tuple(sorted(unknown)))
