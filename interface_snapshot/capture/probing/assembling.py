"""Complete the commands that a crawl of the help has found with what only the program's parsers show.

Say that the root's parser has a positional with the choices `pull` and `gc`, and leaves the rest of the line to a
parser for each. The crawl has found `shop pull` with its own parser, and no page for `shop gc`. Then the root loses
that positional, since it names a subcommand, and `shop gc` is added by its path alone, since the choices vouch for it.

A stub is a subcommand that the root's parser declares with no flags, and that gets a fuller parser once it is named.
"""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from interface_snapshot.capture.probing import merging
from interface_snapshot.capture.probing.runs import Words
from interface_snapshot.capture.probing.visits import Visit, is_at_or_below, printed_page
from interface_snapshot.surface.formats.help.commands import command_from_listing
from interface_snapshot.surface.formats.help.listings import Listed
from interface_snapshot.surface.model import Command
from interface_snapshot.surface.tree import paths_above


def assembled(crawled: Sequence[Command], visits: Mapping[Words, Visit]) -> tuple[Command, ...]:
    """`visits` holds each request for help by its command's words, parents first."""
    found = {command.path: command for command in crawled}
    aliases = {f"{command.parent} {alias}" for command in crawled for alias in command.aliases}
    for route, visit in visits.items():
        if visit.path not in found:
            continue
        words = sorted(word for word in visit.suggested() if (*route, word) in visits)
        below = {word: visits[*route, word] for word in words}
        found[visit.path] = _with_what_follows(found[visit.path], visit, below)
        for command in _in_place_of_stubs(visit, below, found):
            found[command.path] = command
            aliases.update(f"{command.parent} {alias}" for alias in command.aliases)
        for child in _commands_without_a_page(visit, below):
            if child.path not in found and child.path not in aliases:
                found[child.path] = _known_by_path(child)
    # The help may list an alias as it lists a command.
    return tuple(command for path, command in found.items() if aliases.isdisjoint([*paths_above(path), path]))


def _with_what_follows(command: Command, visit: Visit, below: Mapping[str, Visit]) -> Command:
    if visit.commands:
        command = replace(command, help_page=visit.commands[0].help_page)
    if visit.report.dispatches and _leads_to_parsers(below):
        command = merging.as_dispatcher(command)
    for child in below.values():
        if child.parent_again and child.parent_again.path == command.path:
            command = merging.with_flags_of(command, child.parent_again)
    return command


def _in_place_of_stubs(visit: Visit, below: Mapping[str, Visit], found: Mapping[str, Command]) -> list[Command]:
    """Each stub's fuller parser, or else the stub itself."""
    commands = []
    for stub in visit.stubs():
        fuller = found.get(stub.path)
        hands_on = stub.name in visit.report.choices and stub.name in below and _leads_to_parsers(below)
        if fuller and not fuller.from_help:
            commands.append(merging.with_listing_of(fuller, stub))
        elif hands_on:
            commands.append(merging.with_listing_of(fuller or _known_by_path(below[stub.name]), stub))
        else:
            commands += [command for command in visit.commands if is_at_or_below(command.path, stub.path)]
    return commands


def _commands_without_a_page(visit: Visit, below: Mapping[str, Visit]) -> Iterator[Visit]:
    """The words that are commands by the parser's choices, or because the program singles them out."""
    choices = set(visit.report.choices) if _leads_to_parsers(below) else set()
    compared = visit.compared()
    for word, child in below.items():
        if word in choices or (word in compared and _does_something_else(word, child, visit)):
            yield child


def _does_something_else(word: str, child: Visit, parent: Visit) -> bool:
    """Whether the word succeeds, and neither as its parent does nor as an unknown word does."""
    if child.report.has_parser or child.outcome.status or parent.control is None:
        return False
    return printed_page(child.outcome) not in (printed_page(parent.outcome), printed_page(parent.control, word))


def _leads_to_parsers(below: Mapping[str, Visit]) -> bool:
    return any(child.commands for child in below.values())


def _known_by_path(visit: Visit) -> Command:
    command = command_from_listing(visit.path, Listed(visit.path.rpartition(" ")[2]))
    crashed = visit.report.crash and not visit.report.help_withheld
    return replace(command, help_page="crashes") if crashed else command
