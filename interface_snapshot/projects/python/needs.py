"""What a script may need in order to start, beyond what its project declares."""

import re

from msgspec import Struct
from msgspec.structs import replace

from interface_snapshot.projects.python.project import Project

_MISSING_MODULE = re.compile(r"No module named '(\w+)")
# Most environments have these, so programs import them undeclared. Those that uv makes do not.
_USUAL_PACKAGES = {
    "pip": "pip",
    "setuptools": "setuptools",
    "distutils": "setuptools",
    "pkg_resources": "setuptools<81",  # Later releases lack it.
}


class Needs(Struct, frozen=True):
    extras: tuple[str, ...] = ()
    requirements: tuple[str, ...] = ()  # Further arguments for `uv pip install`.
    dated: bool = False  # The dependencies of the commit's date.


def missing_module(complaint: str) -> str:
    """The module that Python says it could not import, or ""."""
    found = _MISSING_MODULE.search(complaint)
    return found[1] if found else ""


def remedies(project: Project, tried: Needs, missing: str, *, with_extras: bool, may_date: bool) -> list[Needs]:
    """What to try after a start with `tried` has failed, the likeliest first. `missing` is the module it lacked."""
    usual = _USUAL_PACKAGES.get(missing)
    if usual and usual not in tried.requirements:
        return [replace(tried, requirements=(*tried.requirements, usual))]
    named, others = [], []
    if with_extras and not tried.dated:
        for extra, requirements in project.extras.items():
            if extra in tried.extras:
                continue
            attempt = replace(tried, extras=(*tried.extras, extra))
            if missing and _simplified(missing) in _simplified(requirements):
                named.append((len(requirements), attempt))
            elif _may_serve_users(extra):
                others.append((len(requirements), attempt))
    # An import's name need not be its package's, so the other extras are tried too. Small ones install fastest.
    attempts = [attempt for _, attempt in sorted(named, key=lambda pair: pair[0])]
    if may_date and not tried.dated:
        attempts.append(replace(tried, dated=True))
    return attempts + [attempt for _, attempt in sorted(others, key=lambda pair: pair[0])]


def _may_serve_users(extra: str) -> bool:
    return not extra.startswith(("dev", "test", "doc", "lint", "typ", "bench", "release", "cov"))


def _simplified(text: str) -> str:
    return re.sub(r"[-_.]", "", text.lower())
