"""Turn docopt's forms into commands. The words that a form begins with are its path, and forms of one path merge.

    shop add <name> --fast
    shop add <name> --safe

give one command, `shop add`. `<name>` is required, since every form needs it. The two flags are `exclusive`, since no
form allows both, and `one_of`, since each form needs one.
"""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...adapter import Command, Flag, Group, Parameter, Positional
from .forms import Element, Form

_HELP = ("--help", "-h")
_VERSION = "--version"
# An option's spellings, two spaces, and a description that runs on over indented lines.
_ENTRY = re.compile(r"^[ \t]*(-\S+(?: \S+)*) {2,}(.*(?:\n[ \t]+[^-\s].*)*)", re.MULTILINE)


class _Usage(NamedTuple):
    """What one form allows and demands of a command's parameters."""

    allowed: frozenset[Parameter]
    needed: frozenset[Parameter]


def command_of(
    forms: Sequence[Form],
    text: str,
    *,
    options_first: bool,
    answers_help: bool,
    answers_version: bool,
    reads_numbers: bool,
) -> Command:
    """The root command. The keywords say how the program calls docopt, and whether that takes `-5` for a word."""
    options = {element.name: element.leaf for form in forms for element in form if element.kind == "Option"}
    answered = [*(_HELP if answers_help else ()), *([_VERSION] if answers_version else ())]
    settings = {
        "framework": "docopt",
        "finds_command_first": True,
        "sees_flags_below": True,
        "interspersed": not options_first,
        "abbreviations": True,
        "negative_numbers": "prefix" if reads_numbers else "",
        "help": _help_spellings(options) if answers_help else [],
    }
    # docopt answers these before it matches anything, so a form that demands one is never used.
    usable = [form for form in forms if not any(each.name in answered and each.required for each in form)]
    plain = [tuple(each for each in form if each.name not in answered) for form in usable]
    root = _command(plain, settings, _descriptions(text))
    if answers_version:
        spellings = _spellings(options[_VERSION]) if _VERSION in options else [_VERSION]
        root.flags.append(Flag(spellings=spellings, arity=0, default=False, dest=_VERSION, exits=True))
    return root


def _descriptions(text: str) -> dict[str, str]:
    """What the text says of each spelling. docopt keeps only the default."""
    entries = _ENTRY.findall(text)
    return {word: description for spellings, description in entries for word in re.split(r"[ ,=]+", spellings)}


def _help_spellings(options: Mapping[str, Any]) -> list[str]:
    """Both work although they are not declared, unless `-h` is short for something else."""
    spellings = set(_HELP)
    for name, option in options.items():
        if name in _HELP:
            spellings.update(_spellings(option))
        else:
            spellings.difference_update(_spellings(option))
    return sorted(spellings)


def _command(forms: Sequence[Form], settings: Mapping[str, object], descriptions: Mapping[str, str]) -> Command:
    own: list[Form] = []
    below: dict[str, list[Form]] = {}
    for form in forms:
        first = next(iter(_operands(form)), None)
        if first and first.kind == "Command" and not first.repeats and first.name != "-":
            index = form.index(first)
            below.setdefault(first.name, []).append(form[:index] + form[index + 1 :])
        else:
            own.append(form)
    flags = {each.name: _flag(each.leaf, descriptions) for form in own for each in form if each.kind == "Option"}
    positionals = _positionals([_operands(form) for form in own])
    usages = list({_usage(form, flags, positionals) for form in own})
    parameters = [*flags.values(), *positionals]
    for parameter in parameters:
        parameter.required = all(parameter in usage.needed for usage in usages)
    for index, positional in enumerate(positionals):
        if positional.choices and (conditions := _conditions(own, index)):
            positional.validated = True
            positional.custom = [functools.partial(str, *conditions)]
    return Command(
        flags=list(flags.values()),
        positionals=positionals,
        subcommands={name: _command(rest, settings, descriptions) for name, rest in below.items()},
        groups=list(_groups(parameters, usages)),
        settings=settings,
        runnable=bool(own),
    )


