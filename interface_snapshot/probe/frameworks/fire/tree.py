"""Describe what Fire makes of a function, a class or any other object."""

from __future__ import annotations

import dataclasses
import functools
import inspect
from collections.abc import Sequence
from typing import Any

from ...adapter import Command, Flag, Parameter, Positional
from ...runtime import gaps
from .members import UNREADABLE, instance_of, is_data, members_of, only_acts

_SETTINGS = {
    "framework": "fire",
    "finds_command_first": True,
    "sees_flags_below": True,
    "named_positionals": True,
    "clusters": False,
    "any_dashes": True,
    "dash_values": False,
    "negative_numbers": "prefix",
    "help": ["--help"],
}
_MOST_NESTED_ALIKE = 3
_ANY_WORD = "1"  # For each argument that a constructor requires.


class Tree:
    def __init__(self, core: Any) -> None:
        """`core` is the module `fire.core`."""
        self._core = core

    def describe(self, component: Any, inherited: Sequence[Flag] = (), above: Sequence[object] = ()) -> Command:
        """`inherited` are the flags of the constructors on the way, and `above` the groups."""
        if component is UNREADABLE:
            return Command(settings=_SETTINGS, unknown=["flags"])
        if is_data(component):
            return Command(settings=_SETTINGS, inherited_flags=list(inherited))

        command = self._callable(component) if callable(component) else Command(settings=_SETTINGS)
        command.flags = _beside(inherited, command.flags)  # A constructor takes its flags from the whole line first.
        command.inherited_flags = list(inherited)
        command.help = None if isinstance(component, dict) else component.__doc__
        command.render_help = functools.partial(self._render_help, component)
        if inspect.isroutine(component) or (inspect.isclass(component) and only_acts(component)):
            return command

        members, holder = _members(component, command.flags)
        command.runnable = callable(holder) or not members
        passed_on = [*inherited, *command.flags] if inspect.isclass(component) else inherited
        if inspect.isclass(component) and callable(holder):
            call = self._callable(holder)
            command.flags += _beside(passed_on, call.flags)
            command.positionals = call.positionals
        way = [*above, component, holder]
        for name, member in members.items():
            if not _leads_back(member, way):
                command.subcommands[name] = functools.partial(self._member, name, member, members, passed_on, way)
        return command

    def _member(self, name: str, member: Any, siblings: Any, inherited: Sequence[Flag], above: list[object]) -> Command:
        command = self.describe(member, inherited, above)
        dashed = name.replace("_", "-")
        command.aliases = [] if dashed in siblings else [dashed]
        return command

    def _callable(self, component: Any) -> Command:
        """Every parameter is a flag. Those of a function may be given as positionals too."""
        is_plain = inspect.isroutine(component) or inspect.isclass(component)
        function = component if is_plain or isinstance(component, functools.partial) else component.__call__
        spec = self._core.inspectutils.GetFullArgSpec(function)
        defaults = {**dict(zip(reversed(spec.args), reversed(spec.defaults))), **spec.kwonlydefaults}
        names = [*spec.args, *spec.kwonlyargs]
        metadata = self._core.decorators.GetMetadata(component)
        takes_positionals = metadata.get(self._core.decorators.ACCEPTS_POSITIONAL_ARGS)
        converters = self._core.decorators.GetParseFns(component)
        documented = self._core.inspectutils.docstrings.parse(inspect.getdoc(component)).args or ()
        descriptions = {argument.name: argument.description for argument in documented}

        command = Command(source=function.__init__ if inspect.isclass(function) else function)
        for name in names:
            converter = _converter(converters, name, spec.args)
            shared: dict[str, Any] = {
                "type": converter,
                "custom": [converter],
                "default": defaults.get(name),
                "required": name not in defaults,
                "dest": name,
                "help": descriptions.get(name),
                "source": command.source,
            }
            flag = Flag(**shared, spellings=_long_spellings(name), arity="?")
            is_listed_as_flag = name in defaults or name in spec.kwonlyargs or not takes_positionals
            if is_listed_as_flag and not spec.varkw and _owns_its_letter(name, names):
                flag.spellings = [*flag.spellings, f"-{name[0]}"]
            if isinstance(flag.default, bool) or spec.annotations.get(name) in (bool, "bool"):
                flag.negations = _long_spellings(f"no{name}")
            command.flags.append(flag)
            if takes_positionals and name in spec.args:
                command.positionals.append(Positional(**shared, name=name))
        if spec.varargs and not inspect.isclass(component):
            rest = Positional(name=spec.varargs, dest=spec.varargs, arity="*", type=converters["default"])
            command.positionals.append(rest)
        takes_any_flag = bool(spec.varkw)
        command.settings = {**_SETTINGS, "unknown_options": takes_any_flag, "extra_args": takes_any_flag}
        return command

    def _render_help(self, component: Any) -> None:
        """Only to see that it can be rendered. See `FireAdapter.install` for why the text is not used."""
        self._core.helptext.HelpText(component, trace=self._core.trace.FireTrace(component, name="program"))


def _members(component: Any, flags: Sequence[Parameter]) -> tuple[dict[str, Any], Any]:
    """Its members, and the object that has them: of a class, an instance."""
    if not inspect.isclass(component):
        return members_of(component), component
    instance, missing = instance_of(component, {flag.dest: _ANY_WORD for flag in flags if flag.required})
    return {**dict.fromkeys(missing, UNREADABLE), **members_of(instance)}, instance


def _leads_back(member: Any, way: Sequence[object]) -> bool:
    """Whether a group contains itself. A property may return a new object of the same class without end."""
    if any(member is group for group in way):
        return True
    is_instance = not (isinstance(member, (dict, tuple, type)) or inspect.ismodule(member))
    alike = {id(group) for group in way if type(group) is type(member)}
    if not is_instance or len(alike) < _MOST_NESTED_ALIKE:
        return False
    name = type(member).__name__
    gaps.note(f"Groups of the class {name} contain each other, and were followed {_MOST_NESTED_ALIKE} levels deep.")
    return True


def _long_spellings(name: str) -> list[str]:
    return list(dict.fromkeys((f"--{name}", f"--{name[0]}{name[1:].replace('_', '-')}")))


def _owns_its_letter(name: str, names: Sequence[str]) -> bool:
    return name[0].isalpha() and sum(other[0] == name[0] for other in names) == 1


def _converter(converters: Any, name: str, positional_names: list[str]) -> Any:
    """What `SetParseFn` gave the parameter. None where Fire reads the word as a Python literal."""
    by_place = dict(zip(positional_names, converters["positional"]))
    return by_place.get(name) or converters["named"].get(name) or converters["default"]


def _beside(flags: Sequence[Flag], others: Sequence[Flag]) -> list[Flag]:
    """The others, without the spellings that these flags have."""
    taken = {word for flag in flags for word in flag.spellings}
    free = []
    for other in others:
        if other.spellings[0] not in taken:
            free.append(dataclasses.replace(other, spellings=[word for word in other.spellings if word not in taken]))
    return free
