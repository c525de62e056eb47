"""The flags of one traitlets application, and the values that a line gives its traits."""

from __future__ import annotations

import contextlib
import functools
import importlib
import types
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...adapter import Domain, Flag, Rejected
from ...values import domains, text
from ...values.custom_code import is_foreign, overrides
from ..declared import as_default
from ..declared.hints import made_of
from ..internals import is_instance

_PLAIN_TYPES = {"Bool": "bool", "Unicode": "string", "Any": "string"}
_NUMBER_TYPES = {"Int": "int", "Float": "float"}


class _Setting(NamedTuple):
    """One configurable trait, as one class has it."""

    owner: Any
    name: str
    trait: Any

    @property
    def key(self) -> str:
        return f"{self.owner.__name__}.{self.name}"


def describe_flags(app: Any) -> list[Flag]:
    """A flag for each setting, with its aliases as further spellings, and one for each of the application's flags."""
    switches = {name: entry for names, entry in app.flags.items() for name in _as_tuple(names)}
    settings = _settings(app)
    aliases: dict[str, list[str]] = {key: [] for key in settings}
    flags = []
    for names, entry in app.aliases.items():
        key = _as_tuple(entry)[0]
        for name in _longest_first(names):
            if name in switches:  # It is both, so its value is optional.
                flag = _setting_flag(settings.get(key), key, _spellings(name))
                flag.arity = "?"
                flag.const = _assignments(switches.pop(name)[0])
                flags.append(flag)
            else:
                aliases.setdefault(key, []).extend(_spellings(name))
    flags += [_setting_flag(settings.get(key), key, [*found, f"--{key}"]) for key, found in aliases.items()]
    for names, (config, summary) in app.flags.items():
        spellings = [word for name in _longest_first(names) if name in switches for word in _spellings(name)]
        if spellings:
            flags.append(Flag(spellings=spellings, arity=0, const=_assignments(config), help=summary))
    return flags


def dynamic_defaults(app: Any, flags: Sequence[Flag]) -> dict[str, object]:
    """The defaults that the application computes for those of its own settings that have an alias."""
    settings = _settings(app)
    values = {}
    for flag in flags:
        setting = settings.get(flag.dest)
        has_alias = flag.spellings[0] != f"--{flag.dest}"
        if setting and has_alias and callable(flag.default) and isinstance(app, setting.owner):
            with contextlib.suppress(Exception):
                values[flag.dest] = getattr(app, setting.name)
    return values


def bound_values(app: Any) -> dict[str, object]:
    """The value of each setting, after the application has parsed a line."""
    values = {}
    for key, setting in _settings(app).items():
        sections = [app.cli_config.get(base.__name__, {}) for base in setting.owner.__mro__]
        given = [section[setting.name] for section in sections if setting.name in section]
        if given and type(app) is setting.owner:
            values[key] = getattr(app, setting.name)
        elif given:
            values[key] = _validated(setting, given[0])
        elif not _default_method(setting):
            values[key] = _static_default(setting.trait)
    return values


def _validated(setting: _Setting, value: Any) -> object:
    """What the trait makes of a value. Its class is not constructed, since that may start real work."""
    trait = setting.trait
    if hasattr(value, "get_value"):
        value = value.get_value(trait)
    try:
        return trait._validate(setting.owner.__new__(setting.owner), value)
    except importlib.import_module("traitlets").TraitError:
        raise Rejected from None
    except Exception:  # Its validator needs a whole instance.
        return value


def _settings(app: Any) -> dict[str, _Setting]:
    """The settings that `--help-all` lists, and those of other classes that an alias names."""
    found = [
        _Setting(owner, name, trait)
        for owner in app._classes_with_config_traits()
        for name, trait in owner.class_traits(config=True).items()
    ]
    settings = {setting.key: setting for setting in found}
    unlisted = {_as_tuple(entry)[0] for entry in app.aliases.values()} - settings.keys()
    for owner in _subclasses(importlib.import_module("traitlets.config").Configurable) if unlisted else ():
        for name, trait in owner.class_traits(config=True).items():
            setting = _Setting(owner, name, trait)
            if setting.key in unlisted:
                settings.setdefault(setting.key, setting)
    return settings


