"""The tools that list, describe and find commands. Each docstring of an argument struct describes its tool."""

from bisect import bisect_left
from collections.abc import Sequence
from operator import itemgetter
from typing import Annotated, get_args

import msgspec
from msgspec import UNSET, Meta, UnsetType

from interface_snapshot.schema.catalog import tool_document
from interface_snapshot.schema.model import Tool
from interface_snapshot.service.call import Arguments, Call, Names, present, revisions_of
from interface_snapshot.service.edition import Edition
from interface_snapshot.service.errors import Code, Json, QueryError, shorten, size_of, warning, within
from interface_snapshot.service.graph import Kind
from interface_snapshot.service.paging import ROWS, Budget, Limit, PageArguments, Run, batch, fill, page
from interface_snapshot.service.ranking import words_of
from interface_snapshot.surface.model import Command, Flag

Prefix = Annotated[str, Meta(description="How the id starts, root word included: `acme job`.")]

_NEIGHBORS = Budget(100, 24_576, 2_048, default_items=50)
_DETAILS = Budget(20, 131_072, 16_384)
_SELECTION = Budget(32, 131_072)
_RESOLVED = 128
_HITS = Budget(20, item_bytes=512)
_KEYWORDS = 64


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
    editions = [served.edition for served in scope]
    lists = [each.all_rows if arguments.include_hidden else each.visible_rows for each in editions]
    if arguments.parent:
        owner, parent = call.command(arguments.parent)
        call.filter["parent"] = owner.id(parent.path)
        children = [c for c in owner.surface.children(parent.path) if arguments.include_hidden or not c.hidden]
        lists = [[each.rows[child.path] for child in children if each is owner] for each in editions]
    rows: list[Json] = []
    for edition, listed in zip(editions, lists, strict=True):
        rows += _starting_with(listed, edition.id(prefix))
    return page(call, arguments, ROWS, rows)


def _starting_with(rows: Sequence[Json], prefix: str) -> Sequence[Json]:
    first = bisect_left(rows, prefix, key=itemgetter("id"))
    return rows[first : bisect_left(rows, True, lo=first, key=lambda row: not row["id"].startswith(prefix))]


class GetNeighbors(Arguments):
    """List the commands next to one: in the tree, by extraction (specializes), by a move (related) and by inherited
    flags (requires). To go on, resend only the unfinished `kinds`, each with its cursor in `cursors`."""

    id: str
    kinds: Annotated[list[Kind], Meta(min_length=1)] | UnsetType = UNSET
    limit_per_kind: Limit = UNSET
    cursors: dict[str, str] = {}  # noqa: RUF012 (msgspec copies it)


def get_neighbors(call: Call, arguments: GetNeighbors) -> Json:
    edition, command = call.command(arguments.id)
    identity, kinds = edition.id(command.path), arguments.kinds or get_args(Kind)
    if stray := arguments.cursors.keys() - kinds:
        raise QueryError(Code.INPUT_INVALID, f"`cursors` has {min(stray)!r}, which is not in `kinds`. Remove it.")
    _NEIGHBORS.apply(call, arguments.limit_per_kind)
    runs = {}
    for kind in kinds:
        paths, cursor = edition.graph.neighbors(command.path, kind), arguments.cursors.get(kind, UNSET)
        runs[kind] = Run(call, paths, edition.rows.__getitem__, cursor, identity, kind)
    call.filter = {"kinds": list(runs)}  # Only now, since no cursor is bound to the other groups.

    def result() -> Json:
        groups = {kind: run.as_json() | {"completeness": run.completeness} for kind, run in runs.items()}
        return {"id": identity, "groups": groups}

    return fill(call, list(runs.values()), result)


class GetCommands(Arguments):
    """Describe up to 20 commands: flags, positionals, the Schema tool, documents, and what replaces anything legacy.
    An id is the command's path with its root word, such as `acme job run`. A flag's field that is left out has its
    default: spelled `--name`, optional, visible, one value."""

    ids: Names
    flag_prefix: Annotated[str, Meta(description="Only the flags whose name or spelling starts with this.")] = ""


