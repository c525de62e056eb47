"""A page as plain lines: without colours, overstriking, tabs and drawn boxes."""

import re
from collections.abc import Iterable

_STYLING = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|.\x08|[\x08\ufeff]")
_TYPOGRAPHY = str.maketrans({"\u2010": "-", "\u2011": "-", "\u2212": "-", "\xa0": " "})
_TAB_AFTER_TEXT = re.compile(r"(?<=\S) ?\t")
# yargs may break a line in the middle of a choice, or of a tag's name.
_BROKEN_ANYWHERE = re.compile(r'\[choices: "[^\]]*\]|\[[a-z]*\n[a-z]*(?=: )')
_BOX_TOP = re.compile(r"^ *[╭┌┏]([─━]*)(.*?)[─━]*[╮┐┓] *$")
_BOX_BOTTOM = re.compile(r"^ *[╰└┗][─━].*[╯┘┛] *$")
_BOX_ROW = re.compile(r"^( *)[│┃]( \* )?(.*)[│┃] *$")


def unstyled(text: str) -> str:
    if "\x1b" in text or "\x08" in text or not text.isascii():
        return _STYLING.sub("", text).translate(_TYPOGRAPHY)
    return text


def has_boxes(text: str) -> bool:
    return "│" in text or "┃" in text


def plain_lines(text: str) -> list[str]:
    """A box's title becomes a heading, and its rows keep their columns."""
    text = unstyled(text)
    if "\t" in text:
        text = _TAB_AFTER_TEXT.sub("  \t", text).expandtabs()  # A tab always separates two columns.
    lines = text.splitlines()
    if has_boxes(text):
        lines = [_unboxed(line) for line in lines]
    return [line.rstrip() for line in lines]


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def unwrapped(lines: Iterable[str]) -> str:
    """The lines as one. Formatters also break a word after a hyphen, and no space belongs there."""
    text = "\n".join(line.strip() for line in lines)
    text = _BROKEN_ANYWHERE.sub(lambda found: found[0].replace("\n", "").replace('","', '", "'), text)
    return " ".join(re.sub(r"(?<=\w-)\n(?=\w)", "", text).split())


def _unboxed(line: str) -> str:
    if row := _BOX_ROW.match(line):
        margin, required_mark, cells = row.groups("")
        return f"{margin} {' ' * len(required_mark)}{cells}"
    if top := _BOX_TOP.match(line):
        title = top[2].strip()
        return f"{title}:" if title else ""
    return "" if _BOX_BOTTOM.match(line) else line
