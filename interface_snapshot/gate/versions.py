"""Which version a gated project has reached, by its own packaging and by the tags that are its own."""

from typing import NamedTuple

from packaging.version import Version

from interface_snapshot.gate.governance import Governance
from interface_snapshot.gate.revisions import CapturedRevisions


class Versions(NamedTuple):
    released: Version | None = None  # At stable.
    reached: Version | None = None  # At the merge-base.
    next_major: str = ""  # What shows that the merge-base is on its way to a major release.
    follows_tags: bool = False


def versions_of(governance: Governance, revisions: CapturedRevisions) -> Versions:
    """Versions are compared like with like: a tag with a tag, and a project's static version with its own earlier one.

    Say that the tags follow the package `core`, and `tool` in the same repository has been at 3.2.0 all along. Then
    3.2.0 against the tag v1.0.1 opens no major version for `tool`, and neither does the tag v2.0.0a1.
    """
    releases, stable = governance.releases, governance.releases.stable
    if stable is None:
        return Versions()
    then, now = (_static_version(revisions, role) for role in ("stable", "base"))
    is_alone = len({cli.directories for cli in governance.policy.cli}) == 1
    follows_tags = is_alone or then is None or then.base_version == stable.version.base_version
    tagged = [stable.version, *releases.prereleases_since_stable] if follows_tags else []
    reached = max(filter(None, (now, *tagged)), default=None)
    released = max(filter(None, (then, *tagged[:1])))
    versions = Versions(released, reached, follows_tags=follows_tags)
    if reached is None or reached.major <= released.major:
        return versions
    if follows_tags and releases.has_released(reached.major):
        return versions
    if stable.is_date and not governance.policy.allow.major:
        return versions
    last = stable.tag if follows_tags else f"{released} ({stable.tag})"
    return versions._replace(next_major=f"the merge-base has version {reached}, and the last release is {last}")


def _static_version(revisions: CapturedRevisions, role: str) -> Version | None:
    reference = revisions.references.get(role)
    return reference.capture.project.version if reference else None