def get_commands(call: Call, arguments: GetCommands) -> Json:
    def describe(identity: str) -> Json:
        details = _details(*call.command(identity), arguments.flag_prefix)
        within(size_of(details), _DETAILS.item_bytes, f"Bytes in {details['id']}", "Narrow it with `flagPrefix`.")
        return details

    call.filter = present(flagPrefix=arguments.flag_prefix)
    return batch(call, arguments.ids, _DETAILS, describe)


def _details(edition: Edition, command: Command, prefix: str) -> Json:
    def flags(listed: Sequence[Flag], **marks: bool) -> list[Json]:
        if prefix:
            listed = [
                f for f in listed if any(word.startswith(prefix) for word in (f.name, *f.spellings, *f.negations))
            ]
        described = msgspec.to_builtins(list(listed))
        for flag, fields in zip(listed, described, strict=True):
            fields |= marks
            if flag.spellings == (f"--{flag.name}",):
                del fields["spellings"]
            if (flag.hidden or flag.alias_of or moved) and (new := edition.replacements.flag(command.path, flag.name)):
                fields["replacedBy"] = edition.label(new)
        return list(described)

    tool, moved = edition.tools.get(command.path), edition.replacements.command(command.path)
    chosen = flags(command.local_flags) + flags(command.inherited_flags, inherited=True)
    documents = list(map(edition.id, edition.documents_of(command.path)))
    return edition.rows[command.path] | {
        "aliases": command.aliases,
        "flags": chosen,
        "documents": documents,
        **present(
            positionals=msgspec.to_builtins(command.positionals),
            groups=msgspec.to_builtins(command.groups),
            deprecated=command.deprecated,
            tool=tool and _tool(tool, prefix, {flag["name"] for flag in chosen}),
            replacedBy=edition.label(moved),
        ),
    }


def _tool(tool: Tool, prefix: str, flags: set[str]) -> Json:
    """The prefix narrows the tool's inputs too, or a large command could never fit."""
    document: Json = msgspec.to_builtins(tool_document(tool))
    inputs = document.get("inputSchema", {})
    if prefix and isinstance(properties := inputs.get("properties"), dict):
        inputs["properties"] = {key: each for key, each in properties.items() if key in flags or key.startswith(prefix)}
    return document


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


class SearchCommands(Arguments):
    """Find visible commands by keywords in their paths, aliases, former names, summaries and flags, the best first."""

    text: str
    limit: Limit = UNSET


def search_commands(call: Call, arguments: SearchCommands) -> Json:
    limit, words = _HITS.apply(call, arguments.limit), keywords(arguments.text)
    hits, total = [], 0
    for served in call.scope.values():
        best, count = served.edition.index.search(arguments.text, words, limit)
        hits += [(score, served.edition.id(path)) for score, path in best]
        total += count
    items: list[Json] = []
    for score, identity in sorted(hits, key=itemgetter(0), reverse=True)[:limit]:
        item = {"id": identity, "rank": len(items) + 1, "score": score}
        if size_of(item) <= _HITS.item_bytes:
            items.append(item)
        else:
            message = f"The id {shorten(identity, 200)} is too long for a hit. Find it with list_commands."
            call.omit(QueryError(Code.BUDGET_EXCEEDED, message).as_warning())
    note_unshown(call, total, limit)
    return {"items": items}


def keywords(text: str) -> list[str]:
    words = words_of(text)
    if not words:
        raise QueryError(Code.INPUT_INVALID, "`text` has no word to search for. Give at least one.")
    within(len(words), _KEYWORDS, "Keywords", "Keep the most telling ones.")
    return words


def note_unshown(call: Call, total: int, limit: int) -> None:
    if total > limit:
        call.omit(warning("more_matches", f"These are the best {limit} of {total:,} matches. Use rarer words."))
