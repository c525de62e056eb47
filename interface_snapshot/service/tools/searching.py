"""The tool that finds commands by keywords, and what it shares with the search of documents."""

from operator import itemgetter

from msgspec import UNSET

from interface_snapshot.service.call import Arguments, Call
from interface_snapshot.service.errors import Code, Json, QueryError, shorten, size_of, warning, within
from interface_snapshot.service.ranking import words_of
from interface_snapshot.service.tools.paging import Budget, Limit

_HITS = Budget(20, item_bytes=512)
_KEYWORDS = 64
_SHORTEST_SUMMARY = 8


class SearchCommands(Arguments):
    """Find visible commands by keywords in their paths, aliases, former names, summaries and flags, the best first."""

    text: str
    limit: Limit = UNSET


def search_commands(call: Call, arguments: SearchCommands) -> Json:
    limit = _HITS.apply(call, arguments.limit)
    words = keywords(arguments.text)
    hits: list[tuple[int, Json]] = []
    total = 0
    for served in call.scope.values():
        best, count = served.edition.index.search(arguments.text, words, limit)
        hits += [(score, served.edition.rows[path]) for score, path in best]
        total += count
    items: list[Json] = []
    for score, row in sorted(hits, key=itemgetter(0), reverse=True)[:limit]:
        if item := _hit(row, len(items) + 1, score):
            items.append(item)
        else:
            message = f"The id {shorten(row['id'], 200)} is too long for a hit. Find it with list_commands."
            call.omit(QueryError(Code.BUDGET_EXCEEDED, message).as_warning())
    note_unshown(call, total, limit)
    return {"items": items}


def _hit(row: Json, rank: int, score: int) -> Json | None:
    """The hit within its budget, or None if even its id is too long. A long summary must not hide a command."""
    bare = {"id": row["id"], "rank": rank, "score": score}
    hit = bare | {"summary": row["summary"]}
    length = min(len(row["summary"]), _HITS.item_bytes)
    while size_of(hit) > _HITS.item_bytes:
        if length < _SHORTEST_SUMMARY:
            return bare if size_of(bare) <= _HITS.item_bytes else None
        length = length * 3 // 4
        hit["summary"] = row["summary"][:length] + "…"
    return hit


def keywords(text: str) -> list[str]:
    words = words_of(text)
    if not words:
        raise QueryError(Code.INPUT_INVALID, "`text` has no word to search for. Give at least one.")
    within(len(words), _KEYWORDS, "Keywords", "Keep the most telling ones.")
    return words


def note_unshown(call: Call, total: int, limit: int) -> None:
    if total > limit:
        call.omit(warning("more_matches", f"These are the best {limit} of {total:,} matches. Use rarer words."))
