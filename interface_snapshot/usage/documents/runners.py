"""Find the program in a shell command, behind variables and the programs that run another."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from interface_snapshot.surface.model import Snapshot


class ProgramNames(NamedTuple):
    commands: tuple[str, ...]  # The root word and its aliases.
    modules: tuple[str, ...]  # What may follow `python -m`.


def program_names(snapshot: Snapshot, script: str = "") -> ProgramNames:
    root = next(command for command in snapshot.commands if not command.parent)
    commands = (root.path, *root.aliases, script or root.path)
    modules = (root.path.replace("-", "_"), root.path, *(snapshot.module_entries or ()))
    return ProgramNames(tuple(dict.fromkeys(commands)), tuple(dict.fromkeys(modules)))


_UV_OPTIONS = (
    "--with --with-editable --with-requirements -w --from --python -p --project --directory --package --extra --group "
    "--only-group --no-group --no-extra --env-file --index --index-url -i --default-index --extra-index-url "
    "--find-links -f --constraints -c --exclude-newer --resolution --prerelease --cache-dir --config-file --color"
)
_CONDA_OPTIONS = "-n --name -p --prefix --cwd"
_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "!", "{")  # Where a block shows half a statement.
_PLAIN_RUNNERS = ("exec", "nohup", "setsid", "stdbuf", "command", "bunx", "pnpx", "yarn", "winpty", "shell")
_PROJECT_RUNNERS = ("poetry run", "pipenv run", "rye run", "hatch run", "pnpm exec", "pnpm dlx", "bundle exec")

# Each runner with those of its options that take a value, which could be taken for the program.
_RUNNERS = {
    **dict.fromkeys((*_KEYWORDS, *_PLAIN_RUNNERS, *_PROJECT_RUNNERS), ""),
    **dict.fromkeys(("uv run", "uvx", "uv tool run"), _UV_OPTIONS),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), _CONDA_OPTIONS),
    "sudo": "-u --user -g --group -D --chdir -p --prompt",
    "doas": "-u",
    "env": "-u --unset -C --chdir",
    "time": "-f --format -o --output",
    "timeout": "-s --signal -k --kill-after",
    "nice": "-n",
    "watch": "-n --interval",
    "xargs": "-I -n -P -d -L -a -s -E",
    "pipx run": "--spec --python --index-url --pip-args",
    "pdm run": "-p --project --venv",
    "pixi run": "-e --environment --manifest-path",
    "coverage run": "--source --rcfile --data-file --include --omit",
    "npx": "-p --package",
    "npm exec": "-p --package -w --workspace",
}
_LONGEST_RUNNER = 3

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_PYTHON = re.compile(r"python[\d.]*|py|pypy[\d.]*")
_PYTHON_OPTIONS = "-W -X"
_VARIABLE = re.compile(r"\$[({]?\w+[)}]?")
_DURATION = re.compile(r"[\d.]+[smhd]?")
# A path to a program, as against one to a folder of the same name.
_PROGRAM_FOLDER = re.compile(r"\$.*|\.|(?:.*/)?(?:s?bin|Scripts|debug|release)")


def program_index(words: Sequence[str], names: ProgramNames) -> int | None:
    """The index of the word that names the program, if the command runs it."""
    index = 0
    while index < len(words):
        word = words[index]
        if _program_name(word) in names.commands:
            return index
        if word == "-m":
            is_program = index + 1 < len(words) and words[index + 1] in names.modules
            return index + 1 if is_program else None
        if _ASSIGNMENT.match(word) or _VARIABLE.fullmatch(word):  # Such as `$SUDO` or `$(PYTHON)`.
            index += 1
            continue
        after_runner = _skip_runner(words, index)
        if after_runner is None:
            return None
        index = after_runner
    return None


def assignments(words: Sequence[str]) -> dict[str, str]:
    """The variables that the words in front of a program set for it."""
    pairs = [word.partition("=") for word in words if _ASSIGNMENT.match(word)]
    return {name: value for name, _, value in pairs}


def _program_name(word: str) -> str:
    folder, _, name = word.rpartition("/")
    if folder and not _PROGRAM_FOLDER.fullmatch(folder):
        return ""
    return name.removesuffix(".exe")


def _skip_runner(words: Sequence[str], index: int) -> int | None:
    """The index of what a runner runs; None if there is no runner at the given one."""
    name = _program_name(words[index])
    if _PYTHON.fullmatch(name):
        after = _skip_options(words, index + 1, _PYTHON_OPTIONS.split())
        return after if "-m" in words[after : after + 1] else None
    for length in range(_LONGEST_RUNNER, 0, -1):
        runner = " ".join((name, *words[index + 1 : index + length]))
        if runner in _RUNNERS:
            return _skip_options(words, index + length, _RUNNERS[runner].split())
    return None


def _skip_options(words: Sequence[str], index: int, taking_values: Collection[str]) -> int:
    while index < len(words) and words[index] != "-m":
        if words[index] in taking_values:
            index += 2
        elif words[index].startswith("-") or _DURATION.fullmatch(words[index]):
            index += 1
        else:
            break
    return index