def _subclasses(kind: Any) -> Iterator[Any]:
    for subclass in kind.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)


def _as_tuple(names: Any) -> tuple[Any, ...]:
    return names if isinstance(names, tuple) else (names,)


def _longest_first(names: Any) -> list[str]:
    return sorted(_as_tuple(names), key=len, reverse=True)


def _spellings(name: str) -> list[str]:
    return [f"-{name}", f"--{name}"] if len(name) == 1 else [f"--{name}"]


def _assignments(config: Mapping[str, Mapping[str, object]]) -> dict[str, object]:
    """What a flag sets, by `Class.trait`."""
    return {f"{owner}.{name}": value for owner, section in config.items() for name, value in section.items()}


def _setting_flag(setting: _Setting | None, key: str, spellings: Sequence[str]) -> Flag:
    if setting is None:  # Its class has not been imported.
        return Flag(spellings=spellings, dest=key, unknown=["defaults", "types", "values"])
    trait = setting.trait
    validators = _validators(setting)
    item = _item_of(trait)
    flag = Flag(
        spellings=spellings,
        type=_domain(item),
        default=_default_method(setting) or _static_default(trait),
        dest=key,
        help=trait.help,
        validated=bool(validators),
        custom=validators,
        source=trait,
    )
    if flag.type.has_converter():
        flag.custom = [*validators, made_of(*_parts(item))]
    if _is(trait, "Container", "Dict"):
        multiplicity = trait.metadata.get("multiplicity", "append")
        if multiplicity == "append":
            flag.repeat = "append"
        else:
            flag.arity = multiplicity
    return flag


def _is(trait: Any, *kinds: str) -> bool:
    return any(is_instance(trait, kind) for kind in kinds)


def _item_of(trait: Any) -> Any:
    """The trait that reads each word: for a list, that of its items, if it has one."""
    return trait._trait if _is(trait, "Container") else trait


def _domain(trait: Any) -> Domain:
    if trait is None:
        return Domain()
    if overrides(trait, "validate", "from_string") or _is(trait, "FuzzyEnum"):
        return domains.custom(trait)
    if _is(trait, "Enum"):
        return Domain().with_choices(trait.values, text.plain, ignore_case=_is(trait, "CaselessStrEnum"))
    for kind, type_name in _NUMBER_TYPES.items():
        if _is(trait, kind):
            return domains.number(type_name, types.SimpleNamespace(min=trait.min, max=trait.max))
    for kind, type_name in _PLAIN_TYPES.items():
        if _is(trait, kind):
            return Domain(type_name)
    return domains.custom(trait)


def _parts(trait: Any) -> Iterator[object]:
    """The classes and values that say which words a trait of no plain type takes."""
    yield type(trait)
    yield from getattr(trait, "values", ())
    yield from getattr(getattr(trait, "enum_class", None), "__members__", ())
    for member in getattr(trait, "trait_types", ()):
        yield from _parts(member)


def _validators(setting: _Setting) -> list[object]:
    """The program's own methods that are marked with `@validate` for this trait."""
    members = {name: member for base in reversed(setting.owner.__mro__) for name, member in vars(base).items()}
    kind = importlib.import_module("traitlets.traitlets").ValidateHandler
    handlers = [member for member in members.values() if isinstance(member, kind)]
    return [handler.func for handler in handlers if setting.name in handler.trait_names and is_foreign(handler.func)]


def _default_method(setting: _Setting) -> Any:
    """The method that computes the default, if the class has one."""
    for base in setting.owner.__mro__:
        members = vars(base)
        method = members.get(f"_{setting.name}_default") or _default_handlers(base).get(setting.name)
        if method is not None:
            return getattr(method, "func", method)
        if setting.name in members:
            break
    return None


@functools.cache
def _default_handlers(owner: Any) -> dict[str, object]:
    """The class's own methods that are marked with `@default`, by the name of their trait."""
    kind = importlib.import_module("traitlets.traitlets").DefaultHandler
    return {member.trait_name: member for member in vars(owner).values() if isinstance(member, kind)}


def _static_default(trait: Any) -> object:
    value = trait.default_value
    if _is(trait, "Container", "Dict"):
        value = trait.make_dynamic_default()
    return None if value is importlib.import_module("traitlets").Undefined else as_default(value)
