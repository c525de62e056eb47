"""Keep a finding of the parser from being told again by each line that it touches, and from hiding anything else."""

from collections.abc import Sequence

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding
from interface_snapshot.compare.witness.lines import flag_words
from interface_snapshot.lines.model import Line
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.binding.level import Level
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.automatic.cases import Addition, Case, with_additions
from interface_snapshot.usage.automatic.values import default_value
from interface_snapshot.usage.drift import UNRELATED_KINDS


class Causes:
    """The blocking findings of the parser and of the documents."""

    def __init__(self, old: Surface, new: Surface, findings: Sequence[Finding]) -> None:
        self._old = old
        self._new = new
        self._by_path: dict[str, list[Finding]] = {}
        for finding in findings:
            if finding.kind not in UNRELATED_KINDS:
                self._by_path.setdefault(finding.path, []).append(finding)

    def apart_from(self, case: Case) -> Case | None:
        """The case as far as none of the findings touches it. A default that changed is spelled out as it was."""
        if not self._by_path:
            return case
        lines = []
        for line in case.session:
            untouched = self._untouched(line)
            if untouched is None:
                break
            lines.append(untouched)
        if tuple(lines) == case.session:
            return case
        if not lines:
            return None
        added = tuple(value for addition in case.additions for value in addition.values)
        path = bind(self._old, lines[-1].words).command.path
        return replace(case, plain=tuple(lines), path=path, values=case.values + added, additions=())

    def _untouched(self, line: Line) -> Line | None:
        env = dict(line.env)
        old, new = bind(self._old, line.words, env), bind(self._new, line.words, env)
        findings = [(level, each) for level in old.levels for each in self._by_path.get(level.command.path, ())]
        named = [" ".join((self._old.root.path, *line.words[:count])) for count in range(len(line.words) + 1)]
        if (findings or any(path in self._by_path for path in named)) and set(new.problems) - set(old.problems):
            return None
        additions = {}
        for level, finding in findings:
            if _is_touched_by_its_words(level, finding, line):
                return None
            if self._is_about_omission(finding) and not _uses(level, finding.flag):
                additions[level.position, finding.flag] = _old_default(level, finding)
        if None in additions.values():
            return None
        return with_additions(line, [addition for addition in additions.values() if addition])

    def _is_about_omission(self, finding: Finding) -> bool:
        """Whether it shows on a line that leaves its parameter out."""
        witness = finding.witness
        if not finding.flag or not witness or witness.effect == "rejected" or witness.env:
            return False
        return not any(_uses(level, finding.flag) for level in bind(self._old, witness.argv).levels)


def _uses(level: Level, key: str) -> bool:
    return any(use.parameter.key == key for use in level.uses)


def _is_touched_by_its_words(level: Level, finding: Finding, line: Line) -> bool:
    witness = finding.witness
    if witness and witness.env:
        return any(name in witness.env for name, _ in line.env)
    if finding.kind == "documented_line_broken":
        return witness is not None and witness.argv == line.words
    if finding.kind == "combination_refused":  # `before` lists the words that no longer go together.
        listed = finding.before.rsplit(" and ", 1)[0].split(", ")
        if any(set(words.split(" ")) <= set(line.words) for words in listed):
            return True
    if finding.flag:
        # A word that is refused now shows in the candidate's binding, unless only the program's own code refuses it.
        is_one_word = finding.kind in ("choices_narrowed", "range_narrowed", "flag_became_required")
        return _uses(level, finding.flag) and not is_one_word and not finding.kind.endswith("default_changed")
    return witness is None or witness.effect == "reparsed"


def _old_default(level: Level, finding: Finding) -> Addition | None:
    flag = level.command.flag(finding.flag)
    if flag is None or flag.arity != "1" or not (default := default_value(flag)):
        return None
    return Addition(flag.key, level.position + 1, flag_words(flag, values=(default[0].word,)))
