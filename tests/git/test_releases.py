import pytest
from packaging.version import Version

from interface_snapshot.git.releases import Releases, ReleaseScheme, guess_scheme
from interface_snapshot.git.versions import version_of
from tests.git.history import clone, fork_of
from tests.support import Repo

BRANCHES = ReleaseScheme(releases="branches")
CONTAINED = ReleaseScheme()


def releases_of(repo, scheme=CONTAINED, base="", **refs):
    return Releases(fork_of(repo, base, **refs), scheme)


def finals(*arguments, **refs):
    return [release.tag for release in releases_of(*arguments, **refs).finals]


def with_tags(folder, *tags):
    repo = Repo(folder, tag=None)
    for tag in tags:
        repo.merge(tag)
    return repo.commit()


def release_on_branch(repo, tag, start="main"):
    repo.git("checkout", "-q", "-b", f"{tag}.x", start)
    repo.write("release.txt", tag).commit(tag).git("checkout", "-q", "topic")
    return repo


@pytest.mark.parametrize(
    ("tag", "version"),
    [
        ("V1.2.0", "1.2.0"),
        ("shop-v1.2", "1.2"),
        ("shop-1_2_3", "1.2.3"),
        ("2024-01-15", "2024.1.15"),
        ("v2024-01-15.2", "2024.1.15.2"),
        ("1.0.post1", "1.0.post1"),
        ("v1.0.0+build-5", "1.0.0"),
        ("v2.0.0-beta.1", "2.0.0b1"),
        ("v1.0.0-1", None),
        ("v1.0.0-hotfix", None),
        ("till-1.0", None),
        ("vv1", None),
    ],
)
def test_a_tag_names_a_version(tag, version):
    assert version_of(tag, ["", "shop-"]) == (version and Version(version))


@pytest.mark.parametrize(
    "tags", [("2023.4", "2023-12-01", "v1.0.0", "v1.1.0"), ("v3.1.0", "v3.2.0", "2023.4", "2024.1")]
)
def test_of_dates_and_ordinary_versions_the_kind_used_last_counts(tmp_path, tags):
    assert finals(with_tags(tmp_path, *tags)) == list(reversed(tags))


def test_a_short_year_is_a_date_if_the_commit_is_from_then(repo):
    repo.env = {"GIT_COMMITTER_DATE": "2024-03-01T00:00:00Z"}
    repo.merge("20.1.0").merge("24.1.0").commit()
    assert [release.is_date for release in releases_of(repo).finals] == [True, False, False]


def test_a_commit_counts_once_and_never_for_itself(repo):
    first = releases_of(repo)
    assert (first.stable, first.candidate_is_first, first.candidate_is_release) == (None, True, True)
    repo.merge("v1.1.0").git("tag", "-a", "-m", "Moves", "v1.1")
    assert finals(repo) == ["v1.0.0"]
    assert finals(repo, working_tree=True) == finals(repo.commit()) == ["v1.1.0", "v1.0.0"]


def test_a_change_cannot_tag_itself_into_being_the_first_release(tmp_path):
    assert not releases_of(Repo(tmp_path, tag=None).commit("v1.0.0")).candidate_is_first


def test_only_a_pre_release_that_the_merge_base_has_is_announced(tmp_path):
    repo = with_tags(tmp_path, "v1.0.0", "v2.0.0rc1", "v3.0.0a1", "withdrawn/v3.0.0a1").commit("v4.0.0a1")
    assert releases_of(repo).prereleases_since_stable == [Version("2.0.0rc1")]


def test_a_release_counts_if_its_branch_left_at_or_before_the_merge_base(repo):
    release_on_branch(repo.merge(), "v1.1.0").merge()
    release_on_branch(repo, "v1.2.0").commit("v7.0.0")
    release_on_branch(repo, "v8.0.0", start="topic").commit().git("checkout", "-q", "main")
    release_on_branch(repo.write("later.txt", "").commit("v5.0.0"), "v6.0.0").git("checkout", "-q", "--orphan", "other")
    repo.write("unrelated.txt", "").commit("v9.0.0").git("checkout", "-q", "topic")
    for base in ("main", repo.git("merge-base", "main", "topic")):
        assert finals(repo, BRANCHES, base) == ["v1.2.0", "v1.1.0", "v1.0.0"]
    assert (finals(repo), releases_of(repo).higher_on_branch.tag) == (["v1.0.0"], "v1.2.0")
    assert releases_of(repo, BRANCHES).higher_on_branch is None


def test_a_maintenance_branch_keeps_to_the_releases_that_it_contains(repo, tmp_path):
    repo.git("branch", "1.0.x")
    clone(release_on_branch(repo, "v1.1.0").commit(), tmp_path / "clone")
    assert finals(repo, BRANCHES, "origin/main") == ["v1.1.0", "v1.0.0"]
    assert finals(repo, BRANCHES, "1.0.x") == ["v1.0.0"]
    assert releases_of(repo, base="origin/1.0.x").higher_on_branch is None


def test_outside_the_gate_a_commit_of_the_main_line_has_the_releases_on_branches(repo, tmp_path):
    clone(release_on_branch(repo, "v1.1.0").merge(), tmp_path / "clone")
    assert Releases.of(fork_of(repo).candidate, BRANCHES).stable.tag == "v1.1.0"


def test_a_release_is_not_compared_with_its_own_patch_releases(repo):
    assert finals(release_on_branch(repo.merge("v1.1.0"), "v1.1.1"), BRANCHES) == ["v1.0.0"]


@pytest.mark.parametrize(
    ("tags", "prefix"),
    [
        (("v1.0.0", "plugin-2.0"), ""),
        (("cli/v1.0.0", "nightly"), "cli/"),
        (("v1.0.0", "shop-v1.1.0", "till-3.0"), ("", "shop-")),
        (("rel_1_0_0", "backup-2024-01-01"), "rel_"),
        (("a-1.0", "b-1.0"), ""),
    ],
)
def test_the_prefix_is_guessed_from_the_tags(tmp_path, tags, prefix):
    tree = fork_of(with_tags(tmp_path, *tags), working_tree=True).candidate
    assert guess_scheme(tree, ["shop"]) == ReleaseScheme(prefix)


def test_release_branches_are_guessed_from_any_branch(repo):
    release_on_branch(repo, "v1.1.0").merge().commit()
    assert guess_scheme(fork_of(repo, working_tree=True).candidate) == BRANCHES
