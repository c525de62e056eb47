"""A program may catch what confinement refuses it, and go on with less: a plugin that cannot log is skipped."""

from collections.abc import Iterable


def gaps_of(name: str, refusals: Iterable[str]) -> list[str]:
    """One sentence for a capture, if any of its runs was refused something."""
    first = next(filter(None, refusals), "")
    return [f"{name} may have commands or flags that were not seen. {first}"] if first else []
