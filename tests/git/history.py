"""Ask the git package about a test's repository."""

import os
from unittest import mock

from interface_snapshot.git.repository import Repository
from interface_snapshot.git.revisions import Refs, find_fork
from tests.support import environment


def fork_of(repo, base="", **refs):
    with mock.patch.dict(os.environ, environment(**repo.env), clear=True):
        return find_fork(Repository(repo.root), Refs(base, **refs), {})


def clone(repo, folder, *options):
    """Go on in a clone of the repository."""
    repo.git("clone", "-q", *options, repo.root.as_uri(), folder)
    repo.root = folder
    return repo
