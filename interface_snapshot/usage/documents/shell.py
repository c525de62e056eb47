"""The simple commands in a piece of shell code, by tree-sitter's grammar of Bash. Nothing is run or expanded."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from interface_snapshot.usage.documents.placeholders import is_placeholder, masked

_BASH = Language(tree_sitter_bash.language())

_LITERAL_NODES = frozenset({"word", "number", "raw_string", "string_content", '"', "==", "=~", "$"})
_COMPOUND_NODES = frozenset({"string", "concatenation", "command_name", "variable_assignment"})
_NEEDS_UNQUOTING = re.compile(r"""['"\\]""")
_WILDCARD = re.compile(rb"[*{]")
# How documents and other shells continue a line: ` or ^, or a backslash that is doubled, or that spaces or a second
# prompt follow.
_LOOSE_CONTINUATION = re.compile(r"\\\\[ \t]*\n|\\[ \t]+\n|(?<= )[`^]\n|\\\n[ \t]*>(?= +-)")
_BARE_LINE_BREAK = re.compile(r"(?<!\\)\n")


class ShellWord(NamedTuple):
    text: str  # Without its quotes.
    start: int  # The offset of its first character in the code.
    literal: bool  # False if it holds a variable, a wildcard or a placeholder.


class ShellCommand(NamedTuple):
    words: list[ShellWord]  # With any `NAME=value` in front, and without redirections.
    stdin: str | None  # What `echo` pipes into it; "" if nothing is piped, and None if that is unknown.


class ParsedCode(NamedTuple):
    commands: list[ShellCommand]
    is_valid: bool


def parse(code: str, *, is_script: bool) -> ParsedCode:
    """Every command in the code, at any depth. Invalid code gives those that can still be made out."""
    prepared = masked(code, is_script=is_script)
    if not is_script:
        prepared = _LOOSE_CONTINUATION.sub(_continuation, prepared)
    # One byte for each character keeps the parser's offsets those of the code.
    root = Parser(_BASH).parse(prepared.encode("ascii", "replace") + b"\n").root_node
    commands = []
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type == "command":
            stdin = _stdin(node, code)
            commands += [ShellCommand(words, stdin) for words in _lines_of(node, code, prepared)]
        pending += reversed(node.named_children)
    return ParsedCode(commands, is_valid=not root.has_error)


def _continuation(match: re.Match[str]) -> str:
    return "\\\n".rjust(len(match[0]))


def _lines_of(command: Node, code: str, prepared: str) -> Iterator[list[ShellWord]]:
    """A command's words. The grammar sometimes runs on into the next line, which is another command."""
    words: list[ShellWord] = []
    previous_end = command.start_byte
    for node in _word_nodes(command):
        if _BARE_LINE_BREAK.search(prepared, previous_end, node.start_byte + 1):
            yield words
            words = []
        words.append(_word(node, code))
        previous_end = node.end_byte
    yield words


def _word_nodes(command: Node) -> list[Node]:
    nodes = [child for child in command.children if not child.type.endswith(("_redirect", "comment"))]
    statement = command.parent
    # The grammar files the words after a redirection under it. In `acme > text`, they are rather the program's output.
    if statement and statement.type == "redirected_statement" and len(nodes) > 1:
        for redirect in statement.children_by_field_name("redirect"):
            nodes += redirect.children_by_field_name("destination")[1:]
            nodes += redirect.children_by_field_name("argument")
    return [node for node in nodes if node.end_byte > node.start_byte]


def _word(node: Node, code: str) -> ShellWord:
    text = code[node.start_byte : node.end_byte]
    literal = _is_literal(node)
    if _NEEDS_UNQUOTING.search(text):
        try:
            text = " ".join(shlex.split(text.replace("\\\n", "")))
        except ValueError:
            literal = False
    return ShellWord(text, node.start_byte, literal and not is_placeholder(text))


def _is_literal(node: Node) -> bool:
    if node.type in _COMPOUND_NODES:
        return all(_is_literal(child) for child in node.children if child.type not in ("variable_name", "="))
    if node.type == "word":
        return not _WILDCARD.search(node.text or b"")
    return node.type in _LITERAL_NODES


def _stdin(command: Node, code: str) -> str | None:
    parent = command.parent
    if parent is None:
        return ""
    if parent.type == "redirected_statement":
        redirects = parent.children_by_field_name("redirect")
        if any(code.startswith("<", redirect.start_byte) for redirect in redirects):
            return None
    if any(child.type == "herestring_redirect" for child in command.children):
        return None
    writer = command.prev_named_sibling if parent.type == "pipeline" else None
    if writer is None:
        return ""
    words = [_word(node, code) for node in writer.children] if writer.type == "command" else []
    if len(words) == 2 and words[0].text == "echo" and _is_literal(writer.children[1]):
        return f"{words[1].text}\n"
    return None
