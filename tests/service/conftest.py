import pytest

from tests.service.builders import Served, write_acme


@pytest.fixture(scope="session")
def acme(tmp_path_factory):
    """Shared, so no test may change its files."""
    return Served(**write_acme(tmp_path_factory.mktemp("acme")))
