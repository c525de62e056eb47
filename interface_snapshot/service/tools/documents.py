"""The tools that list, read and search documents."""

import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec import UNSET

from interface_snapshot.service.call import Arguments, Call, Names
from interface_snapshot.service.edition import Edition
from interface_snapshot.service.errors import Code, Json, QueryError, within
from interface_snapshot.service.library import Body
from interface_snapshot.service.tools.paging import Budget, Limit, PageArguments, batch, page
from interface_snapshot.service.tools.searching import keywords, note_unshown

_LISTING = Budget(20, 131_072, 65_536)
_BODIES = Budget(8, item_bytes=32_768)
_HITS = Budget(8, item_bytes=2_048)
_TARGETS = 128
_SEARCHED = 128
_LEAD_IN = 200  # Characters kept before the first match in a long paragraph.

_FENCE_OR_HEADING = re.compile(r"^(```|~~~)(?s:.*?)(?:^\1|\Z)|^#{1,6}[ \t]+(?P<heading>\S.*)", re.MULTILINE)
_PARAGRAPH = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")


class _Document(NamedTuple):
    edition: Edition
    name: str

    @property
    def id(self) -> str:
        return self.edition.id(self.name)

    def read(self) -> Body:
        assert self.edition.library
        return self.edition.library.read(self.name)


class _Paragraph(NamedTuple):
    """A paragraph that matches. Its places count characters."""

    words_matched: int
    start: int
    first_match: int
    end: int


class ListDocuments(PageArguments):
    """List the Markdown documents."""


def list_documents(call: Call, arguments: ListDocuments) -> Json:
    def describe(document: _Document) -> Json:
        body = document.read()
        title = _first_heading(body.text) or PurePosixPath(document.name).stem
        return {"id": document.id, "title": title.strip(), "byteLength": len(body.data)}

    documents = [_Document(served.edition, name) for served in call.scope.values() for name in served.edition.documents]
    return page(call, arguments, _LISTING, documents, describe)


def _first_heading(text: str) -> str:
    """The first one outside a code block."""
    for found in _FENCE_OR_HEADING.finditer(text.removeprefix("\ufeff")):
        if found["heading"]:
            return found["heading"]
    return ""


class ReadDocuments(Arguments):
    """Read up to 8 documents in full."""

    ids: Names


def read_documents(call: Call, arguments: ReadDocuments) -> Json:
    def read(identity: str) -> Json:
        served, name = call.locate(identity)
        identity = served.edition.id(name)
        if name not in served.edition.documents:
            raise QueryError(Code.NOT_FOUND, f"There is no document {identity}. Find its id with list_documents.")
        body = _Document(served.edition, name).read()
        within(len(body.data), _BODIES.item_bytes, f"Bytes in {identity}", "Read parts of it with search_documents.")
        return _cite(call, identity, body) | {"text": body.text}

    return batch(call, arguments.ids, _BODIES, read)


class SearchDocuments(Arguments):
    """Find paragraphs by keywords. `targets` are ids of documents, or of commands to search their documents."""

    text: str
    targets: Names
    limit: Limit = UNSET


def search_documents(call: Call, arguments: SearchDocuments) -> Json:
    limit = _HITS.apply(call, arguments.limit)
    words = keywords(arguments.text)
    call.budgets |= {"targets": _TARGETS, "documents": _SEARCHED}
    within(len(arguments.targets), _TARGETS, "Targets", "Split them over several calls.")
    documents = {each.id: each for target in arguments.targets for each in _expand(call, target)}
    within(len(documents), _SEARCHED, "Documents of these targets", "Split them over several calls.")
    hits = []
    for identity in sorted(documents):
        try:
            body = documents[identity].read()
        except QueryError as error:
            call.omit(error.as_warning())
            continue
        source = _cite(call, identity, body)
        hits += [(found.words_matched, source, body.text, found) for found in _matches(body.text, words)]
    note_unshown(call, len(hits), limit)
    best = sorted(hits, key=itemgetter(0), reverse=True)[:limit]
    return {"items": [source | _snippet(text, paragraph) for _, source, text, paragraph in best]}


def _expand(call: Call, target: str) -> list[_Document]:
    served, name = call.locate(target)
    if name in served.edition.documents:
        return [_Document(served.edition, name)]
    if name.endswith(".md"):
        raise QueryError(Code.NOT_FOUND, f"There is no document {target}. Find its id with list_documents.")
    edition, command = call.command(target)
    if not (names := edition.documents_of(command.path)):
        call.warn("no_documents", f"{edition.id(command.path)} has no document. See list_documents for others.")
    return [_Document(edition, each) for each in names]


def _cite(call: Call, identity: str, body: Body) -> Json:
    """The document's id and content id, which `meta.view` then lists too."""
    content_id = body.content_id
    call.view.setdefault("contentIds", {})[identity] = content_id
    return {"id": identity, "contentId": content_id}


def _matches(text: str, words: Sequence[str]) -> Iterator[_Paragraph]:
    patterns = [_word_start(word) for word in words]
    for paragraph in _PARAGRAPH.finditer(text):
        matches = [pattern.search(text, *paragraph.span()) for pattern in patterns]
        starts = [match.start() for match in matches if match]
        if starts:
            yield _Paragraph(len(starts), paragraph.start(), min(starts), paragraph.end())


def _word_start(word: str) -> re.Pattern[str]:
    """Matches where a word begins so. Other scripts may have no spaces, so their words match anywhere."""
    boundary = r"(?<![a-z0-9])" if word.isascii() else ""
    return re.compile(boundary + re.escape(word), re.IGNORECASE)


def _snippet(text: str, paragraph: _Paragraph) -> Json:
    start, end = paragraph.start, paragraph.end
    if len(text[start:end].encode()) > _HITS.item_bytes:
        start = max(start, paragraph.first_match - _LEAD_IN)
    snippet = text[start:end].encode()[: _HITS.item_bytes].decode(errors="ignore")  # Drops a character cut in two.
    offset = len(text[:start].encode())
    return {"startOffset": offset, "endOffset": offset + len(snippet.encode()), "snippet": snippet}
