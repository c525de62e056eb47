"""Describe the parser that answers one request for help, together with the stages before it.

Say that `shop remote --help` met an early parser with `--config`, and then one for `remote` with `--all`. The page's
command is `shop remote`, with `--all` as its own flag. `--config` is inherited if the early parser saw the word
`remote`, and otherwise its own too. If `--config` has choices, the report lists them, since each may lead to another
final parser.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from ..adapter import Flag
from ..search.finding import Found, Met
from ..search.words import HELP, NO_COMMAND
from ..values.observing import Observer
from ..values.parameters import Json, compacted, encode_flags
from . import gaps, places
from .describing import Description, path_below

_FEW_CHOICES = 16  # With more, a stage is the whole parser, read early.


def describe_page(found: Found, request: Json, task: Json, program_name: str) -> Json:
    """The commands at the end of the route. If the parser reads a command's word itself, they begin above it."""
    parser = found.final.parser
    facts: Json = {"got_help": HELP in parser.words, "stages": len(found.stages)}
    if not found.route:
        first = found.stages[0].parser if found.stages else parser
        facts["first_words"] = list(map(str, first.words))
    if NO_COMMAND in found.route:
        return facts
    observer = Observer(render=task["render"])
    description = Description(request["exclude"], task["only"], observer.add)
    description.root_only = bool(task["as_module"])
    description.checks_fields = bool(request["adapter"])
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
        "early_choices": _early_choices(found, path_below(name or program_name, found.route)),
    }


def _words_above(found: Found) -> list[str]:
    """The commands that lead to the final parser. One that only formats help may be that of the whole program."""
    if found.parses or not found.route:
        return found.words_before(())
    parser = found.final.parser
    parser.wants = lambda words: len(words) == 1
    names = found.final.adapter.describe(parser).subcommands
    return list(itertools.takewhile(lambda word: word not in names, found.route))


def _main_and_early(found: Found) -> tuple[Met, Sequence[Met]]:
    """The parser that holds the commands, and the others. The last may only read what an early one leaves over."""
    stages = found.sharing_the_line()
    if not found.final.parser.has_subcommands:
        for stage in stages:
            if stage.parser.has_subcommands and stage.depth == found.final.depth:
                return stage, [other for other in (*stages, found.final) if other is not stage]
    return found.final, stages


def _early_choices(found: Found, path: str) -> list[tuple[str, ...]]:
    """The words that give each choice and each switch of an earlier stage, on which the later ones may depend.

    Of a stage with many, only the choices are tried, and only if the program has declared more since.
    """
    lines: list[list[str]] = []
    for stage in found.stages:
        choices, switches = _choices_of(stage.flags)
        if len(choices) + len(switches) <= _FEW_CHOICES:
            lines += choices + switches
            continue
        untried = "choices and switches"
        if places.count() != stage.declarations:
            lines += choices
            untried = "switches" if switches else ""
        if untried:
            gaps.note(
                f"An early parser of `{path}` has more than {_FEW_CHOICES} choices and switches. "
                f"Its {untried} were not tried, so a flag that only one of them brings was not seen."
            )
    return list(dict.fromkeys(map(tuple, lines)))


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
