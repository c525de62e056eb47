"""oclif manifests (`oclif.manifest.json`).

An id such as `org:list` stays one word: oclif accepts that spelling whatever its topic separator, and an alias may
lie under another topic. The root's `command_matching` says whether `org list` names it too.
"""

from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from msgspec import DecodeError, Meta, Raw, Struct, field, json
from msgspec.structs import replace

from interface_snapshot.documents import decode_part
from interface_snapshot.surface.formats.foreign import Relations, first_line, reachable, text, value_type
from interface_snapshot.surface.model import Accepts, Command, Facet, Flag, Positional
from interface_snapshot.surface.settings import COBRA_SETTINGS
from interface_snapshot.surface.validation import check_count

UNKNOWN: tuple[Facet, ...] = ("types", "evidence")

# A manifest does not name its program, and its package can be renamed without breaking a command line.
ROOT = "cli"
_SINGLE_COMMAND_IDS = ("", ".", "Symbol(SINGLE_COMMAND_CLI)")

_FlagName = Annotated[str, Meta(pattern=r"\A[^\s<-]\S*\Z")]


class _Entry(Struct, frozen=True, rename="camel", kw_only=True):
    summary: str | None = None
    description: str | None = None
    hidden: bool | None = None


class _Arg(_Entry, frozen=True, kw_only=True):
    name: str = ""
    required: bool | None = None
    multiple: bool | None = None
    options: list[Any] | None = None
    default: Any = None
    no_cache_default: bool | None = None
    has_dynamic_help: bool | None = None

    @property
    def described_default(self) -> str:
        """The words for people that the manifest holds in place of the value, where a flag has `defaultHelp`."""
        if self.has_dynamic_help and not self.options and not self.no_cache_default:
            return text(self.default)
        return ""

    def shared_fields(self) -> dict[str, Any]:
        default = "" if self.no_cache_default or self.described_default else text(self.default)
        return {
            "default": default,
            "required": bool(self.required and not default),  # A default satisfies `required`.
            "accepts": Accepts(None if self.options is None else tuple(map(text, self.options))),
            "summary": first_line(self.summary or self.description),
        }

    def as_positional(self, name: str) -> Positional:
        return Positional(name, "string", arity="*" if self.multiple else "1", **self.shared_fields())


class _Conditional(Struct, frozen=True):
    """A flag that counts only when a function says so; the manifest loses the function."""

    name: str


class _Relationship(Struct, frozen=True):
    type: str
    flags: tuple[str | _Conditional, ...] = ()


class _Flag(_Arg, frozen=True, kw_only=True):
    type: Literal["boolean", "option"]
    char: _FlagName | None = None
    aliases: tuple[_FlagName, ...] | None = None
    char_aliases: tuple[_FlagName, ...] | None = None
    allow_no: bool | None = None
    delimiter: str | None = None
    env: str | None = None
    deprecated: bool | str | dict[str, Any] | None = None
    exclusive: tuple[str, ...] | None = None
    combinable: tuple[str, ...] | None = None
    depends_on: tuple[str, ...] | None = None
    relationships: tuple[_Relationship, ...] | None = None

    def as_flag(self, name: str) -> Flag:
        aliases = self.aliases or ()
        longs = [name, *(word for word in aliases if len(word) > 1)]
        shorts = [word for word in (self.char, *aliases, *(self.char_aliases or ())) if word and len(word) == 1]
        flag = Flag(
            name,
            value_type(None),
            spellings=(*(f"--{word}" for word in longs), *(f"-{word}" for word in shorts)),
            env=(self.env,) if self.env else (),
            hidden=bool(self.hidden),
            deprecated="" if self.deprecated in (None, False) else _notice(self.deprecated),
            **self.shared_fields(),
        )
        if self.type == "boolean":
            negations = tuple(f"--no-{word}" for word in longs) if self.allow_no else ()
            return replace(flag, type="bool", arity="0", no_opt="true", negations=negations)
        if self.multiple:
            return replace(flag, type=value_type(self.delimiter), arity="+", repeat="append")
        return flag

    def rules(self) -> list[_Relationship]:
        lists = {"none": self.exclusive, "only": self.combinable, "all": self.depends_on}
        stated = [_Relationship(kind, names) for kind, names in lists.items() if names is not None]
        return [*stated, *(self.relationships or ())]


class _Command(_Entry, frozen=True, kw_only=True):
    flags: dict[_FlagName, Raw]
    args: tuple[_Arg, ...] | dict[str, _Arg] = ()  # A list before @oclif/core 2.
    aliases: tuple[str, ...] | None = None
    hidden_aliases: tuple[str, ...] | None = None
    strict: bool | None = None
    double_dash: bool | None = field(name="--", default=None)
    state: str | None = None
    deprecation_options: dict[str, Any] | None = None


