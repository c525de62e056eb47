"""Keep the machine, the moment and the program's version out of what is read from help."""

import os
import re
import socket
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from interface_snapshot.lines.model import SCRATCH
from interface_snapshot.runner.surroundings import Context
from interface_snapshot.surface.binding.values import VERSION
from interface_snapshot.surface.model import ANYTHING, Command, Flag

# For what a runner calls the folders of a line.
RUNNERS_TOKENS = {
    f"{SCRATCH}/home": "~",
    f"{SCRATCH}/tmp": "<tmp>",
    f"{SCRATCH}/work": "<cwd>",
    "<checkout>": "<project>",
}

_SHARED_PREFIXES = ("/", "/usr", "/usr/local")
_TIME = re.compile(r"\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?")


def path_tokens(executable: str, context: Context, scratch: Path, project: Path | None) -> dict[str, str]:
    """The token that stands for each path of this machine. Where two name one path, the later one wins."""
    tokens = {os.path.expanduser("~"): "~", str(scratch): "<tmp>"}
    if os.path.isabs(executable):
        for file in (Path(executable), Path(executable).resolve()):
            folder = file.parent.parent if file.parent.name in ("bin", "Scripts") else file.parent
            if not (project and folder.is_relative_to(project)):
                tokens[str(folder)] = "<prefix>"
    if project:
        tokens[str(project)] = "<project>"
    tokens |= {context.env["HOME"]: "~", context.env["TMPDIR"]: "<tmp>", str(context.cwd): "<cwd>"}
    return {path: token for path, token in tokens.items() if path not in _SHARED_PREFIXES}


def scrubbed(text: str, tokens: Mapping[str, str]) -> str:
    for original in sorted(tokens, key=len, reverse=True):
        if original in text:
            text = re.sub(rf"(?<![^\Wv])(?<!\.){re.escape(original)}(?!\w|\.\d)", tokens[original], text)
    return text


def without_the_volatile(commands: Sequence[Command], again: Sequence[Command]) -> tuple[Command, ...]:
    """The commands without the text and the defaults that differed when they were read again."""
    others = {command.path: command for command in again}
    steady = []
    for command in commands:
        other = others.get(command.path, command)
        flags = {flag.name: flag for flag in other.flags}
        steady.append(
            replace(
                command,
                summary=_steady_summary(command.summary, other.summary),
                local_flags=tuple(_steady(flag, flags.get(flag.name, flag)) for flag in command.local_flags),
                inherited_flags=tuple(_steady(flag, flags.get(flag.name, flag)) for flag in command.inherited_flags),
            )
        )
    return tuple(steady)


def _steady(flag: Flag, other: Flag) -> Flag:
    flag = replace(flag, summary=_steady_summary(flag.summary, other.summary))
    if flag.default != other.default or _is_of_this_build_or_host(flag.default):
        flag = replace(flag, default="", help_default="")
    if flag.accepts != other.accepts:
        flag = replace(flag, accepts=ANYTHING, unknown=tuple(sorted({*flag.unknown, "values"})))
    return flag


def _is_of_this_build_or_host(default: str) -> bool:
    is_host = default == socket.gethostname() and default != "localhost"
    return is_host or VERSION in default


def _steady_summary(summary: str, other: str) -> str:
    """A date may be that of the build, which no second reading shows."""
    return _TIME.sub("<date>", summary) if summary == other else ""
