"""Which tags name a version, and which version."""

import re
from collections.abc import Iterable

from packaging.version import InvalidVersion, Version

_DASHED_DATE = r"(?:19|20)[0-9]{2}(?:-[0-9]{1,2}){1,2}(?:[-.][0-9]+)?"
_NUMBERS = r"(?:[0-9]+!)?[0-9]+(?:[._][0-9]+)*"
_FINAL = re.compile(rf"(?P<numbers>{_DASHED_DATE}|{_NUMBERS})(?P<post>[-.]?post[0-9]+)?(?:\+[0-9A-Za-z.-]+)?")
_PREFIXED = re.compile(r"(?P<prefix>.*?[^0-9.])[vV]?(?P<version>[0-9]+[-._][0-9].*)")


def version_of(tag: str, prefixes: Iterable[str]) -> Version | None:
    """The final or pre-release version that a tag names after one of these prefixes and an optional `v`."""
    for prefix in prefixes:
        if tag.startswith(prefix) and (version := _parse(tag.removeprefix(prefix))):
            return version
    return None


def prefix_of(tag: str) -> str | None:
    """What stands before the final version in a tag such as `shop-v1.2.0`; None if it names no such version."""
    version = _parse(tag)
    if version:
        return None if version.is_prerelease else ""
    match = _PREFIXED.fullmatch(tag)
    if match and _FINAL.fullmatch(match["version"]):
        return match["prefix"]
    return None


def starts_with_year(version: Version) -> bool:
    """Whether it is written like `2024.1`, `2024-01-15` or `20240115`."""
    return re.fullmatch(r"(19|20)[0-9]{2}([01][0-9]([0-3][0-9])?)?", str(version.major)) is not None


def _parse(text: str) -> Version | None:
    if text.startswith(("v", "V")):
        text = text[1:]
    if not text[:1].isdigit():
        return None
    if final := _FINAL.fullmatch(text):
        return Version(re.sub("[-_]", ".", final["numbers"]) + (final["post"] or ""))
    try:
        version = Version(text)
    except InvalidVersion:
        return None
    # Python reads `1.0.0-1` as later than 1.0.0, and semantic versioning as earlier. So it names no release.
    return version if version.is_prerelease else None
