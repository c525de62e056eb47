"""Walk the commands that an adapter describes, and list them in the snapshot's terms."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..adapter import Command, Parameter, Subcommand
from ..values import redaction, text
from ..values.observing import Subject
from ..values.parameters import (
    Json,
    deprecation,
    drop_blanks,
    encode_flags,
    encode_injected,
    encode_positionals,
    mentions,
)
from . import places, releases, stage_flags
from .errors import ProbeError, require_lists, unloadable
from .stage_flags import Stages

COMMAND_LEVELS = 32
COMMANDS = 200_000

_LABEL = re.compile("deprecated|experimental", re.IGNORECASE)


class _ImpliedGroup(Command):
    """The first words of a name that has several."""


class Description:
    """The commands of one parser, with what travels beside a snapshot."""

    def __init__(
        self, exclude: Sequence[str] = (), only: Sequence[str] = (), observe: Callable[[Subject], None] = lambda _: None
    ) -> None:
        """With some paths in `only`, no other command is wanted than they and their ancestors."""
        self.commands: list[Json] = []
        self.places: dict[str, dict[str, places.Place]] = {}  # By path, then by parameter; "" is the command itself.
        self.mentions: dict[str, dict[str, list[str]]] = {}  # Sample words, by path and then by parameter.
        self.subtree = ""  # If set, just this command, its ancestors and its descendants are wanted.
        self.root_only = False
        self.checks_fields = False  # For the project's own adapter.
        self.labelled: dict[str, dict[str, str]] = {}  # Whole help texts that may hold a label, keyed as `places`.
        self._exclude = [_pattern(entry) for entry in exclude]
        self._excluded: set[str] = set()  # Those that the program has.
        self._only = {path.rsplit(" ", up)[0] for path in only for up in range(path.count(" ") + 1)}
        self._observe = observe
        self._keys: dict[Parameter, str] = {}  # How groups and resets name each parameter.
        self._early_flags: list[Json] = []

    def wants(self, path: str) -> bool:
        if any(entry.fullmatch(path) for entry in self._exclude):
            self._excluded.add(path)
            return False
        if self._only and path not in self._only:
            return False
        return not self.subtree or f"{path} ".startswith(f"{self.subtree} ") or self.subtree.startswith(f"{path} ")

    def add_tree(self, path: str, root: Command, own: Stages = (), inherited: Stages = ()) -> None:
        """`own` are the flags of the root's earlier stages, and `inherited` those of its ancestors' stages."""
        own_flags = stage_flags.joined(own)
        inherited_flags = stage_flags.joined(inherited)
        self._early_flags = inherited_flags + stage_flags.beside(inherited_flags, own_flags)
        self._add(path, root, own_flags, inherited_flags)
        if not self.root_only:
            self._walk(path, root)
        self.commands += [{"path": excluded, "unknown": ["flags"]} for excluded in sorted(self._excluded)]

    def _walk(self, path: str, parent: Command) -> None:
        for below, command in self._subcommands(path, parent):
            self._check_limits(below)
            self._add(below, command, [], self._early_flags)
            self._walk(below, command)

    def _subcommands(self, path: str, parent: Command) -> Iterator[tuple[str, Command]]:
        """Each wanted subcommand with its path. A name of several words implies a plain group for each of them."""
        named: dict[tuple[str, ...], Subcommand] = {}
        for name, subcommand in parent.subcommands.items():
            named[(name,) if isinstance(name, str) else tuple(name)] = subcommand
        for words in list(named):
            for length in range(1, len(words)):
                named.setdefault(words[:length], _ImpliedGroup(settings=parent.settings, runnable=False))
        for words, subcommand in named.items():
            paths = [path_below(path, words[:length]) for length in range(1, len(words) + 1)]
            if all(map(self.wants, paths)):
                yield paths[-1], _loaded(paths[-1], subcommand)

    def _check_limits(self, path: str) -> None:
        if path.count(" ") >= COMMAND_LEVELS:
            raise ProbeError(
                f"`{path}` contains itself or passes the limit of {COMMAND_LEVELS} levels of commands. "
                "Break the cycle, or exclude that subtree in the policy"
            )
        if len(self.commands) >= COMMANDS:
            raise ProbeError(
                f"it has more than the limit of {COMMANDS:,} commands. Exclude some subtrees in the policy"
            )

    def _add(self, path: str, command: Command, own_early: list[Json], inherited_early: list[Json]) -> None:
        require_lists(command, "aliases", "unknown")
        if self.checks_fields:
            for parameter in (*command.flags, *command.positionals):
                require_lists(parameter, "spellings", "negations", "env", "unknown")
        declared = encode_flags([*command.flags, *command.inherited_flags])
        positionals = encode_positionals(command.positionals)
        encoded = dict(zip([*command.flags, *command.inherited_flags, *command.positionals], declared + positionals))
        for parameter, fields in encoded.items():
            self._keys[parameter] = _key(fields)
            if fields["code"]:
                self.mentions.setdefault(path, {})[_key(fields)] = mentions(parameter)
        groups = _groups(command, encoded)

        flags, inherited = declared[: len(command.flags)], declared[len(command.flags) :]
        if own_early:
            flags += stage_flags.beside(declared, own_early)
        if inherited_early:
            flags = stage_flags.without_spellings_of(inherited_early, flags)
            inherited += stage_flags.inherited(stage_flags.beside(flags + inherited, inherited_early))

        self._note_labels(path, command)
        self._note_places(path, command, flags + inherited + positionals)
        for fields in flags + inherited + positionals:
            drop_blanks(fields)
        self.commands.append(
            {
                "path": path,
                **self._fields(command),
                "groups": groups,
                "local_flags": sorted(flags, key=_key),
                "inherited_flags": sorted(inherited, key=_key),
                "positionals": positionals,
            }
        )
        if command.ask:
            command.ask = releases.watched(command.ask)
        if command.render_help:
            command.render_help = releases.watched(command.render_help)
        self._observe(Subject(command, self.commands[-1], list(encoded.items())))

    def _fields(self, command: Command) -> Json:
        reset_values = {
            self._keys[flag]: text.constant(value, text.plain) for flag, value in command.reset_values.items()
        }
        return {
            "aliases": sorted(map(one_word, command.aliases)),
            "runnable": not command.subcommands if command.runnable is None else bool(command.runnable),
            "implied": isinstance(command, _ImpliedGroup),
            "hidden": bool(command.hidden),
            "deprecated": deprecation(command.deprecated),
            "experimental": bool(command.experimental),
            "summary": text.summary(command.help),
            "settings": _settings(command),
            "unknown": sorted(command.unknown),
            "resets": sorted({self._keys[flag] for flag in command.resets}),
            "reset_values": dict(sorted(reset_values.items())) or None,
            "bool_const_params": dict(sorted(command.constants.items())) or None,
            "injected": encode_injected(command.injected),
            "keeps_name": command.keeps_name,
        }

    def _note_labels(self, path: str, command: Command) -> None:
        """A summary is cut short, and a label may come after the cut."""
        helps = {self._keys[flag]: flag.help for flag in (*command.flags, *command.inherited_flags)}
        helps[""] = command.help
        for key, help_text in helps.items():
            if isinstance(help_text, str) and _LABEL.search(help_text) and not redaction.is_secret(help_text):
                self.labelled.setdefault(path, {})[key] = redaction.scrub(help_text)

    def _note_places(self, path: str, command: Command, parameters: list[Json]) -> None:
        found = {_key(fields): fields.pop("place") for fields in parameters}
        found[""] = places.of(command.source)
        # The function that the command runs: its callback, or one that `set_defaults` hands to the program.
        functions = [each for each in (command.source, *command.injected.values()) if inspect.isroutine(each)]
        found["()"] = places.of(functions[0]) if functions else None
        self.places[path] = {key: place for key, place in found.items() if place}


def path_below(path: str, words: Sequence[str]) -> str:
    return " ".join([path, *map(one_word, words)])


def one_word(word: str) -> str:
    return word.replace(" ", "%20")


def _pattern(entry: str) -> re.Pattern[str]:
    """An entry of the policy's `exclude`, where `*` stands for any part of one word."""
    return re.compile("[^ ]*".join(map(re.escape, entry.split("*"))))


