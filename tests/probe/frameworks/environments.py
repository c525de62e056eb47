"""Virtual environments with real frameworks in them. They are kept between runs, beside the tests' own."""

import fcntl
import hashlib
import os
import sys
import time
from functools import cache
from pathlib import Path

from tests.support import BIN, execute

LATEST = bool(os.environ.get("LATEST_FRAMEWORKS"))


def newest(*pins):
    """The newest releases that the adapters know. With LATEST_FRAMEWORKS set, the newest that there are."""
    return tuple(pin.partition("==")[0] for pin in pins) if LATEST else pins


def python_with_click():
    """An interpreter with click, its extensions and typer."""
    return python_with("click", "click-option-group", "cloup", "pydantic", "typer") if LATEST else sys.executable


# Frameworks that can live together share an environment.
CURRENT = ("click==7.1.2", *newest("cleo==2.1.0", "docopt==0.6.2", "fire==0.7.1", "invoke==3.0.3", "plumbum==2.0.2"))
OTHER = ("cleo==0.8.1", "click==7.0", *newest("docopt-ng==0.9.0"), "fire==0.4.0", "invoke==1.7.3", "plumbum==1.8.3")


@cache
def python_with(*requirements):
    """The interpreter of an environment that has these packages."""
    is_pinned = all("==" in requirement for requirement in requirements)
    day = "" if is_pinned else time.strftime("%F")
    name = hashlib.sha256(f"{' '.join(sorted(requirements))}{day}".encode()).hexdigest()[:12]
    home = Path(sys.prefix) / "test-environments" / name
    home.mkdir(parents=True, exist_ok=True)
    python = home / "venv" / "bin" / "python"
    with open(home / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (home / "ready").exists():
            execute(BIN / "uv", "venv", "--clear", "--python", sys.executable, "venv", cwd=home).exits(0)
            install = ("pip", "install", "--compile-bytecode", "--python", python)
            execute(BIN / "uv", *install, *requirements, cwd=home).exits(0)
            (home / "ready").touch()
    return python