class _Manifest(Struct, frozen=True, rename="camel"):
    commands: dict[str, Raw]
    # oclif keeps this in package.json. A space also allows the colon, so it is the safe guess.
    topic_separator: Literal[":", " "] = " "


class _Configuration(Struct, frozen=True, rename="camel"):
    topic_separator: str = ":"


class _Package(Struct, frozen=True):
    oclif: _Configuration


def read(data: bytes, source: str) -> list[Command]:
    manifest = decode_part(data, _Manifest, source)
    check_count(len(manifest.commands), source)
    commands = [_command(name, raw, source, f"$.commands[{name!r}]") for name, raw in manifest.commands.items()]
    is_single_command = any(command.path == ROOT for command in commands)
    if commands and not is_single_command and manifest.topic_separator == " ":
        commands.append(Command(ROOT, settings=replace(COBRA_SETTINGS, command_matching=("topics",))))
    return commands


def with_topic_separator(snapshot: bytes, package_json: bytes) -> bytes:
    """A manifest with the separator that its package declares. Anything else comes back as it is, for its reader."""
    try:
        package = json.decode(package_json.removeprefix(BOM_UTF8), type=_Package)
        manifest = json.decode(snapshot.removeprefix(BOM_UTF8), type=dict[str, Raw])
    except (DecodeError, UnicodeError, RecursionError):
        return snapshot
    if "commands" not in manifest or "version" not in manifest:
        return snapshot
    return json.encode({**manifest, "topicSeparator": package.oclif.topic_separator})


def _command(name: str, raw: Raw, source: str, at: str) -> Command:
    entry = decode_part(raw, _Command, source, at)
    declared = {key: decode_part(part, _Flag, source, f"{at}.flags[{key!r}]") for key, part in entry.flags.items()}
    declared = {key: flag for key, flag in declared.items() if (key, flag.type) != ("help", "boolean")}
    found = reachable(flag.as_flag(key) for key, flag in declared.items())
    flags = {key: flag for key, flag in zip(declared, found, strict=True) if flag}
    args = entry.args.items() if isinstance(entry.args, dict) else [(arg.name, arg) for arg in entry.args]
    is_root = name in _SINGLE_COMMAND_IDS
    aliases = set(map(_id, (*(entry.aliases or ()), *(entry.hidden_aliases or ()))))
    relations = Relations()
    for key, flag in flags.items():
        _relate(relations, flag, declared[key].rules(), flags)
        if described := declared[key].described_default:
            relations.check(flag, f"defaults to {described}")
    command = Command(
        ROOT if is_root else f"{ROOT} {_id(name)}",
        runnable=True,
        hidden=bool(entry.hidden),
        deprecated=_notice(entry.deprecation_options) if entry.state == "deprecated" else "",
        aliases=() if is_root else tuple(sorted(aliases - {"", _id(name)})),
        summary=first_line(entry.summary or entry.description),
        settings=replace(
            COBRA_SETTINGS,
            unknown_options=entry.double_dash is False,
            extra_args=entry.strict is False,
            help=("--help",),
        ),
        local_flags=tuple(flags.values()),
        positionals=tuple(arg.as_positional(key) for key, arg in args),
    )
    return relations.applied_to(command)


def _id(spelling: str) -> str:
    return ":".join(spelling.split())


def _relate(relations: Relations, flag: Flag, rules: Sequence[_Relationship], flags: Mapping[str, Flag]) -> None:
    for rule in rules:
        names = [each if isinstance(each, str) else each.name for each in rule.flags]
        named = [flags[name] for name in names if name in flags]
        certain = all(isinstance(each, str) for each in rule.flags)
        if rule.type == "only":
            for other in flags.keys() - names:
                relations.at_most_one(flag, flags[other])
        elif rule.type == "none":
            for each in rule.flags:
                if isinstance(each, _Conditional):
                    relations.check(flag, f"may conflict with {each.name}")
                elif each in flags:
                    relations.at_most_one(flag, flags[each])
        elif len(named) == len(names) and ((rule.type == "all" and certain) or len(names) == 1):
            for needed in named:
                relations.needs(flag, needed)
        else:
            relations.check(flag, f"needs {rule.type} of {' '.join(sorted(names))}")


def _notice(deprecation: object) -> str:
    details = deprecation if isinstance(deprecation, dict) else {}
    return first_line(text(details.get("message"))) or "deprecated"
