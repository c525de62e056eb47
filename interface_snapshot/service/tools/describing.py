"""The tool that describes commands in full."""

from collections.abc import Sequence
from typing import Annotated

import msgspec
from msgspec import Meta

from interface_snapshot.schema.catalog import tool_document
from interface_snapshot.schema.model import Tool
from interface_snapshot.service.call import Arguments, Call, Names, present
from interface_snapshot.service.edition import Edition
from interface_snapshot.service.errors import Json, size_of, within
from interface_snapshot.service.tools.paging import Budget, batch
from interface_snapshot.surface.model import Command, Flag

_DETAILS = Budget(20, 131_072, 16_384)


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
    flags = _flags(edition, command, command.local_flags, prefix) + _inherited_flags(edition, command, prefix)
    tool = edition.tools.get(command.path)
    return edition.rows[command.path] | {
        "aliases": command.aliases,
        "flags": flags,
        "documents": [edition.id(name) for name in edition.documents_of(command.path)],
        **present(
            positionals=msgspec.to_builtins(command.positionals),
            groups=msgspec.to_builtins(command.groups),
            deprecated=command.deprecated,
            tool=tool and _tool(tool, prefix, {flag["name"] for flag in flags}),
            replacedBy=edition.label(edition.replacements.command(command.path)),
        ),
    }


def _inherited_flags(edition: Edition, command: Command, prefix: str) -> list[Json]:
    """Many commands share one list of inherited flags, so it is described once unless a flag may be replaced."""
    flags = command.inherited_flags
    is_shared = not prefix and not edition.replacements.command(command.path)
    if is_shared and id(flags) in edition.inherited_flags:
        return edition.inherited_flags[id(flags)]
    described = [fields | {"inherited": True} for fields in _flags(edition, command, flags, prefix)]
    if is_shared and not any(flag.hidden or flag.alias_of for flag in flags):
        edition.inherited_flags[id(flags)] = described
    return described


def _flags(edition: Edition, command: Command, flags: Sequence[Flag], prefix: str) -> list[Json]:
    if prefix:
        flags = [flag for flag in flags if _starts_with(flag, prefix)]
    has_moved = edition.replacements.command(command.path) is not None
    described: list[Json] = msgspec.to_builtins(list(flags))
    for flag, fields in zip(flags, described, strict=True):
        if flag.spellings == (f"--{flag.name}",):
            del fields["spellings"]
        may_be_replaced = flag.hidden or flag.alias_of or has_moved
        if may_be_replaced and (replacement := edition.replacements.flag(command.path, flag.name)):
            fields["replacedBy"] = edition.label(replacement)
    return described


def _starts_with(flag: Flag, prefix: str) -> bool:
    return any(word.startswith(prefix) for word in (flag.name, *flag.spellings, *flag.negations))


def _tool(tool: Tool, prefix: str, flags: set[str]) -> Json:
    """The prefix narrows the tool's inputs too, or a large command could never fit."""
    document: Json = msgspec.to_builtins(tool_document(tool))
    inputs = document.get("inputSchema", {})
    if prefix and isinstance(properties := inputs.get("properties"), dict):
        inputs["properties"] = {key: each for key, each in properties.items() if key in flags or key.startswith(prefix)}
    return document
