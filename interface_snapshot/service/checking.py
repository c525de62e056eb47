"""`check_argv`: what the binder objects to, what is legacy, and how to put each right."""

from typing import Annotated

from msgspec import Meta

from interface_snapshot.service.call import Arguments, Call, present
from interface_snapshot.service.edition import Edition
from interface_snapshot.service.errors import Json, shorten, warning
from interface_snapshot.service.hints import command_hint
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.binding.level import Problem
from interface_snapshot.surface.model import Command, Flag
from interface_snapshot.usage.lines import hints
from interface_snapshot.usage.lines.legacy import legacy_spellings
from interface_snapshot.usage.lines.refusals import excluded_subtree, refusals, unchecked_words
from interface_snapshot.usage.lines.rewriting import Unrewritable, rewrite

_RESULT_BYTES = 24_576
_ADVISED_PROBLEMS = 10  # Later problems mostly follow from these.
_QUOTED_CHARACTERS = 200
_DEEPEST_LOST_COMMAND = 8


class CheckArgv(Arguments):
    """Check a command line without running it. Only `legacy_spelling` problems leave it valid, and `rewritten` is
    then the same line in today's spellings."""

    argv: Annotated[list[str], Meta(description='The words after the root: ["job", "run", "--queue", "fast"].')]


def check_argv(call: Call, arguments: CheckArgv) -> Json:
    served, argv = call.only(), arguments.argv
    edition = served.edition
    call.budgets["bytes"] = _RESULT_BYTES
    if subtree := excluded_subtree(edition.surface, argv):
        call.omit(warning("unchecked_arguments", f"The snapshot leaves out `{subtree}`. Ask it for its --help."))
        return {"valid": True, "problems": []}
    line = _Line(edition, served.predecessor, argv)
    legacy = line.legacy_problems()
    result: Json = {"valid": not line.refused}
    if all(problem.code != "unknown_command" for problem in line.refused):
        result["id"] = edition.id(line.binding.command.path)
    result["problems"] = line.refusal_problems() + legacy
    if line.refused:
        return result
    for doubt in line.doubts():
        call.warn("unchecked_arguments", doubt)
    if legacy:
        try:
            result["rewritten"] = [word.text for word in rewrite(edition.surface, edition.replacements, argv)]
        except Unrewritable as reason:
            call.omit(warning("not_rewritten", f"The line works, but {reason}. Rewrite it with get_commands."))
    return result


class _Line:
    """One command line, read by the current revision and with the previous one at hand for advice."""

    def __init__(self, edition: Edition, previous: Edition | None, argv: list[str]) -> None:
        self.edition = edition
        self.previous = previous
        self.argv = argv
        self.binding = bind(edition.surface, argv)
        self.refused = refusals(edition.surface, argv, self.binding, self._was_command)

    def refusal_problems(self) -> list[Json]:
        problems = []
        for index, problem in enumerate(self.refused):
            advice = self._advice(problem) if index < _ADVISED_PROBLEMS else {}
            problems.append({"code": problem.code, **present(token=problem.token), **advice})
        return problems

    def legacy_problems(self) -> list[Json]:
        """One for each spelling of each command that has a replacement."""
        problems: dict[tuple[str, str], Json] = {}
        for legacy in legacy_spellings(self.edition.replacements, self.argv, self.binding):
            replacement = legacy.replacement
            if isinstance(replacement, Command):
                replacement = self.edition.label(replacement)
            if replacement is not None:
                details = present(token=legacy.token, replacedBy=replacement)
                problems[legacy.command.path, legacy.token] = {"code": "legacy_spelling", **details}
        return list(problems.values())

    def doubts(self) -> list[str]:
        """Sentences on the words that the binder let pass without knowing them to be right."""
        doubts = []
        if unchecked := unchecked_words(self.edition.surface, self.binding):
            path = self.binding.command.path
            words = shorten(" ".join(unchecked), _QUOTED_CHARACTERS)
            hint = hints.nearest_command_hint(self.edition.surface, path, unchecked[0])
            advice = hint or "Check them against its documents."
            doubts.append(f"The snapshot does not say whether `{path}` takes `{words}`. {advice}")
        if values := self._values_outside_choices():
            words = shorten(", ".join(values), _QUOTED_CHARACTERS)
            doubts.append(f"Not among the declared choices, unless the program converts it: {words}.")
        return doubts

    def _values_outside_choices(self) -> list[str]:
        values = []
        for level in self.binding.levels:
            for use in level.uses:
                if choices := use.parameter.accepts.choices:
                    values += [value for value in use.values if value not in choices]
        return values

    def _previous_command(self, path: str) -> Command | None:
        return self.previous.surface.resolve(path) if self.previous else None

    def _was_command(self, path: str) -> bool:
        return bool(self._previous_command(path) or self.edition.replacements.command(path))

    def _advice(self, problem: Problem) -> Json:
        match problem.code:
            case "unknown_command":
                return self._command_advice(problem.token)
            case "unknown_flag":
                return self._flag_advice(problem.token)
            case "not_runnable":
                return present(hint=hints.subcommand_hint(self.edition.surface, self.binding.command.path))
            case "invalid_value":
                return present(hint=hints.value_hint(self.binding, problem.token))
            case "missing_required":
                return present(hint=hints.required_hint(self.binding, problem.token))
        return {}

    def _command_advice(self, token: str) -> Json:
        # A whole group may be gone, while the ledger names the commands that were in it.
        paths = [f"{self.binding.command.path} {token}"]
        following = self.argv[self.argv.index(token) + 1 :] if token in self.argv else []
        for word in following[:_DEEPEST_LOST_COMMAND]:
            paths.append(f"{paths[-1]} {word}")
        for path in reversed(paths):
            if replacement := self.edition.replacement(path, previous=self.previous):
                return {"replacedBy": self.edition.label(replacement)}
        return present(hint=command_hint(self.edition, self.previous, paths[0]))

    def _flag_advice(self, token: str) -> Json:
        hint = hints.flag_hint(self.binding, token)
        if any(token in level.options for level in self.binding.levels):  # It is only in the wrong place.
            return present(hint=hint)
        history = ""
        for level in reversed(self.binding.levels):
            command = level.command
            old = self._previous_flag(command, token)
            name = old.name if old else token.removeprefix("--")
            replacement = self.edition.replacement(command.path, name, self.previous) if name else None
            was_negation = old is not None and token in old.negations
            if replacement and not was_negation:
                return {"replacedBy": self.edition.label(replacement)}
            if old is None:
                continue
            for flag in command.flags:
                if flag.slot == old.slot and not flag.hidden:
                    return {"hint": f"The previous revision had this spelling. See `{flag.spelling}`."}
            history = "The previous revision had this flag; see list_changes."
        return present(hint=f"{history} {hint}".strip())

    def _previous_flag(self, command: Command, spelling: str) -> Flag | None:
        old = self._previous_command(command.path)
        for flag in old.flags if old else ():
            if spelling in (*flag.spellings, *flag.negations):
                return flag
        return None
