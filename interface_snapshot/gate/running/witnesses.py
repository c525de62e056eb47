"""What every stage that runs lines needs in order to word a finding."""

import re
from collections.abc import Sequence

from interface_snapshot.compare.findings import Witness
from interface_snapshot.compare.outcomes.text import ProgramVersion
from interface_snapshot.gate.pairs import RevisionPair
from interface_snapshot.lines.model import Line

_INSIDE_GIT = re.compile(r"\.git/.*")


def program_version(pair: RevisionPair) -> ProgramVersion:
    stated = " ".join(f"{side.capture.project.version} {side.tree.label}" for side in (pair.old, pair.new))
    return ProgramVersion(pair.cli.name, re.findall(r"\d+\.\d\S*", stated))


def witness_of(session: Sequence[Line]) -> Witness:
    """The last line of a session that both programs ran."""
    line = session[-1]
    needed = [file.path.removeprefix(f"{line.cwd}/") for file in session[0].files if file.kind != "folder"]
    return Witness(
        line.words,
        dict(line.env),
        "reparsed",
        confirmed=True,
        seen_in="programs",
        stdin=line.stdin.decode(errors="backslashreplace"),
        files=tuple(dict.fromkeys(_INSIDE_GIT.sub(".git/", path) for path in needed)),
    )
