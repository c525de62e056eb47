"""The source of one tool: its description for the runtime, its method, and its paged method."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from interface_snapshot.schema.arguments import input_schema
from interface_snapshot.schema.codegen.annotations import Annotations, union
from interface_snapshot.schema.codegen.spelling import Names, docstring, literal
from interface_snapshot.schema.json_schema.node import Node, Reader
from interface_snapshot.schema.model import Tool, Usage, without_empty
from interface_snapshot.schema.paged_tool import follow
from interface_snapshot.schema.pagination import Block, is_rowless, named_parameters, parse_path, rows_path

_WINDOW_KEYWORDS = ("span", "allow_truncation")


class _Argument(NamedTuple):
    name: str
    identifier: str
    members: list[str]
    required: bool
    notes: dict[str, Any]  # Such as its description and default.

    @property
    def is_nullable(self) -> bool:
        """Whether None is sent as null. Otherwise it leaves the argument out."""
        return "None" in self.members and (self.required or self.notes.get("default") is not None)

    def as_required(self) -> "_Argument":
        return self._replace(required=True, members=[member for member in self.members if member != "None"])

    def __str__(self) -> str:
        if self.required:
            return f"{self.identifier}: {union(self.members)}"
        if self.is_nullable:
            return f"{self.identifier}: {union([*self.members, 'Omit'])} = OMIT"
        return f"{self.identifier}: {union([*self.members, 'None'])} = None"


class ToolSource:
    def __init__(self, tool: Tool, method: str, annotations: Annotations) -> None:
        self._tool = tool
        self._method = method
        self._annotations = annotations
        self._constant = f"_TOOL_{method.upper()}"
        self._arguments = list(self._read_arguments())
        self._output = Reader(tool.output).root if tool.output else None
        self._output_type = annotations.of([self._output] if self._output else [], f"{method} output")

    def constant(self) -> str:
        tool = self._tool
        positionals = tuple(positional.name for positional in tool.positionals)
        flags = [f"        {literal(a.name)}: {self._flag(a)}," for a in self._arguments if a.name not in positionals]
        nullable = tuple(argument.name for argument in self._arguments if argument.is_nullable)
        return "\n".join(
            [
                f"{self._constant}: _Tool[{self._output_type}] = _Tool(",
                f"    {literal(tool.id)},",
                f"    {literal(tuple(tool.cli_path.split()) if tool.product else (tool.id,))},",
                *_dictionary(flags, "    "),
                *_keywords({"positionals": positionals, "nullable": nullable}, "    "),
                ")",
            ]
        )

    def method(self) -> str:
        notes = [f"{a.identifier}: {a.notes['description']}" for a in self._arguments if a.notes.get("description")]
        about = "\n".join([self._tool.description or f"Call {self._tool.id}.", "", *notes])
        head = _signature(f"async def {self._method}", map(str, self._arguments), self._output_type)
        return "\n".join([*head, *docstring(about, " " * 8), *self._forward("await self._call", self._arguments)])

    def paged_method(self, name: str, block: Block) -> str:
        places = named_parameters(block)
        walked = {places.get(f"{role}.parameter") for role in ("index", "offset", "cursor")}
        bounds = (places.get("bound.start"), places.get("bound.end"))
        arguments = []
        for argument in self._arguments:
            starts_the_walk = argument.required and "cursor" in block
            if argument.name in bounds:
                arguments.append(argument.as_required())
            elif argument.name not in walked or starts_the_walk:
                arguments.append(argument)
        parameters = [str(argument) for argument in arguments]
        runner = "self._pages"
        extra: list[str] = []
        if block["strategy"] == "window":
            number, switch = self._annotations.builtin("float"), self._annotations.builtin("bool")
            parameters += [f"span: {number} | None = None", f"allow_truncation: {switch} = False"]
            runner, extra = "self._windows", [*_WINDOW_KEYWORDS]
        if is_rowless(block):
            runner, returns = "self._outputs", f"AsyncIterator[{self._output_type}]"
        else:
            rows = follow(self._output, (*rows_path(block), 0)) if self._output else []
            returns = f"PaginatedResponse[{self._annotations.of(rows, f'{self._method} row')}]"
        paging = ["_Paging(", *_keywords(self._paging(block, places), "    "), "),"]
        about = docstring(f"Walk the pages of `{self._method}`.", " " * 8)
        body = self._forward(runner, arguments, paging, extra)
        return "\n".join([*_signature(f"def {name}", parameters, returns), *about, *body])

    def _forward(
        self, runner: str, arguments: list[_Argument], paging: Iterable[str] = (), extra: Iterable[str] = ()
    ) -> list[str]:
        entries = [f"    {literal(argument.name)}: {argument.identifier}," for argument in arguments]
        inner = [f"{self._constant},", *paging, *_dictionary(entries, "")]
        inner += (f"{name}," for name in extra)
        return [f"        return {runner}(", *(" " * 12 + line for line in inner), "        )"]

    def _read_arguments(self) -> Iterator[_Argument]:
        root = Reader(input_schema(self._tool)).root
        forms = [form for form in root.alternatives if "object" in form.types]
        reserved = ["self"]
        if self._tool.pagination and "bound" in self._tool.pagination:
            reserved += _WINDOW_KEYWORDS
        names = Names(reserved)
        titles = {positional.name: positional.title for positional in self._tool.positionals}
        for name in dict.fromkeys(name for form in forms for name in (*form.declared, *form.required)):
            holders = [form for form in forms if name in form.declared] or forms
            nodes = [root.reader.node(form.property_schemas(name)) for form in holders]
            members = [member for node in nodes for member in self._annotations.members(node, f"{self._method} {name}")]
            required = all(name in form.required for form in forms)
            yield _Argument(name, names.snake(titles.get(name) or name, "argument"), members, required, _notes(nodes))

    def _flag(self, argument: _Argument) -> str:
        parameter = self._tool.parameters.get(argument.name)
        usage = parameter and parameter.usage
        if not usage or not usage.spelling:
            usage = Usage(f"--{argument.name}")
            if {*argument.members} - {"None"} in ({"bool"}, {"builtins.bool"}):
                is_on = argument.required or argument.notes.get("default") in (True, "true")
                usage = Usage(usage.spelling, "switch", f"{usage.spelling}=false" if is_on else "")
        words = [usage.spelling]
        if usage.negation:
            words += [usage.style, usage.negation]
        elif usage.style != "value":
            words.append(usage.style)
        return f"_Flag({', '.join(map(literal, words))})"

    def _paging(self, block: Block, places: dict[str, str]) -> dict[str, object]:
        done, size = block["done"], places.get("size.parameter", "")
        default_size = None
        for argument in self._arguments:
            if argument.name == size:
                with suppress(ValueError):  # Cobra catalogs write a default as text.
                    default_size = int(str(argument.notes.get("default")).removesuffix(".0"))
        return {
            "strategy": block["strategy"],
            "done": done["kind"],
            "parameter": next(name for place, name in places.items() if place != "size.parameter"),
            "rows": rows_path(block),
            "rowless": is_rowless(block) or None,
            "start": block.get("index", {}).get("start"),
            "size": size,
            "default_size": default_size,
            "cursor": parse_path(block["cursor"]["from"]) if "cursor" in block else None,
            "total": parse_path(done["path"]) if "path" in done else None,
            "counts": done.get("counts"),
            "end": places.get("bound.end"),
            "order": block.get("order"),
            "step": block.get("step", {}).get("size"),
        }


def _notes(nodes: list[Node]) -> dict[str, Any]:
    """All the keywords of the schemas. The first to state one wins."""
    parts = [part for node in nodes for alternative in node.alternatives for part in alternative.parts]
    return {key: value for part in reversed(parts) for key, value in part.items()}


def _signature(start: str, parameters: Iterable[str], returns: str) -> list[str]:
    lines = [f"        {parameter}," for parameter in parameters]
    if not lines:
        return [f"    {start}(self) -> {returns}:"]
    return [f"    {start}(", "        self,", "        *,", *lines, f"    ) -> {returns}:"]


def _dictionary(entries: list[str], indent: str) -> list[str]:
    if not entries:
        return [indent + "{},"]
    return [indent + "{", *entries, indent + "},"]


def _keywords(values: dict[str, object], indent: str) -> list[str]:
    return [f"{indent}{key}={literal(value)}," for key, value in without_empty(values).items()]
