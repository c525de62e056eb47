import sys
from functools import cache
from pathlib import Path

from tests.support import BIN, execute


@cache
def pythons():
    """The oldest and the newest interpreters that this machine has and the probe supports."""
    listed = execute(BIN / "uv", "python", "list", "--only-installed", "--output-format=json", cwd=Path.home()).json
    found = {tuple(each["version_parts"].values())[:2]: each["path"] for each in listed}
    for python in (Path.home() / ".pyenv/versions").glob("3.*/bin/python"):
        found[3, int(python.parts[-3].split(".")[1])] = python
    usable = sorted(version for version in found if version >= (3, 9))
    return (found[usable[0]], found[usable[-1]]) if usable else (sys.executable, sys.executable)
