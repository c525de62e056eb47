"""The releases that count for a change, and which of them is stable."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple

from packaging.version import Version

from interface_snapshot.errors import GitError
from interface_snapshot.git.repository import FETCH_ALL, Repository
from interface_snapshot.git.revisions import Fork, Refs, find_fork
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.git.versions import prefix_of, starts_with_year, version_of

_WITHDRAWN = "withdrawn/"


class ReleaseScheme(NamedTuple):
    """How a project tags its releases: the policy's `tag_prefix` and `releases`."""

    tag_prefix: str | tuple[str, ...] = ""
    releases: Literal["contained", "branches"] = "contained"

    @property
    def prefixes(self) -> tuple[str, ...]:
        if isinstance(self.tag_prefix, str):
            return (self.tag_prefix,)
        return self.tag_prefix or ("",)

    @property
    def example(self) -> str:
        """A tag that would be a release, for messages."""
        return f"{self.prefixes[0]}v1.0.0"


class Release(NamedTuple):
    """A tag that names a version and was not withdrawn."""

    tag: str
    version: Version
    tree: CommitTree  # Labelled with the tag.

    @property
    def is_date(self) -> bool:
        """Whether its first number is a year: `2024.1`, or `24.1.0` where the commit is from about 2024."""
        if starts_with_year(self.version):
            return True
        year = int(self.tree.date()[:4])
        return 2000 + self.version.major in (year, year + 1) and self.version.major >= 10


class Releases:
    """The releases as one change sees them. Git is asked only for what is read."""

    def __init__(self, fork: Fork, scheme: ReleaseScheme) -> None:
        self.scheme = scheme
        self._fork = fork
        self._git = fork.base.git
        if fork.base.commit and self._git.hides_history_of(fork.base.commit):
            raise GitError(f"This clone is shallow, which could hide the last stable release. Run `{FETCH_ALL}`.")

    @classmethod
    def of(cls, tree: CommitTree, scheme: ReleaseScheme) -> "Releases":
        """The releases of one revision outside the gate: those of a change that starts and ends there."""
        return cls(Fork(candidate=tree, base=tree, tip=tree), scheme)

    @cached_property
    def finals(self) -> list[Release]:
        """The final releases that count, the newest first, one for each commit. The candidate is none of them."""
        if self.scheme.releases == "branches":
            return self._ranked([*self._contained, *self._on_branches])
        return self._ranked(self._contained)

    @property
    def stable(self) -> Release | None:
        return self.finals[0] if self.finals else None

    @cached_property
    def candidate_tag(self) -> Release | None:
        """The version that the candidate is tagged with, a final one if possible. The working tree has none."""
        own = [release for release in self._tagged if self._is_candidate(release)]
        return max(
            own, key=lambda each: (not each.version.is_prerelease, not each.tag.isdigit(), each.version), default=None
        )

    @property
    def candidate_is_release(self) -> bool:
        return bool(self.candidate_tag and not self.candidate_tag.version.is_prerelease)

    @property
    def candidate_is_first(self) -> bool:
        """Whether no stable release can exist yet, because the candidate is the first release or the first commit."""
        if not self._fork.base.commit:
            return True
        is_merged = self._fork.candidate.commit == self._fork.base.commit
        return not self.finals and is_merged and self.candidate_is_release

    @property
    def higher_on_branch(self) -> Release | None:
        """The release that would be stable with `releases = "branches"`, if that is another one."""
        ranked = self._ranked([*self._contained, *self._on_branches])
        if not ranked or (self.stable and self.stable.tag == ranked[0].tag):
            return None
        return ranked[0]

    @property
    def prereleases_since_stable(self) -> list[Version]:
        """Those that the merge-base contains. One that a lower release has followed was abandoned."""
        stable = self.stable
        higher = [
            each for each in self._contained if stable and each.version.is_prerelease and each.version > stable.version
        ]
        if not stable or not higher:
            return []
        earlier = self._git.tags(f"--merged={stable.tree.commit}", f"--no-contains={stable.tree.commit}")
        return [release.version for release in higher if release.tag not in earlier]

    def has_released(self, major: int) -> bool:
        """Whether any branch has a final release with this first number, and without the candidate."""
        return any(release.version.major == major for release in self._ranked(self._apart_from_candidate))

    def later_elsewhere(self) -> list[Release]:
        """The last release of each other branch, if it is higher than stable or was made after it."""
        stable = self.stable
        contained = {release.tag for release in self._contained}
        if not stable or len(contained) == len(self._tagged):
            return []
        others = [each for each in self._ranked(self._apart_from_candidate) if each.tag not in contained]
        commits = [release.tree.commit for release in others]
        tips = self._git.text("merge-base", "--independent", stable.tree.commit, *commits).split()
        since = datetime.fromisoformat(stable.tree.date())
        later = []
        for release in others:
            is_tip = release.tree.commit in tips and release.tree.commit != stable.tree.commit
            if is_tip and (release.version > stable.version or datetime.fromisoformat(release.tree.date()) >= since):
                later.append(release)
        return later

    def confirm(self, stable_ref: str) -> None:
        """Refuse a `--stable-ref` that names another commit than stable."""
        confirm_stable(self._git, self.stable.tree if self.stable else None, stable_ref)

    @cached_property
    def _tagged(self) -> list[Release]:
        """Every release in the repository, pre-releases included."""
        releases = []
        tags = self._git.tags()
        for tag, commit in tags.items():
            version = version_of(tag, self.scheme.prefixes)
            if version and _WITHDRAWN + tag not in tags:
                releases.append(Release(tag, version, CommitTree(self._git, commit, tag)))
        return releases

    @cached_property
    def _contained(self) -> list[Release]:
        if not self._tagged or not self._fork.base.commit:
            return []
        names = self._git.tags(f"--merged={self._fork.base.commit}")
        return [release for release in self._tagged if release.tag in names]

    @cached_property
    def _on_branches(self) -> list[Release]:
        """The releases whose branch left the main line at or before the merge-base."""
        contained = {release.tag for release in self._contained}
        others = [each for each in self._tagged if each.tag not in contained and not each.version.is_prerelease]
        if not others or not self._fork.base.commit or not (main_line := self._fork.main_line_tips()):
            return []
        base = self._fork.base.commit
        later = self._git.first_commits_after(base, [*main_line, *self._fork.candidate.heads])
        if self.candidate_is_release:  # Its patch releases came after it.
            later.append(self._fork.candidate.commit)
        # The tags of an unrelated history, such as a vendored project's, lack the first commit.
        related = f"--contains={self._git.root_of(base)}"
        names = self._git.tags(related, *(f"--no-contains={commit}" for commit in later))
        return [release for release in others if release.tag in names]

    @cached_property
    def _apart_from_candidate(self) -> list[Release]:
        """The releases of this history on any branch, but for those that were made from the candidate."""
        filters = [f"--contains={self._git.root_of(self._fork.base.commit)}"]
        if self._fork.candidate.immutable:
            filters.append(f"--no-contains={self._fork.candidate.commit}")
        names = self._git.tags(*filters)
        return [release for release in self._tagged if release.tag in names]

    def _is_candidate(self, release: Release) -> bool:
        candidate = self._fork.candidate
        return candidate.immutable and release.tree.commit == candidate.commit

    def _ranked(self, releases: Iterable[Release]) -> list[Release]:
        finals = [each for each in releases if not each.version.is_prerelease and not self._is_candidate(each)]
        # A bare number is often a build number, so it counts only where nothing else does.
        finals = [each for each in finals if not each.tag.isdigit()] or finals
        # Of `v1.2` and `v1.2.0` the longer wins, because the shorter may be a tag that moves.
        finals.sort(key=lambda each: (each.version, len(each.version.release), each.tag), reverse=True)
        dates = [each for each in finals if starts_with_year(each.version)]
        ordinary = [each for each in finals if not starts_with_year(each.version)]
        if dates and ordinary and later_of(dates[0].tree, ordinary[0].tree) is ordinary[0].tree:
            return _distinct([*ordinary, *dates])
        return _distinct([*dates, *ordinary])


