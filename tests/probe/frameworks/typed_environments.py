"""The environments of the frameworks whose parsers come from typed declarations, and of cliff."""

import pytest

from tests.probe.frameworks.environments import newest, python_with

CURRENT = newest(
    "absl-py==2.5.1",
    "cliff==4.17.0",
    "cyclopts==5.10.0",
    "jsonargparse==4.55.0",
    "pydantic-settings==2.16.4",
    "traitlets==5.16.1",
    "tyro==1.0.17",
)
OLDER = (
    "absl-py==1.4.0",
    "cliff==4.4.0",
    "cyclopts==3.24.0",
    "jsonargparse==4.27.7",
    "pydantic-settings==2.6.1",
    "traitlets==5.9.0",
    "tyro==0.9.35",
)

both_versions = pytest.mark.parametrize("requirements", [CURRENT, OLDER], ids=["current", "older"])


def current_python():
    return python_with(*CURRENT)
