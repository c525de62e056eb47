"""The table of program pairs in cases/. Each is an expression in the terms of shorthand.py.

`finds` is every finding. `spares` names the rules for which the pair is a near miss, and `keeps` has lines that the
real parsers must bind as before.
"""

import tomllib
from pathlib import Path

from msgspec.structs import replace

from interface_snapshot.surface.tree import Surface
from tests.compare.programs import SHORTHAND, Program
from tests.support import capture

CASES = {
    name: case
    for file in sorted(Path(__file__).with_name("cases").glob("*.toml"))
    for name, case in tomllib.loads(file.read_text(encoding="utf-8")).items()
}
_ROOTS = {
    "parser": "main = parser(subs())\nmain._subparsers._group_actions[0].choices.update(PROGRAMS)",
    "click": "main = click.Group(commands=PROGRAMS)",
}


def real(expression):
    return Program(f"main = {expression}")


def capture_all(folder):
    """The surface of each program. To be quick, those of one framework become the subcommands of a single program."""
    expressions = sorted({case[side] for case in CASES.values() for side in ("old", "new")})
    surfaces = {each: capture(folder, f"{SHORTHAND}\nmain = {each}") for each in expressions if _kind(each) is None}
    for kind, root in _ROOTS.items():
        programs = {f"p{index}": each for index, each in enumerate(expressions) if _kind(each) == kind}
        listed = "".join(f"{word!r}: {each},\n" for word, each in programs.items())
        whole = capture(folder, f"{SHORTHAND}\nPROGRAMS = {{\n{listed}}}\n{root}")
        surfaces |= {each: _subtree(whole, word) for word, each in programs.items()}
    return surfaces


def _kind(expression):
    return {"parser": "parser", "options": None}.get(expression.partition("(")[0], "click")


def _subtree(surface, word):
    commands = tuple(
        replace(command, path=" ".join(("shop", *words[2:])))
        for command in surface.snapshot.commands
        if (words := command.path.split(" "))[1:2] == [word]
    )
    return Surface(replace(surface.snapshot, commands=commands))


def told(finding):
    subject = " ".join(filter(None, (finding.kind, finding.path, finding.flag)))
    return f"{subject}: {finding.before} => {finding.after}".strip() if finding.before or finding.after else subject
