import pytest
from hypothesis import HealthCheck, settings

from tests.support import Repo

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("INTERFACE_SNAPSHOT_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")
