"""The words that a change edits or deletes in the source. A program may have understood them, and do so no more."""

import re

_QUOTED_WORD = re.compile(r"""(["'`])([A-Za-z0-9][\w.:/=@+-]{0,60})\1""")
_VERSION = re.compile(r"\d+\.\d+\.\d\S*")  # Each release edits one.
_VARIABLE_NAME = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")


def lost_literals(old: str, new: str) -> list[str]:
    """The quoted words that the new text of a file has less often than the old, those that it lacks first."""
    was, now = _counts(old), _counts(new)
    lost = [word for word, count in was.items() if now.get(word, 0) < count and not _VERSION.fullmatch(word)]
    return sorted(lost, key=lambda word: word in now)


def is_variable_name(word: str) -> bool:
    return _VARIABLE_NAME.fullmatch(word) is not None


def _counts(text: str) -> dict[str, int]:
    counts: dict[str, int] = {}
    for _, word in _QUOTED_WORD.findall(text):
        counts[word] = counts.get(word, 0) + 1
    return counts
