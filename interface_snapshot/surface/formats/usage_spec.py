"""usage-spec JSON, as `usage generate json` writes it."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Raw, Struct, field
from msgspec.structs import replace

from interface_snapshot.documents import decode_part
from interface_snapshot.errors import InputError
from interface_snapshot.surface.formats.foreign import Relations, first_line, reachable, text, value_type
from interface_snapshot.surface.model import ANYTHING, Accepts, Command, Facet, Flag, Parameter, Positional
from interface_snapshot.surface.settings import COBRA_SETTINGS, Settings

UNKNOWN: tuple[Facet, ...] = ("types", "evidence")

_Word = Annotated[str, Meta(pattern=r"\A\S+\Z")]
_Long = Annotated[str, Meta(pattern=r"\A[^\s<-]\S*\Z")]
_Letter = Annotated[str, Meta(pattern=r"\A[^\s-]\Z")]
_Negation = Annotated[str, Meta(pattern=r"\A[-+]*[^\s<-]\S*\Z")]
_UnknownFlags = Literal["value", "error"] | None

# Rules that no field of a snapshot can hold.
_CHECKS = ("default_if", "overrides", "require_equals", "required_if_eq", "required_if_eq_all", "requires_if")
_CHECKS_OF_VALUES = ("validate", "value_terminator")


class _Choice(Struct, frozen=True):
    value: str
    aliases: tuple["_Choice", ...] = ()


class _Choices(Struct, frozen=True):
    choices: tuple[str, ...] = ()
    details: tuple[_Choice, ...] = ()
    ignore_case: bool = False
    strict: bool = True
    env: str | None = None
    run: str | None = None

    def as_accepts(self) -> Accepts:
        if self.env or self.run or not self.strict:
            return ANYTHING
        detailed = (each.value for choice in self.details for each in (choice, *choice.aliases))
        return Accepts(tuple(dict.fromkeys((*self.choices, *detailed))), "ignore" if self.ignore_case else "")


class _Parameter(Struct, frozen=True, kw_only=True):
    name: str
    help: str | None = None
    required: bool = False
    default: str | list[str] | None = None
    env: str | None = None
    env_fallback: tuple[str, ...] = ()
    deprecated_env: tuple[str, ...] = ()
    var: bool = False
    var_min: int | None = None
    var_max: int | None = None
    conflicts: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    required_if: tuple[str, ...] = ()
    required_unless: tuple[str, ...] = ()
    required_unless_all: tuple[str, ...] = ()
    exclusive: bool = False
    default_if: Any = None
    overrides: Any = None
    require_equals: Any = None
    required_if_eq: Any = None
    required_if_eq_all: Any = None
    requires_if: Any = None

    def shared_fields(self, value: "_Arg | None") -> dict[str, Any]:
        default = text(self.default) or text(value and value.default)
        names = (self.env, *self.env_fallback, *self.deprecated_env, value and value.env)
        return {
            "default": default,
            "required": self.required and not (default or self.required_unless or self.required_unless_all),
            "accepts": value.choices.as_accepts() if value and value.choices else ANYTHING,
            "env": tuple(dict.fromkeys(filter(None, names))),
            "summary": first_line(self.help),
        }

    def checks(self) -> Iterator[str]:
        """Its rules that no field of a snapshot can hold, as text."""
        yield from (f"{key}={text(value)}" for key in _CHECKS if (value := getattr(self, key)))
        yield from self.bounds()

    def bounds(self) -> Iterator[str]:
        implied_minimum = 1 if self.required else 0
        if self.var_min and self.var_min > implied_minimum:
            yield f"var_min={self.var_min}"
        if self.var and self.var_max is not None:
            yield f"var_max={self.var_max}"


class _Arg(_Parameter, frozen=True, kw_only=True):
    choices: _Choices | None = None
    double_dash: str = "optional"
    delimiter: str | None = None
    validate: Any = None
    value_terminator: Any = None

    @property
    def count(self) -> str:
        """How many words it takes, or "" where that varies."""
        if not self.var:
            return "1"
        return str(self.var_max) if self.var_min == self.var_max and 0 < (self.var_max or 0) < 1000 else ""

    def as_positional(self) -> Positional:
        return Positional(self.name, value_type(self.delimiter), arity=self.count or "*", **self.shared_fields(self))

    def checks(self) -> Iterator[str]:
        yield from super().checks()
        yield from (f"{key}={text(value)}" for key in _CHECKS_OF_VALUES if (value := getattr(self, key)))
        if self.double_dash.lower() in ("required", "preserve"):
            yield f"double_dash={self.double_dash.lower()}"
        if self.choices and self.choices.strict and (origin := self.choices.env or self.choices.run):
            yield f"one of {' '.join(sorted(self.choices.choices))} or those from {origin}"

    def bounds(self) -> Iterator[str]:
        return iter(()) if self.count else super().bounds()


class _Flag(_Parameter, frozen=True, kw_only=True):
    long: tuple[_Long, ...] = ()
    short: tuple[_Letter, ...] = ()
    hidden_aliases: tuple[_Long, ...] = ()
    hidden_short_aliases: tuple[_Letter, ...] = ()
    negate: _Negation | None = None
    arg: _Arg | None = None
    count: bool = False
    value_optional: bool = False
    default_missing: str | None = None
    is_global: bool = field(name="global", default=False)
    hide: bool = False
    deprecated: str | None = None
    action: str = ""

    @property
    def spellings(self) -> tuple[str, ...]:
        longs, shorts = self.long + self.hidden_aliases, self.short + self.hidden_short_aliases
        return (*(f"--{word}" for word in longs), *(f"-{letter}" for letter in shorts))

    @property
    def is_help(self) -> bool:
        return self.action.lower().startswith("help") or ("help" in self.long and not self.arg)

    def as_flag(self) -> Flag:
        switch = Flag(
            self.name,
            "bool",
            arity="0",
            no_opt="true",
            spellings=self.spellings,
            negations=self._negations(),
            hidden=self.hide,
            deprecated=first_line(self.deprecated),
            **self.shared_fields(self.arg),
        )
        if self.arg:
            collects = self.var or not self.arg.count
            return replace(
                switch,
                type=value_type(self.arg.delimiter),
                arity=self._arity(self.arg),
                no_opt=self.default_missing or "",
                repeat="append" if collects else "last",
            )
        return replace(switch, type="count", no_opt="+1", repeat="count") if self.count else switch

    def _negations(self) -> tuple[str, ...]:
        if not self.negate:
            return ()
        return (self.negate if self.negate[0] in "-+" else f"--{self.negate}",)

    def _arity(self, value: _Arg) -> str:
        may_be_bare = self.value_optional or self.default_missing is not None
        if not value.count:
            return "*" if may_be_bare else "+"
        return "?" if value.count == "1" and may_be_bare else value.count

    def checks(self) -> Iterator[str]:
        yield from super().checks()
        if self.arg:
            yield from self.arg.checks()


class _Group(Struct, frozen=True):
    members: tuple[str, ...] = ()
    required: bool = False
    multiple: bool = False


class _Command(Struct, frozen=True):
    name: str
    subcommands: dict[_Word, Raw] = {}
    flags: tuple[_Flag, ...] = ()
    args: tuple[_Arg, ...] = ()
    groups: tuple[_Group, ...] = ()
    aliases: tuple[_Word, ...] = ()
    hidden_aliases: tuple[_Word, ...] = ()
    hide: bool = False
    deprecated: str | None = None
    help: str | None = None
    subcommand_required: bool = False
    arg_required_else_help: bool = False
    external_subcommand: bool = False
    mounts: tuple[Raw, ...] = ()
    unknown_flags: _UnknownFlags = None


class _Spec(Struct, frozen=True):
    cmd: _Command
    name: str = ""
    bin: str = ""
    about: str | None = None
    default_subcommand: str | None = None
    unknown_flags: _UnknownFlags = None


def read(data: bytes, source: str) -> list[Command]:
    """The commands of a usage spec."""
    spec = decode_part(data, _Spec, source)
    root = (spec.bin or spec.name or spec.cmd.name).strip()
    if not root:
        raise InputError(f"{source}: at $.bin: the spec does not name its program. Give it a `bin`.")

    def walk(
        entry: _Command, path: str, at: str, inherited: Sequence[_Flag], unknown_flags: _UnknownFlags
    ) -> Iterator[Command]:
        for index, flag in enumerate(entry.flags):
            if not (flag.spellings or flag.negate):
                raise InputError(f"{source}: at {at}.flags[{index}]: the flag has no spelling. Add `long` or `short`.")
        unknown_flags = entry.unknown_flags or unknown_flags
        default = spec.default_subcommand if entry is spec.cmd else None
        summary = entry.help or (spec.about if entry is spec.cmd else None)
        yield _command(entry, path, inherited, _settings(entry, unknown_flags, default or ""), first_line(summary))
        handed_down = [*(flag for flag in entry.flags if flag.is_global), *inherited]
        for word, raw in entry.subcommands.items():
            place = f"{at}.subcommands[{word!r}]"
            child = decode_part(raw, _Command, source, place)
            yield from walk(child, f"{path} {word}", place, handed_down, unknown_flags)

    return list(walk(spec.cmd, root, "$.cmd", (), spec.unknown_flags))


def _settings(entry: _Command, unknown_flags: _UnknownFlags, default_command: str) -> Settings:
    forwards = bool(entry.external_subcommand or entry.mounts or default_command)
    return replace(
        COBRA_SETTINGS,
        interspersed=not (entry.args and entry.args[0].double_dash.lower() == "automatic"),
        # An unknown flag becomes a word, which only a positional can take.
        unknown_options=unknown_flags != "error" and bool(entry.args),
        extra_args=forwards,
        needs_args=entry.arg_required_else_help or (forwards and entry.subcommand_required),
        default_command=default_command,
    )


def _command(entry: _Command, path: str, inherited: Sequence[_Flag], settings: Settings, summary: str) -> Command:
    own = [flag for flag in entry.flags if not flag.is_help]
    declared = [*own, *(flag for flag in inherited if not flag.is_help)]
    flags = reachable(flag.as_flag() for flag in declared)
    positionals = tuple(arg.as_positional() for arg in entry.args)
    pairs: list[tuple[_Parameter, Parameter]] = [*zip(entry.args, positionals, strict=True)]
    pairs += [(declaration, flag) for declaration, flag in zip(declared, flags, strict=True) if flag]
    command = Command(
        path,
        runnable=settings.extra_args or not (entry.subcommand_required and entry.subcommands),
        hidden=entry.hide,
        deprecated=first_line(entry.deprecated),
        aliases=tuple(sorted({*entry.aliases, *entry.hidden_aliases})),
        summary=summary,
        settings=settings,
        local_flags=tuple(filter(None, flags[: len(own)])),
        inherited_flags=tuple(filter(None, flags[len(own) :])),
        positionals=positionals,
    )
    relations = _relations(pairs, entry.groups)
    if not command.runnable:
        # The binder takes only global flags before a subcommand, so no line could show a change in the others' rules.
        unbound = [flag for declaration, flag in pairs if isinstance(declaration, _Flag) and not declaration.is_global]
        relations.check_groups_of(unbound)
        for flag in unbound:
            if flag.arity not in ("0", "1"):
                relations.check(flag, f"arity {flag.arity}")
    return relations.applied_to(command)


def _relations(pairs: Sequence[tuple[_Parameter, Parameter]], groups: Sequence[_Group]) -> Relations:
    """The rules that the declarations and groups state among a command's parameters."""
    selectors: dict[str, Parameter] = {}
    for _, parameter in pairs:
        words = parameter.spellings + parameter.negations if isinstance(parameter, Flag) else (parameter.name,)
        selectors.update(dict.fromkeys(words, parameter))

    def selected(words: Sequence[str]) -> list[Parameter]:
        return [selectors[word] for word in words if word in selectors]

    relations = Relations()
    for declaration, parameter in pairs:
        rivals = list(selectors.values()) if declaration.exclusive else selected(declaration.conflicts)
        for other in rivals:
            relations.at_most_one(parameter, other)
        for other in selected(declaration.requires):
            relations.needs(parameter, other)
        for other in selected(declaration.required_if):
            relations.needs(other, parameter)
        if not parameter.default:
            if declaration.required_unless:
                relations.at_least_one(parameter, *selected(declaration.required_unless))
            for other in selected(declaration.required_unless_all):
                relations.at_least_one(parameter, other)
        for rule in declaration.checks():
            relations.check(parameter, rule)
    for group in groups:
        if not group.multiple:
            relations.at_most_one(*selected(group.members))
        if group.required:
            relations.at_least_one(*selected(group.members))
    return relations