def later_of(first: CommitTree | None, second: CommitTree | None) -> CommitTree | None:
    """The one that descends from the other, or else the one that was committed later."""
    if first is None or second is None:
        return first or second
    latest = first.git.text("rev-list", "--date-order", "--max-count=1", first.commit, second.commit)
    return first if latest == first.commit else second


def confirm_stable(git: Repository, stable: CommitTree | None, claimed: str) -> None:
    """Refuse a `--stable-ref` that names another commit than stable."""
    if not claimed:
        return
    commit = git.resolve(claimed)
    if stable and commit == stable.commit:
        return
    actual = f"the last stable release is {stable.label}" if stable else "there is no earlier stable release"
    raise GitError(f"--stable-ref is {claimed}, but {actual}. Leave the option out, or `git fetch --tags`.")


def release_prefixes(tree: CommitTree) -> list[str]:
    """What stands before the version in tags such as `shop-v1.2.0`, among those that a revision contains."""
    if not tree.commit:
        return []
    return sorted(filter(None, _prefixes_in(tree.git.tags(f"--merged={tree.commit}"))))


def guess_scheme(tree: CommitTree, names: Sequence[str] = ()) -> ReleaseScheme:
    """The scheme that a repository's tags suggest. `names` are those of the project and its scripts."""
    used = _prefixes_in(tree.git.tags())
    own = {_letters(name) for name in (*names, "", "release", "releases", "rel", "r", "version", "ver")}
    prefixes = sorted(prefix for prefix in used if _letters(prefix) in own)
    if not prefixes and len(used) == 1:
        prefixes = list(used)
    scheme = ReleaseScheme(tuple(prefixes) if len(prefixes) > 1 else "".join(prefixes))
    try:
        fork = find_fork(tree.git, Refs(working_tree=True), {})
    except GitError:  # With no base branch, no release can have left it.
        return scheme
    if Releases(fork, scheme).higher_on_branch:
        return scheme._replace(releases="branches")
    return scheme


def _prefixes_in(tags: Iterable[str]) -> set[str]:
    found = (prefix_of(tag) for tag in tags if not tag.startswith(_WITHDRAWN))
    return {prefix for prefix in found if prefix is not None}


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _distinct(releases: Iterable[Release]) -> list[Release]:
    """The first release of each commit."""
    by_commit: dict[str, Release] = {}
    for release in releases:
        by_commit.setdefault(release.tree.commit, release)
    return list(by_commit.values())
