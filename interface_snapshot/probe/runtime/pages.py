"""Describe the parser that answers one request for help, together with the stages before it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..adapter import Flag
from ..search.finding import Found, Met
from ..search.words import HELP, NO_COMMAND
from ..values.observing import observe
from ..values.parameters import Json, encode_flags
from .describing import Description, path_below

_MOST_SWITCHES = 12  # A stage with more is the whole parser, read twice, and no choice between later ones.


def describe_page(found: Found, request: Json, program_name: str) -> Json:
    """The commands at the end of the route. If the parser reads a command's word itself, they begin above it."""
    parser = found.final.parser
    facts = {"asked": HELP in parser.words, "stages": len(found.stages)}
    if NO_COMMAND in found.route:
        return facts
    description = Description(request["exclude"], render=request["render"])
    taken = found.words_before(())
    main, stages = _main_and_early(found)
    name = request["name"]
    main.parser.wants = lambda words: description.wants(path_below(name or program_name, [*taken, *words]))
    if len(taken) < len(found.route):
        description.only = path_below(name, found.route)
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
    observe(description.subjects)
    return {
        **facts,
        "commands": description.commands,
        "places": description.places,
        "mentions": description.mentions,
        "pages": description.pages,
        "dispatches": parser.dispatches,
        "choices": sorted(parser.commands),
        "early_choices": list(_early_choices(found)),
    }


def _main_and_early(found: Found) -> tuple[Met, Sequence[Met]]:
    """The parser that holds the commands, and the others. The last may only read what an early one leaves over."""
    stages = found.sharing_the_line()
    if not found.final.parser.has_subcommands:
        for stage in stages:
            if stage.parser.has_subcommands and stage.depth == found.final.depth:
                return stage, [other for other in (*stages, found.final) if other is not stage]
    return found.final, stages


def _early_choices(found: Found) -> Iterator[list[str]]:
    """The words that give each choice of an earlier stage, on which the later ones may depend."""
    tried = set()
    for stage in found.stages:
        flags = [flag for flag in encode_flags(stage.flags) if flag["spellings"] and flag["dest"]]
        few_switches = sum(flag["arity"] == "0" for flag in flags) <= _MOST_SWITCHES
        for flag in flags:
            spelling = flag["spellings"][0]
            if spelling in tried:
                continue
            tried.add(spelling)
            if flag["arity"] == "0" and few_switches and not flag["validated"]:
                yield [spelling]
            for choice in flag["accepts"].get("choices", ()):
                if choice != flag.get("default"):
                    yield [spelling, choice]
