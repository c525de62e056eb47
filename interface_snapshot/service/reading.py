"""The tools that list, read and search documents."""

import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import PurePosixPath

from msgspec import UNSET

from interface_snapshot.service.browsing import keywords, note_unshown
from interface_snapshot.service.call import Arguments, Call, Names
from interface_snapshot.service.edition import Edition
from interface_snapshot.service.errors import Code, Json, QueryError, within
from interface_snapshot.service.library import Body
from interface_snapshot.service.paging import Budget, Limit, PageArguments, batch, page

Document = tuple[Edition, str]

_LISTING = Budget(20, 131_072, 65_536)
_BODIES = Budget(8, item_bytes=32_768)
_HITS = Budget(8, item_bytes=2_048)
_TARGETS = _SEARCHED = 128
_LEAD_IN = 200  # Characters kept before the first match in a long paragraph.

_FENCE_OR_HEADING = re.compile(r"^(```|~~~)(?s:.*?)(?:^\1|\Z)|^#{1,6}[ \t]+(\S.*)", re.MULTILINE)
_PARAGRAPH = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")


class ListDocuments(PageArguments):
    """List the Markdown documents."""


def list_documents(call: Call, arguments: ListDocuments) -> Json:
    def describe(document: Document) -> Json:
        (edition, name), body = document, _read(document)
        headings = (found[2] for found in _FENCE_OR_HEADING.finditer(body.text.removeprefix("\ufeff")) if found[2])
        title = next(headings, PurePosixPath(name).stem).strip()
        return {"id": edition.id(name), "title": title, "byteLength": len(body.data)}

    documents = [(served.edition, name) for served in call.scope.values() for name in served.edition.documents]
    return page(call, arguments, _LISTING, documents, describe)


class ReadDocuments(Arguments):
    """Read up to 8 documents in full."""

    ids: Names


def read_documents(call: Call, arguments: ReadDocuments) -> Json:
    def read(identity: str) -> Json:
        served, name = call.locate(identity)
        identity = served.edition.id(name)
        if name not in served.edition.documents:
            raise QueryError(Code.NOT_FOUND, f"There is no document {identity}. Find its id with list_documents.")
        body = _read((served.edition, name))
        within(len(body.data), _BODIES.item_bytes, f"Bytes in {identity}", "Read parts of it with search_documents.")
        return _cite(call, identity, body) | {"text": body.text}

    return batch(call, arguments.ids, _BODIES, read)


class SearchDocuments(Arguments):
    """Find paragraphs by keywords. `targets` are ids of documents, or of commands to search their documents."""

    text: str
    targets: Names
    limit: Limit = UNSET


def search_documents(call: Call, arguments: SearchDocuments) -> Json:
    limit, words = _HITS.apply(call, arguments.limit), keywords(arguments.text)
    call.budgets |= {"targets": _TARGETS, "documents": _SEARCHED}
    within(len(arguments.targets), _TARGETS, "Targets", "Split them over several calls.")
    documents = {each[0].id(each[1]): each for target in arguments.targets for each in _expand(call, target)}
    within(len(documents), _SEARCHED, "Documents of these targets", "Split them over several calls.")
    hits = []
    for identity in sorted(documents):
        try:
            body = _read(documents[identity])
        except QueryError as error:
            call.omit(error.as_warning())
            continue
        source = _cite(call, identity, body)
        hits += [(score, source, body.text, span) for score, span in _matches(body.text, words)]
    note_unshown(call, len(hits), limit)
    best = sorted(hits, key=itemgetter(0), reverse=True)[:limit]
    return {"items": [source | _snippet(text, *span) for _, source, text, span in best]}


def _expand(call: Call, target: str) -> list[Document]:
    served, name = call.locate(target)
    if name in served.edition.documents:
        return [(served.edition, name)]
    if name.endswith(".md"):
        raise QueryError(Code.NOT_FOUND, f"There is no document {target}. Find its id with list_documents.")
    edition, command = call.command(target)
    if not (names := edition.documents_of(command.path)):
        call.warn("no_documents", f"{edition.id(command.path)} has no document. See list_documents for others.")
    return [(edition, each) for each in names]


def _read(document: Document) -> Body:
    edition, name = document
    assert edition.library
    return edition.library.read(name)


def _cite(call: Call, identity: str, body: Body) -> Json:
    content_id = call.view.setdefault("contentIds", {})[identity] = body.content_id
    return {"id": identity, "contentId": content_id}


def _matches(text: str, words: Sequence[str]) -> Iterator[tuple[int, tuple[int, int, int]]]:
    """How many of the words begin a word of each paragraph, with its start, first match and end."""
    patterns = [re.compile(r"(?<![a-z0-9])" * word.isascii() + re.escape(word), re.IGNORECASE) for word in words]
    for paragraph in _PARAGRAPH.finditer(text):
        if found := [match.start() for each in patterns if (match := each.search(text, *paragraph.span()))]:
            yield len(found), (paragraph.start(), min(found), paragraph.end())


def _snippet(text: str, start: int, match: int, end: int) -> Json:
    if len(text[start:end].encode()) > _HITS.item_bytes:
        start = max(start, match - _LEAD_IN)
    snippet = text[start:end].encode()[: _HITS.item_bytes].decode(errors="ignore")  # Drops a character cut in two.
    offset = len(text[:start].encode())
    return {"startOffset": offset, "endOffset": offset + len(snippet.encode()), "snippet": snippet}
