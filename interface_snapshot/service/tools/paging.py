"""Pages and batches within their budgets. An item is delivered whole or not at all."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple

from msgspec import UNSET, Meta, UnsetType

from interface_snapshot.service.call import Arguments, Call, completeness, present
from interface_snapshot.service.errors import Code, Json, QueryError, shorten, size_of, within
from interface_snapshot.service.tools import cursors

Limit = Annotated[int, Meta(description="The most items to return; clamped to the budget.")] | UnsetType


class PageArguments(Arguments, kw_only=True):
    limit: Limit = UNSET
    cursor: Annotated[str, Meta(description="The last nextCursor; repeat the other arguments.")] | UnsetType = UNSET


class Budget(NamedTuple):
    items: int
    bytes: int = 0
    item_bytes: int = 0
    default_items: int = 0

    def apply(self, call: Call, limit: int | UnsetType = UNSET) -> int:
        """State the budget in `meta`, and return the clamped limit."""
        if limit is UNSET:
            limit = self.default_items or self.items
        items = max(1, min(limit, self.items))
        call.budgets |= present(items=items, bytes=self.bytes, itemBytes=self.item_bytes)
        return items


ROWS = Budget(200, 24_576, 2_048)


class Listing:
    """One list's share of a page. `describe` makes the item for a key, or raises the reason to skip it."""

    def __init__(
        self, call: Call, keys: Sequence[Any], describe: Callable[[Any], Json], cursor: str | UnsetType, *bound: object
    ) -> None:
        self.items: list[Json] = []
        self._call = call
        self._keys = keys
        self._describe = describe
        self._limit = call.budgets["items"]
        self._item_bytes = call.budgets.get("itemBytes")
        self._cursors = cursors.Cursors(call.tool, call.composite, call.filter, self._limit, bound)
        self._start = 0 if cursor is UNSET else self._cursors.read(cursor, len(keys))
        self._position = self._start
        self._skipped = False

    @property
    def unfinished(self) -> bool:
        return self._position < len(self._keys)

    @property
    def stuck(self) -> bool:
        return self.unfinished and self._position == self._start

    @property
    def completeness(self) -> str:
        return completeness(partial=self._skipped, truncated=self.unfinished)

    def advance(self, room: int) -> int:
        """Take the next item, or the warning that stands for it, if that fits. Returns the bytes used."""
        if self._position == len(self._keys) or len(self.items) == self._limit:
            return 0
        try:
            item = self._describe(self._keys[self._position])
            cost = size_of(item)
            if self._item_bytes and cost > self._item_bytes:
                within(cost, self._item_bytes, f"Bytes in {shorten(item['id'], 200)}", "It was skipped; get it by id.")
        except QueryError as error:
            reason = error.as_warning()
            if (cost := size_of(reason)) >= room:
                return 0
            self._call.omit(reason)
            self._skipped = True
        else:
            if cost >= room:
                return 0
            self.items.append(item)
        self._position += 1
        return cost + 1

    def as_json(self) -> Json:
        if self.unfinished:
            return {"items": self.items, "nextCursor": self._cursors.write(self._position)}
        return {"items": self.items}


def fill(call: Call, listings: Sequence[Listing], result: Callable[[], Json]) -> Json:
    """Share the bytes that the empty result leaves, an item for each listing in turn."""
    call.truncated = True  # The longest word for `completeness`, while the room is measured.
    room = call.budgets["bytes"] - size_of(result() | {"meta": call.meta()})
    active = list(listings)
    while active:
        for listing in tuple(active):
            if cost := listing.advance(room):
                room -= cost
            else:
                active.remove(listing)
    if any(listing.stuck for listing in listings):
        raise QueryError(
            Code.BUDGET_EXCEEDED, "Not one item fits beside `meta`. Narrow the scope or shorten the filter."
        )
    call.truncated = any(listing.unfinished for listing in listings)
    return result()


def page(
    call: Call,
    arguments: PageArguments,
    budget: Budget,
    keys: Sequence[Any],
    describe: Callable[[Any], Json] = dict,
    bound: object = None,
    **beside: object,
) -> Json:
    """One page of a list. `bound` is what the list depends on besides the scope's revisions and the filter."""
    budget.apply(call, arguments.limit)
    listing = Listing(call, keys, describe, arguments.cursor, bound)
    return fill(call, [listing], lambda: listing.as_json() | beside)


def batch(call: Call, ids: Sequence[str], budget: Budget, answer: Callable[[str], Json]) -> Json:
    within(len(ids), budget.apply(call), "Ids", "Split them over several calls.")
    results = []
    for index, identity in enumerate(ids):
        try:
            results.append({"inputIndex": index, "ok": True, "value": answer(identity)})
        except QueryError as error:
            results.append({"inputIndex": index, "ok": False, "error": error.as_json()})
            call.partial = True
    return {"results": results}
