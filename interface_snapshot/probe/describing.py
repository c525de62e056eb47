"""What the describers of all frameworks share: the growing list of commands, flag names and alias evidence."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

Json = dict[str, Any]

COMMAND_LEVELS = 32
COMMANDS = 200_000


class ProbeError(Exception):
    pass


def unloadable(path: str, cause: object) -> ProbeError:
    return ProbeError(f"its command `{path}` cannot be loaded: {cause}")


class Description:
    def __init__(
        self, exclude: Sequence[str], finder: Any, describers: Mapping[str, Any], flags_of: Callable[[Any], list[Json]]
    ) -> None:
        """`flags_of` describes the flags of an argparse parser."""
        self.commands: list[Json] = []
        self.places: dict[str, dict[str, tuple[str, int]]] = {}
        self.dispatched: dict[tuple[int, str], Any] = {}  # By a dispatching parser's id and the command's word.
        self.finder = finder
        self._exclude = set(exclude)
        self._describers = describers
        self._flags_of = flags_of
        self._stages: list[tuple[str, Any, bool]] = []

    def describe(self, found: Any, path: str) -> None:
        self.note_stages(path, found.earlier)
        self._describers[found.framework](found, path, self)

    def note_stages(self, path: str, parsers: Iterable[Any], *, inherited: bool = True) -> None:
        """These parsers read the command's words too, so their flags are its flags, and perhaps its subcommands'."""
        self._stages += [(path, parser, inherited) for parser in parsers]

    def admits(self, path: str, parser: object, ancestors: Sequence[object]) -> bool:
        if path in self._exclude:
            return False
        if len(ancestors) >= COMMAND_LEVELS or any(parser is ancestor for ancestor in ancestors):
            raise ProbeError(
                f"`{path}` contains itself or passes the limit of {COMMAND_LEVELS} levels of commands. "
                "Break the cycle, or exclude that subtree in the policy"
            )
        if len(self.commands) >= COMMANDS:
            raise ProbeError(
                f"it has more than the limit of {COMMANDS:,} commands. Exclude some subtrees in the policy"
            )
        return True

    def excludes(self, path: str) -> bool:
        return path in self._exclude

    def add(self, command: Json, flags: list[Json], positionals: list[Json], place: tuple[str, int] | None) -> None:
        """Each parameter carries its `place`, which travels beside the snapshot."""
        path, inherited = command["path"], list[Json]()
        for owner, parser, passes_down in self._stages:
            if path == owner:
                flags = flags + _beside(flags, self._flags_of(parser))
            elif passes_down and path.startswith(f"{owner} "):
                early = [{**flag, "required": False} for flag in self._flags_of(parser)]
                flags = _after_losing(flags, early)
                inherited += _beside(flags + inherited, early)
        places = {flag["name"]: flag.pop("place") for flag in flags + inherited}
        places.update((f"<{positional['name']}>", positional.pop("place")) for positional in positionals)
        self.places[path] = {key: value for key, value in {**places, "": place}.items() if value}
        for parameter in flags + inherited + positionals:
            _drop_blanks(parameter)
        flags, inherited = (sorted(each, key=lambda flag: flag["name"]) for each in (flags, inherited))
        self.commands.append(
            {**command, "local_flags": flags, "inherited_flags": inherited, "positionals": positionals}
        )


def _beside(flags: list[Json], others: list[Json]) -> list[Json]:
    """Those of the others that are not declared again among the flags."""
    taken = {word for flag in flags for word in _names(flag)}
    taken |= {other["name"] for other in others if not taken.isdisjoint(_names(other))}
    return [other for other in others if taken.isdisjoint((other["name"], other.get("alias_of")))]


def _after_losing(flags: list[Json], early: list[Json]) -> list[Json]:
    """An early stage takes its spellings from the line before a subcommand can see them."""
    owners = {word: flag["name"] for flag in early for word in flag["spellings"]}
    kept = []
    for flag in flags:
        left = [word for word in flag["spellings"] if owners.get(word, flag["name"]) == flag["name"]]
        shorthand = flag["shorthand"] * (f"-{flag['shorthand']}" in left)
        kept.append({**flag, "spellings": left, "shorthand": shorthand} if left else flag)
    return kept


def _names(flag: Json) -> list[str]:
    return [flag["name"], *flag["spellings"], *flag["negations"]]


def _drop_blanks(parameter: Json) -> None:
    """What says nothing is left out, so that equal behaviour gives equal bytes."""
    if parameter["type"] == "count" and parameter.get("default") in ("0", "false"):
        del parameter["default"]
    accepts = parameter.pop("accepts")
    if stated := {k: v for k, v in accepts.items() if k == "choices" or not (v is False or v == [])}:
        parameter["accepts"] = stated


def child_path(path: str, word: str) -> str:
    return f"{path} {one_word(word)}"


def one_word(word: str) -> str:
    return word.replace(" ", "%20")


def spelled(spellings: Sequence[str], negations: Sequence[str] = ()) -> Json:
    """A flag's name is its first long spelling."""
    first = min(spellings or negations, key=lambda word: (not word.startswith("--"), len(word) == 2))
    shorthand = next((word[1] for word in spellings if len(word) == 2 and word[0] == "-"), "")
    return {
        "name": first.lstrip(first[0]) or first,
        "spellings": sorted(set(spellings)),
        "negations": sorted(set(negations)),
        "shorthand": shorthand,
    }


def settle(flags: Iterable[Json], positionals: Iterable[Json] = ()) -> None:
    """Make the names unique, and mark each hidden flag that feeds the destination of exactly one visible twin."""
    flags = list(flags)
    for parameters in (flags, positionals):
        taken: set[str] = set()
        for parameter in parameters:
            while parameter["name"] in taken:
                parameter["name"] += "_"
            taken.add(parameter["name"])
    visible: dict[object, list[Json]] = {}
    for flag in flags:
        if flag["dest"] and not flag["hidden"]:
            visible.setdefault(_behaviour(flag), []).append(flag)
    for flag in flags:
        twins = visible.get(_behaviour(flag), [])
        if flag["hidden"] and len(twins) == 1:
            flag["alias_of"] = twins[0]["name"]


def _behaviour(flag: Json) -> object:
    conversion = (flag["accepts"].get("converter"), flag["accepts"].get("case"))
    return (*(flag[field] for field in ("dest", "type", "no_opt", "arity", "repeat")), *conversion)


def switch_type(constant: object) -> str:
    return {bool: "bool", int: "int", float: "float"}.get(type(constant), "string")


def deprecation(stated: object) -> str:
    """click takes a message, or just True."""
    return stated.strip() if isinstance(stated, str) else "deprecated" * bool(stated)
