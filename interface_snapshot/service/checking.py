"""`check_argv`: what the binder objects to, what is legacy, and how to put each right."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from interface_snapshot.service import hints
from interface_snapshot.service.call import Arguments, Call, present
from interface_snapshot.service.edition import Edition
from interface_snapshot.service.errors import Json, shorten, warning
from interface_snapshot.service.rewriting import Unrewritable, extractions, flag_uses, respelling, rewrite
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.binding.level import Problem
from interface_snapshot.surface.model import Command, Flag

_RESULT_BYTES = 24_576
_UNFINISHED = ("not_runnable", "missing_required", "missing_one_of")  # Like --help, --version needs no more.
_ADVISED = 10  # Later problems mostly follow from these.


class CheckArgv(Arguments):
    """Check a command line without running it. Only `legacy_spelling` problems leave it valid, and `rewritten` is
    then the same line in today's spellings."""

    argv: Annotated[list[str], Meta(description='The words after the root: ["job", "run", "--queue", "fast"].')]


def check_argv(call: Call, arguments: CheckArgv) -> Json:
    served, argv = call.only(), arguments.argv
    call.budgets["bytes"] = _RESULT_BYTES
    if subtree := _excluded_subtree(served.edition, argv):
        call.omit(warning("unchecked_arguments", f"The snapshot leaves out `{subtree}`. Ask it for its --help."))
        return {"valid": True, "problems": []}
    line = _Line(served.edition, served.predecessor, argv)
    refused, legacy = line.refusals(), list(line.legacy_spellings())
    problems = [
        {"code": code, **present(token=token), **(line.advice(code, token) if index < _ADVISED else {})}
        for index, (code, token) in enumerate(refused)
    ]
    result: Json = {"valid": not refused}
    if all(code != "unknown_command" for code, _ in refused):
        result["id"] = served.edition.id(line.binding.command.path)
    result["problems"] = problems + legacy
    if not refused and line.unchecked:
        words, path = shorten(" ".join(line.unchecked), 200), line.binding.command.path
        hint = hints.command_hint(served.edition, None, f"{path} {line.unchecked[0]}")
        advice = hint or "Check them against its documents."
        call.warn("unchecked_arguments", f"The snapshot does not say whether `{path}` takes `{words}`. {advice}")
    if not refused and (doubtful := line.doubtful_values()):
        words = shorten(", ".join(doubtful), 200)
        call.warn("unchecked_arguments", f"Not among the declared choices, unless the program converts it: {words}.")
    if legacy and not refused:
        try:
            result["rewritten"] = rewrite(served.edition, argv, line.binding)
        except Unrewritable as reason:
            call.omit(warning("not_rewritten", f"The line works, but {reason}. Rewrite it with get_commands."))
    return result


def _excluded_subtree(edition: Edition, argv: list[str]) -> str:
    line, rules = " ".join((edition.surface.root.path, *argv, "")), edition.surface.snapshot.rules
    return next((path for path in rules.excluded_command_subtrees if line.startswith(f"{path} ")), "")


