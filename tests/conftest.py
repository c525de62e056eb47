import itertools
from collections import defaultdict

import pytest
from hypothesis import HealthCheck, settings

from tests.support import Repo

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="Also run the slow tests, and every case of the sampled ones.")


def pytest_collection_modifyitems(config, items):
    """Without --all, leave out the slow tests, and keep every third case of each sampled one."""
    if config.getoption("--all"):
        return
    cases = defaultdict(itertools.count)
    kept, left_out = [], []
    for item in items:
        is_spared = item.get_closest_marker("sampled") and next(cases[item.function]) % 3
        (left_out if is_spared or item.get_closest_marker("slow") else kept).append(item)
    config.hook.pytest_deselected(items=left_out)
    items[:] = kept


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("INTERFACE_SNAPSHOT_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")
