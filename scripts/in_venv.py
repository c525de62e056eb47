"""Run a command in the development environment, after setting that up if it is missing or out of date."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
CONSTRAINTS = ROOT / "constraints.txt"  # So that a commit's tests do not change with the day's releases.
SCRIPTS = VENV / ("Scripts" if sys.platform == "win32" else "bin")


def set_up() -> None:
    stamp = VENV / "set-up-from"
    wanted = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Setting up {VENV.name}, once.", file=sys.stderr)
    if not any(SCRIPTS.glob("uv*")):
        venv.create(VENV, with_pip=True, symlinks=sys.platform != "win32")
        subprocess.run([SCRIPTS / "python", "-m", "pip", "install", "--quiet", "uv"], check=True)
    install = ["pip", "install", "--quiet", "--compile-bytecode", "--python", str(VENV), "--editable", ".[dev]"]
    subprocess.run([SCRIPTS / "uv", *install, "--constraints", CONSTRAINTS.name], cwd=ROOT, check=True)
    stamp.write_bytes(wanted)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before anything has checked the version)
        sys.exit("This needs Python 3.11 or newer. Name one, as in `make demo PYTHON=python3.12`.")
    try:
        set_up()
    except subprocess.CalledProcessError:
        sys.exit(f"Could not set up {VENV}. Mend the cause above, or delete that folder, and run this again.")
    env = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ.get('PATH', os.defpath)}"}
    return subprocess.run([SCRIPTS / sys.argv[1], *sys.argv[2:]], env=env, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
