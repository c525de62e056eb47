"""The launcher cannot import the gate, so it repeats how the base and the policy are found."""

import os
from unittest import mock

import pytest

from interface_snapshot.git import revisions
from scripts import launch_gate
from tests.git.history import clone, fork_of
from tests.support import environment, save


def test_it_knows_the_same_names_as_the_gate():
    for name in ("CI_TARGETS", "MAIN_LINES", "USUAL_BASES"):
        assert getattr(launch_gate, name) == getattr(revisions, name)


@pytest.mark.parametrize("base", ["", "main", "HEAD~1"])
@pytest.mark.parametrize("place", ["topic", "--detach", "-bother"])
def test_it_finds_the_same_base_as_the_gate(repo, tmp_path, monkeypatch, base, place):
    clone(repo.commit().commit(), tmp_path / "clone").git("checkout", "-q", place)
    monkeypatch.chdir(repo.root)
    with mock.patch.dict(os.environ, environment(BASE_REF=base), clear=True):
        _, tip = launch_gate.first_commit(*launch_gate.base_refs(launch_gate.find("HEAD")))
    assert tip == fork_of(repo, base).tip.commit


@pytest.mark.parametrize("folder", ["policy", ".interface-snapshot/policy"])
def test_it_reads_the_policy_in_either_place(tmp_path, folder):
    with pytest.raises(launch_gate.NoVerdict, match="cannot judge"):
        launch_gate.checker_in(tmp_path)
    save(tmp_path / folder / "interface-snapshot.toml", '\ufeffchecker = "."\r\n')
    assert launch_gate.checker_in(tmp_path) == "."
