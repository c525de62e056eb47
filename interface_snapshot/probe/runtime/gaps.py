"""What the probe could not observe. Each sentence travels with its run's report, and ends in the gate's notes."""

from __future__ import annotations

_sentences: dict[str, None] = {}


def note(sentence: str) -> None:
    """The sentence names its command or flag, and holds nothing of this machine."""
    _sentences[sentence] = None


def noted() -> list[str]:
    return list(_sentences)
