"""Describe the parser that answers one request for help, together with the stages before it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..adapter import Flag
from ..search.finding import Found, Met
from ..search.words import HELP, NO_COMMAND
from ..values.observing import Observer
from ..values.parameters import Json, compacted, encode_flags
from . import places
from .describing import Description, path_below

_FEW_CHOICES = 16


def describe_page(found: Found, request: Json, task: Json, program_name: str) -> Json:
    """The commands at the end of the route. If the parser reads a command's word itself, they begin above it."""
    parser = found.final.parser
    facts: Json = {"asked": HELP in parser.words, "stages": len(found.stages)}
    if not found.route:
        first = found.stages[0].parser if found.stages else parser
        facts["given"] = list(map(str, first.words))
    if NO_COMMAND in found.route:
        return facts
    observer = Observer(render=task["render"])
    description = Description(request["exclude"], task["only"], observer.add)
    description.root_only = bool(task["as_module"])
    taken = _words_above(found)
    main, stages = _main_and_early(found)
    name = request["name"]
    main.parser.wants = lambda words: description.wants(path_below(name or program_name, [*taken, *words]))
    if len(taken) < len(found.route):
        description.subtree = path_below(name, found.route)
    command = main.adapter.describe(main.parser)
    if not name and command.name != "main" and " " not in command.name:
        name = command.name

    own: list[list[Flag]] = []
    inherited: list[list[Flag]] = []
    for stage in stages:
        flags = stage.adapter.describe(stage.parser).flags
        is_an_ancestors = any(word in stage.parser.words for word in taken)
        if is_an_ancestors:
            inherited.append(flags)
        else:
            own.append(flags)
    description.add_tree(path_below(name or program_name, taken), command, own, inherited)
    observer.finish()
    return {
        **facts,
        "commands": [compacted(command) for command in description.commands],
        "places": description.places,
        "mentions": description.mentions,
        "pages": observer.pages,
        "labelled": description.labelled,
        "dispatches": parser.dispatches,
        "choices": sorted(parser.commands),
        "early_choices": list(_early_choices(found)),
    }


def _words_above(found: Found) -> list[str]:
    """The commands that lead to the final parser. One that only formats help may be that of the whole program."""
    if found.parses or not found.route:
        return found.words_before(())
    parser = found.final.parser
    parser.wants = lambda words: len(words) == 1
    names = found.final.adapter.describe(parser).subcommands
    return list(found.route[: next((index for index, word in enumerate(found.route) if word in names), None)])


def _main_and_early(found: Found) -> tuple[Met, Sequence[Met]]:
    """The parser that holds the commands, and the others. The last may only read what an early one leaves over."""
    stages = found.sharing_the_line()
    if not found.final.parser.has_subcommands:
        for stage in stages:
            if stage.parser.has_subcommands and stage.depth == found.final.depth:
                return stage, [other for other in (*stages, found.final) if other is not stage]
    return found.final, stages


def _early_choices(found: Found) -> Iterator[list[str]]:
    """The words that give each choice of an earlier stage, on which the later ones may depend.

    A stage with many is the whole parser, read early. It is only tried if the program has declared more since.
    """
    tried = set()
    for stage in found.stages:
        choices, switches = _choices_of(stage.flags)
        if len(choices) + len(switches) <= _FEW_CHOICES:
            choices += switches
        elif places.count() == stage.declarations:
            continue
        for words in choices:
            if tuple(words) not in tried:
                tried.add(tuple(words))
                yield words


def _choices_of(flags: Sequence[Flag]) -> tuple[list[list[str]], list[list[str]]]:
    """The words for each choice that is not its flag's default, and those for each plain switch."""
    choices, switches = [], []
    for flag in encode_flags(flags):
        if not flag["spellings"] or not flag["dest"]:
            continue
        spelling = flag["spellings"][0]
        if flag["arity"] == "0" and not flag["validated"]:
            switches.append([spelling])
        others = [choice for choice in flag["accepts"].get("choices", ()) if choice != flag.get("default")]
        choices += [[spelling, choice] for choice in others]
    return choices, switches