def _loaded(path: str, subcommand: Subcommand) -> Command:
    if isinstance(subcommand, Command):
        return subcommand
    try:
        return subcommand()
    except ProbeError:
        raise
    except (Exception, SystemExit) as error:
        raise unloadable(path, error) from error


def _settings(command: Command) -> Json:
    """A group that reads its line from left to right leaves the words after a subcommand's name to that subcommand."""
    settings = dict(command.settings)
    if command.subcommands and not (settings.get("two_pass") or settings.get("finds_command_first")):
        settings.setdefault("interspersed", False)
    return settings


def _key(fields: Json) -> Any:
    return fields["name"] if "spellings" in fields else f"<{fields['name']}>"


def _groups(command: Command, encoded: dict[Parameter, Json]) -> list[Json]:
    """The command's groups. One that only holds a flag and its legacy spellings makes that flag required."""
    found = set()
    for group in command.groups:
        members = {_key(encoded[member]): encoded[member] for member in group.members}
        plain = [member for member in members.values() if member.get("alias_of") not in members]
        if len(plain) == 1 and "spellings" in plain[0]:
            plain[0]["required"] = plain[0]["required"] or group.kind == "one_of"
        elif len(members) > 1 or (members and group.kind == "one_of"):
            found.add((group.kind, tuple(members if group.kind == "requires" else sorted(members))))
    return [{"kind": kind, "members": members} for kind, members in sorted(found)]
