"""The twelve tools behind one entry point, which `query` and `serve` share."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import msgspec

from interface_snapshot.documents import convert
from interface_snapshot.errors import InputError
from interface_snapshot.service import checking
from interface_snapshot.service.call import Arguments, Call
from interface_snapshot.service.errors import Code, Json, QueryError
from interface_snapshot.service.providers import Provider, ReloadNeeded
from interface_snapshot.service.tools import browsing, changes, describing, documents, runtime, searching
from interface_snapshot.service.tools.paging import PageArguments

_PAGINATION = {
    "strategy": "token",
    "cursor": {"parameter": "cursor", "from": "nextCursor"},
    "size": {"parameter": "limit"},
    "done": {"kind": "absent_cursor", "rows": "items"},
}
_PAGE = {"items": "array", "nextCursor?": "string"}
_BATCH = {"results": "array"}
_HITS = {"items": "array"}
_SELECTION = dict.fromkeys(("requested", "resolved", "added", "requiresEdges"), "array")
_VERDICT = {"valid": "boolean", "id?": "string", "problems": "array", "rewritten?": "array"}


class _Tool(NamedTuple):
    answer: Callable[[Call, Any], Json]
    arguments: type[Arguments]
    # The JSON type of each key, with `?` after an optional one. Only the top level is declared, since a client would
    # spend longer validating rows than the service spends on them.
    result: dict[str, str]


_TOOLS = {
    tool.answer.__name__: tool
    for tool in (
        _Tool(browsing.list_providers, browsing.ListProviders, _PAGE),
        _Tool(browsing.list_commands, browsing.ListCommands, _PAGE),
        _Tool(browsing.get_neighbors, browsing.GetNeighbors, {"id": "string", "groups": "object"}),
        _Tool(describing.get_commands, describing.GetCommands, _BATCH),
        _Tool(browsing.resolve_selection, browsing.ResolveSelection, _SELECTION),
        _Tool(documents.list_documents, documents.ListDocuments, _PAGE),
        _Tool(documents.read_documents, documents.ReadDocuments, _BATCH),
        _Tool(searching.search_commands, searching.SearchCommands, _HITS),
        _Tool(documents.search_documents, documents.SearchDocuments, _HITS),
        _Tool(runtime.query_runtime, runtime.QueryRuntime, _PAGE | {"observation": "object"}),
        _Tool(changes.list_changes, changes.ListChanges, _PAGE),
        _Tool(checking.check_argv, checking.CheckArgv, _VERDICT),
    )
}
_QUICK_TOOLS = ("list_providers", "list_commands", "get_commands")


class Service:
    def __init__(self, providers: Iterable[Provider], *, bound: bool = False) -> None:
        # In the order of their ids, so that rows need no sorting.
        self._providers = {each.name: each for each in sorted(providers, key=lambda each: f"{each.name}::")}
        self._bound = bound

    def call(self, name: str, arguments: object) -> Json:
        """A result with `meta`, or `{error}`."""
        return self._call(name, arguments, may_wait=True)

    def call_if_quick(self, name: str, arguments: object) -> Json | None:
        """The same answer as `call`, or None where it might take seconds: for a reload, an index or a probe."""
        if name not in _QUICK_TOOLS:
            return None
        try:
            return self._call(name, arguments, may_wait=False)
        except ReloadNeeded:
            return None

    def _call(self, name: str, arguments: object, *, may_wait: bool) -> Json:
        try:
            if name not in _TOOLS:
                raise QueryError(Code.INPUT_INVALID, f"There is no tool {name!r}. Use one of: {', '.join(_TOOLS)}.")
            checked = self._check(_TOOLS[name].arguments, arguments)
            call = Call(name, self._providers, checked, may_wait=may_wait)
            return call.finish(_TOOLS[name].answer(call, checked))
        except QueryError as error:
            return {"error": error.as_json()}

    def _check(self, shape: type[Arguments], arguments: object) -> Arguments:
        try:
            msgspec.json.encode(arguments)
            checked = convert(arguments, shape, "The arguments")
        except (UnicodeError, RecursionError):
            raise QueryError(Code.INPUT_INVALID, "The arguments are not plain JSON. Send valid Unicode text.") from None
        except InputError as error:
            raise QueryError(Code.INPUT_INVALID, str(error), arguments=self._accepted(shape)) from None
        if self._bound and checked.providers:
            raise QueryError(Code.INPUT_INVALID, "This service is bound to one provider. Leave `providers` out.")
        return checked

    def _accepted(self, shape: type[Arguments]) -> list[str]:
        return [name for name in shape.__struct_encode_fields__ if not (self._bound and name == "providers")]

    def tools(self) -> list[Json]:
        """The tools as MCP lists them."""
        return [self._listed(name, tool) for name, tool in _TOOLS.items()]

    def _listed(self, name: str, tool: _Tool) -> Json:
        listed = {
            "name": name,
            "description": " ".join(str(inspect.getdoc(tool.arguments)).split()),
            "inputSchema": self._input_schema(tool.arguments),
            "outputSchema": _output_schema(tool.result | {"meta": "object"}),
            "annotations": {"readOnlyHint": True, "openWorldHint": False},
        }
        if issubclass(tool.arguments, PageArguments):
            listed["_meta"] = {"pagination": _PAGINATION}
        return listed

    def _input_schema(self, shape: type[Arguments]) -> Json:
        schema = msgspec.json.schema(shape)["$defs"][shape.__name__]
        schema["properties"] = {name: schema["properties"][name] for name in self._accepted(shape)}
        return {keyword: value for keyword, value in schema.items() if keyword not in ("title", "description")}


def _output_schema(fields: dict[str, str]) -> Json:
    return {
        "type": "object",
        "properties": {key.removesuffix("?"): {"type": kind} for key, kind in fields.items()},
        "required": [key for key in fields if not key.endswith("?")],
    }