class _Line:
    def __init__(self, edition: Edition, previous: Edition | None, argv: list[str]) -> None:
        self.edition = edition
        self.previous = previous
        self.argv = argv
        self.binding = bind(edition.surface, argv)
        self.unchecked = self.binding.levels[-1].extras if "positionals" in edition.surface.snapshot.unknown else []

    def refusals(self) -> list[Problem]:
        problems = list(dict.fromkeys(self.binding.problems))
        if any(use.spelling == "--version" and not use.values for level in self.binding.levels for use in level.uses):
            problems = [problem for problem in problems if problem.code not in _UNFINISHED]
        if self.binding.command.settings.parser != "cobra":
            return problems
        if self._misses_subcommand():
            problems.append(Problem("unknown_command", self.unchecked[0]))
        lost = next((p for p in problems if p.code == "unknown_command" and p.token in self.argv), None)
        if lost is None:
            return problems
        # Cobra parses every flag at the last command, so what follows an unknown one cannot be judged.
        earlier = {word.partition("=")[0] for word in self.argv[: self.argv.index(lost.token)]}
        return [*(problem for problem in problems if problem.token in earlier), lost]

    def doubtful_values(self) -> list[str]:
        uses = (use for level in self.binding.levels for use in level.uses if use.parameter.accepts.choices)
        return [value for use in uses for value in use.values if value not in (use.parameter.accepts.choices or ())]

    def _misses_subcommand(self) -> bool:
        """The binder lets a Cobra command take any word. Cobra's root does not, and a lost command is no data."""
        command, before_dashes = self.binding.command, self.argv[: [*self.argv, "--"].index("--")]
        if not self.unchecked or self.unchecked[0] not in before_dashes:
            return False
        path = f"{command.path} {self.unchecked[0]}"
        was_command = self.previous and self.previous.surface.resolve(path)
        is_root_group = not command.parent and self.edition.surface.children(command.path)
        return bool(is_root_group or was_command or self.edition.replacements.command(path))

    def legacy_spellings(self) -> Iterator[Json]:
        replacements = self.edition.replacements
        for level in self.binding.levels:
            path, found = level.command.path, {}
            if moved := replacements.command(path):
                found[self.argv[level.position] if level.position >= 0 else ""] = self.edition.label(moved)
            switched_on = extractions(replacements, level)
            for use, flag in flag_uses(level):
                new = replacements.flag(path, flag.name)
                if isinstance(new, Flag):
                    found[use.spelling] = respelling(level, use, new)
                elif new and (flag.alias_of or flag.name) in switched_on:
                    found[use.spelling] = self.edition.label(new)
            for token, replacement in found.items():
                if token != replacement:
                    yield {"code": "legacy_spelling", **present(token=token, replacedBy=replacement)}

    def advice(self, code: str, token: str) -> Json:
        if code == "unknown_command":
            return self._about_command(token)
        if code == "unknown_flag":
            return self._about_flag(token)
        if code == "not_runnable":
            return present(hint=hints.subcommand_hint(self.edition, self.binding.command.path))
        hint = {"invalid_value": hints.value_hint, "missing_required": hints.required_hint}.get(code)
        return present(hint=hint and hint(self.binding, token))

    def _about_command(self, token: str) -> Json:
        start = path = f"{self.binding.command.path} {token}"
        replacement = None
        # A whole group may be gone, while the ledger names the commands that were in it.
        for word in [*self.argv[self.argv.index(token) + 1 :][:8], ""] if token in self.argv else [""]:
            replacement = self.edition.replacement(path, previous=self.previous) or replacement
            path = f"{path} {word}"
        if replacement:
            return {"replacedBy": self.edition.label(replacement)}
        return present(hint=hints.command_hint(self.edition, self.previous, start))

    def _about_flag(self, token: str) -> Json:
        was_known, levels = False, self.binding.levels
        for level in () if any(token in level.options for level in levels) else reversed(levels):
            old = self._old_flag(level.command, token)
            name = old.name if old else token.removeprefix("--")
            replacement = self.edition.replacement(level.command.path, name, self.previous) if name else None
            if replacement and not (old and token in old.negations):
                return {"replacedBy": self.edition.label(replacement)}
            if old:
                was_known = True
                if kept := [f for f in level.command.flags if f.slot == old.slot and not f.hidden]:
                    return {"hint": f"The previous revision had this spelling. See `{kept[0].spelling}`."}
        history = "The previous revision had this flag; see list_changes. " * was_known
        return present(hint=f"{history}{hints.flag_hint(self.binding, token)}".strip())

    def _old_flag(self, command: Command, spelling: str) -> Flag | None:
        old = self.previous and self.previous.surface.resolve(command.path)
        return next((flag for flag in old.flags if spelling in flag.spellings + flag.negations), None) if old else None