def _operands(form: Form) -> list[Element]:
    return [element for element in form if element.kind != "Option"]


def _spellings(option: Any) -> list[str]:
    return list(dict.fromkeys(filter(None, (option.name, option.short))))


def _flag(option: Any, descriptions: Mapping[str, str]) -> Flag:
    flag = Flag(spellings=_spellings(option), arity=option.argcount, default=option.value, dest=option.name)
    flag.help = descriptions.get(option.name)
    if isinstance(option.value, list):
        flag.repeat = "append"
    elif type(option.value) is int:
        flag.repeat = "count"
    return flag


def _positionals(layouts: Sequence[Sequence[Element]]) -> list[Positional]:
    """One positional for each place in the forms. Where each of them has a fixed word there, those are its choices."""
    positionals = []
    for index, place in enumerate(itertools.zip_longest(*layouts)):
        elements = [element for element in place if element]
        repeats = any(element.repeats for element in elements)
        if repeats:
            elements = [element for layout in layouts for element in layout[index:]]
        names = sorted(element.name for element in filter(None, place) if element.kind == "Argument")
        positional = Positional(name="word", arity="*" if repeats else 1)
        if names:
            positional.name, positional.dest = names[0].strip("<>"), names[0]
        elif all(element.kind == "Command" for element in elements):
            positional.choices = {element.name for element in elements}
        positionals.append(positional)
        if repeats:
            break
    return positionals


def _conditions(forms: Sequence[Form], index: int) -> list[str]:
    """What goes with each fixed word at this place, if they differ in that.

    A snapshot cannot tie a flag to a positional's value. So this is stored as a custom check, whose change is reported.
    """
    by_word: dict[str, set[str]] = {}
    for form in forms:
        for word in _operands(form)[index : index + 1]:
            options = sorted(_written(each) for each in form if each.kind == "Option")
            later = [_written(each) for each in _operands(form)[index + 1 :]]
            by_word.setdefault(word.name, set()).add(" ".join([*later, *options]))
    if len({frozenset(rests) for rests in by_word.values()}) < 2:
        return []
    return sorted(f"{word} {rest}".strip() for word, rests in by_word.items() for rest in rests)


def _written(element: Element) -> str:
    name = "<>" if element.kind == "Argument" else element.name  # An argument's name is internal.
    return name if element.required else f"[{name}]"


def _usage(form: Form, flags: Mapping[str, Flag], positionals: Sequence[Positional]) -> _Usage:
    operands = _operands(form)
    options = [element for element in form if element.kind == "Option"]
    # Words are taken from the left, so an optional one before a required one must be given too.
    least = max((index + 1 for index, operand in enumerate(operands) if operand.required), default=0)
    allowed = [*(flags[option.name] for option in options), *positionals[: len(operands)]]
    needed = [*(flags[option.name] for option in options if option.required), *positionals[:least]]
    return _Usage(frozenset(allowed), frozenset(needed))


def _groups(parameters: Sequence[Parameter], usages: Sequence[_Usage]) -> Iterator[Group]:
    """What holds between the optional parameters in every form."""
    optional = [parameter for parameter in parameters if not parameter.required]
    demands = [usage.needed.intersection(optional) for usage in usages]
    if demands and all(demands):
        yield Group("one_of", list(frozenset().union(*demands)))
    for parameter in optional:
        with_it = [usage for usage in usages if parameter in usage.allowed]
        for other in optional:
            if not any(other in usage.allowed for usage in with_it):
                yield Group("exclusive", [parameter, other])
            elif _must_be_stated(parameter, other, parameters) and all(other in each.needed for each in with_it):
                yield Group("requires", [parameter, other])


def _must_be_stated(parameter: Parameter, other: Parameter, parameters: Sequence[Parameter]) -> bool:
    """Whether it says anything that one needs the other. A positional always needs those before it."""
    if isinstance(parameter, Positional) and isinstance(other, Positional):
        return parameters.index(other) > parameters.index(parameter)
    return other is not parameter
