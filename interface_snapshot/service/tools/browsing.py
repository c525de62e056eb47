"""The tools that list providers and commands, and follow the edges between commands."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Annotated, get_args

from msgspec import UNSET, Meta, UnsetType

from interface_snapshot.service.call import Arguments, Call, Names, present, revisions_of
from interface_snapshot.service.edition import Edition
from interface_snapshot.service.errors import Code, Json, QueryError, within
from interface_snapshot.service.graph import Kind
from interface_snapshot.service.tools.paging import ROWS, Budget, Limit, Listing, PageArguments, fill, page
from interface_snapshot.surface.model import Command

Prefix = Annotated[str, Meta(description="How the id starts, root word included: `acme job`.")]

_NEIGHBORS = Budget(100, 24_576, 2_048, default_items=50)
_SELECTION = Budget(32, 131_072)
_RESOLVED = 128


class ListProviders(PageArguments):
    """List the CLIs in scope, with their current and previous revisions."""


def list_providers(call: Call, arguments: ListProviders) -> Json:
    rows = [{"id": name, **revisions_of(call.scope[name].state)} for name in sorted(call.scope)]
    return page(call, arguments, ROWS, rows, bound=rows)


class ListCommands(PageArguments):
    """List commands by id. Give `parent` to browse one level at a time."""

    prefix: Prefix = ""
    parent: Annotated[str, Meta(description="A command's id; only its direct subcommands are listed.")] = ""
    include_hidden: bool = False


def list_commands(call: Call, arguments: ListCommands) -> Json:
    scope, prefix = call.narrow(arguments.prefix)
    call.filter = present(prefix=arguments.prefix) | {"includeHidden": arguments.include_hidden}
    if arguments.parent:
        owner, parent = call.command(arguments.parent)
        call.filter["parent"] = owner.id(parent.path)
        listed = {owner: _child_rows(owner, parent, include_hidden=arguments.include_hidden)}
    elif arguments.include_hidden:
        listed = {served.edition: served.edition.all_rows for served in scope}
    else:
        listed = {served.edition: served.edition.visible_rows for served in scope}
    rows: list[Json] = []
    for served in scope:
        rows += _starting_with(listed.get(served.edition, []), served.edition.id(prefix))
    return page(call, arguments, ROWS, rows)


def _child_rows(edition: Edition, parent: Command, *, include_hidden: bool) -> list[Json]:
    children = edition.surface.children(parent.path)
    return [edition.rows[child.path] for child in children if include_hidden or not child.hidden]


def _starting_with(rows: Sequence[Json], prefix: str) -> Sequence[Json]:
    """The rows whose id has the prefix. They are sorted by id, so these are one slice."""

    def start_of_id(row: Json) -> str:
        return str(row["id"][: len(prefix)])

    return rows[bisect_left(rows, prefix, key=start_of_id) : bisect_right(rows, prefix, key=start_of_id)]


class GetNeighbors(Arguments):
    """List the commands next to one: in the tree, by extraction (specializes), by a move (related) and by inherited
    flags (requires). To go on, resend only the unfinished `kinds`, each with its cursor in `cursors`."""

    id: str
    kinds: Annotated[list[Kind], Meta(min_length=1)] | UnsetType = UNSET
    limit_per_kind: Limit = UNSET
    cursors: dict[str, str] = {}  # noqa: RUF012 (msgspec copies it)


def get_neighbors(call: Call, arguments: GetNeighbors) -> Json:
    edition, command = call.command(arguments.id)
    identity = edition.id(command.path)
    kinds = arguments.kinds or get_args(Kind)
    if stray := arguments.cursors.keys() - kinds:
        raise QueryError(Code.INPUT_INVALID, f"`cursors` has {min(stray)!r}, which is not in `kinds`. Remove it.")
    _NEIGHBORS.apply(call, arguments.limit_per_kind)
    listings = {}
    for kind in kinds:
        paths = edition.graph.neighbors(command.path, kind)
        cursor = arguments.cursors.get(kind, UNSET)
        listings[kind] = Listing(call, paths, edition.rows.__getitem__, cursor, identity, kind)
    call.filter = {"kinds": list(listings)}  # Only now, since no cursor is bound to the other groups.

    def result() -> Json:
        groups = {kind: each.as_json() | {"completeness": each.completeness} for kind, each in listings.items()}
        return {"id": identity, "groups": groups}

    return fill(call, list(listings.values()), result)


class ResolveSelection(Arguments):
    """Complete a set of commands with the ancestors that declare the flags which they inherit."""

    ids: Names


def resolve_selection(call: Call, arguments: ResolveSelection) -> Json:
    within(len(arguments.ids), _SELECTION.apply(call), "Ids", "Split them over several calls.")
    call.budgets["resolved"] = _RESOLVED
    waiting = [(edition, command.path) for edition, command in map(call.command, arguments.ids)]
    requested = list(dict.fromkeys(edition.id(path) for edition, path in waiting))
    needs: dict[str, list[str]] = {}
    for edition, path in waiting:
        if edition.id(path) not in needs:
            required = edition.graph.neighbors(path, "requires")
            needs[edition.id(path)] = list(map(edition.id, required))
            waiting += [(edition, each) for each in required]
    within(len(needs), _RESOLVED, "Resolved commands", "Select fewer.")
    return {
        "requested": requested,
        "resolved": sorted(needs),
        "added": sorted(needs.keys() - requested),
        "requiresEdges": [{"from": start, "to": end} for start in sorted(needs) for end in needs[start]],
    }
