"""The step from one release's version to the next, in the words of semantic versioning."""

from collections.abc import Sequence

from interface_snapshot.compare.declaration import Rule

_STEPS = ("patch", "minor", "major")

STEP_TOO_SMALL = Rule(
    "version_step_too_small",
    "warn",
    "{before}, but its changes call for a {after} release",
    "Users who pin a range of versions get this release unasked, and trust its number to say what it changes.",
    "`v1.0.1` removes a flag that `v1.0.0` had deprecated.",
    "Tag it with a higher version. `interface-snapshot changelog` lists the changes that call for one.",
)


def step_between(old: Sequence[int], new: Sequence[int]) -> str:
    """Before 1.0, the second number is the one that announces breaks, so 0.4 to 0.5 is a major step."""
    old_major, old_minor = (*old, 0)[:2]
    new_major, new_minor = (*new, 0)[:2]
    if new_major > old_major:
        return "major"
    if (new_major, new_minor) <= (old_major, old_minor):
        return "patch"
    return "minor" if new_major else "major"


def is_smaller(step: str, other: str) -> bool:
    return _STEPS.index(step) < _STEPS.index(other)
