"""What the real parser would refuse in a command line, as far as its snapshot tells."""

from collections.abc import Callable, Sequence

from interface_snapshot.surface.binding.binder import Binding
from interface_snapshot.surface.binding.level import Problem
from interface_snapshot.surface.tree import Surface

_UNFINISHED = ("not_runnable", "missing_required", "missing_one_of")  # Like --help, --version needs no more.


def excluded_subtree(surface: Surface, argv: Sequence[str]) -> str:
    """The path of the subtree that the line enters and that the snapshot leaves out, or ""."""
    line = " ".join((surface.root.path, *argv, ""))
    for path in surface.snapshot.rules.excluded_command_subtrees:
        if line.startswith(f"{path} "):
            return path
    return ""


def unchecked_words(surface: Surface, binding: Binding) -> list[str]:
    """The words of which the snapshot cannot say whether the last command takes them."""
    if "positionals" in surface.unknown(binding.command):
        return binding.levels[-1].extras
    return []


def refusals(
    surface: Surface, argv: Sequence[str], binding: Binding, was_command: Callable[[str], bool]
) -> list[Problem]:
    """The binder's problems, each once, and without those that merely follow from another.

    `was_command` says whether a path that reaches nothing today used to be a command.
    """
    problems = list(dict.fromkeys(binding.problems))
    if _asks_for_version(binding):
        problems = [problem for problem in problems if problem.code not in _UNFINISHED]
    if not binding.command.settings.finds_command_first:
        return problems
    if word := _lost_subcommand(surface, argv, binding, was_command):
        problems.append(Problem("unknown_command", word))
    for problem in problems:
        if problem.code == "unknown_command" and problem.token in argv:
            # Every flag is parsed at the last command, so what follows an unknown one cannot be judged.
            earlier = {word.partition("=")[0] for word in argv[: argv.index(problem.token)]}
            return [*(each for each in problems if each.token in earlier), problem]
    return problems


def _asks_for_version(binding: Binding) -> bool:
    return any(use.spelling == "--version" and not use.values for level in binding.levels for use in level.uses)


def _lost_subcommand(
    surface: Surface, argv: Sequence[str], binding: Binding, was_command: Callable[[str], bool]
) -> str:
    """The first unchecked word, where it can only be meant as a subcommand.

    The binder lets a Cobra command take any word. Cobra's root does not, and a lost command is no data.
    """
    unchecked = unchecked_words(surface, binding)
    before_dashes = argv[: argv.index("--")] if "--" in argv else argv
    if not unchecked or unchecked[0] not in before_dashes:
        return ""
    command = binding.command
    is_root_group = not command.parent and surface.children(command.path)
    if is_root_group or was_command(f"{command.path} {unchecked[0]}"):
        return unchecked[0]
    return ""
