"""invoke's `Program`: its core flags, and the tasks that it brings along."""

from __future__ import annotations

import functools
import sys
from collections.abc import Collection
from types import ModuleType
from typing import Any

from ..adapter import Adapter, Binding, Command, Flag, Hooks, Parser, Positional, Rejected
from ..runtime import gaps
from ..values.custom_code import is_foreign, overrides

_SETTINGS = {"framework": "invoke", "short_equals": True, "named_positionals": True}


class InvokeAdapter(Adapter):
    modules = ("invoke.program",)

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        def parse_core_args(original: Any, program: Any) -> Any:
            hooks.stop(Parser(program, program.argv[1:], module, has_subcommands=True))
            return original(program)

        hooks.wrap(module.Program, "parse_core_args", parse_core_args)

    def start(self, target: object) -> None:
        program: Any = target
        if not callable(target) and hasattr(target, "parse_core_args"):
            program.run()

    def describe(self, parser: Parser) -> Command:
        program = parser.target
        core = program.initial_context
        root = Command(
            flags=[_flag(core, argument) for argument in core.args.values() if argument.name != "help"],
            settings={**_SETTINGS, "interspersed": False, "chain": True, "help": _help(core, taken=())},
            runnable=True,
        )
        for flag in root.flags:
            flag.exits = flag.dest == "version"
        program.argv = sys.argv[:1]
        program.parse_core_args()
        if not _load_tasks(program, parser.context):
            root.unknown = ["positionals"]  # Each user brings their own tasks.
            return root
        program.parse_tasks()
        for name, context in program.parser.contexts.items():
            root.subcommands[name] = functools.partial(_task, program, context)
        if program.collection.default:
            # It gets no words, unlike a `default_command`. To gain one breaks nothing, but to change or lose it does.
            root.constants = {f"default task {program.collection.default}": True}
        return root

    def replay(self, parser: Parser, words: list[str]) -> Binding:
        program, module = parser.target, parser.context
        program.argv = [sys.argv[0], *words]
        try:
            program.parse_core_args()
            if program.args.version.value:
                raise SystemExit(0)
            if not _load_tasks(program, module):
                return Binding([program.core[0].as_kwargs], extras=program.core.unparsed)
            program.parse_tasks()
        except (module.ParseError, ValueError):  # A word that its type refuses is a plain `ValueError`.
            raise Rejected from None
        values = [context.as_kwargs for context in (program.core[0], *program.tasks)]
        return Binding(values, [context.name for context in program.tasks], program.core.remainder.split())


def _load_tasks(program: Any, module: Any) -> bool:
    """Load the program's own tasks. False if it has none, and only looks for a file in the user's folder."""
    finds_its_own = overrides(program, "parse_collection", "load_collection") or is_foreign(program.loader_class)
    if program.namespace is None and not finds_its_own:
        return False
    try:
        program.parse_collection()
    except module.Exit:
        gaps.note("The program found no tasks where it looks for them, so only its own flags were seen.")
        return False
    return True


def _task(program: Any, context: Any) -> Command:
    task = program.collection[context.name]
    flags = [_flag(context, argument, task.body) for argument in context.args.values()]
    taken = {word for flag in flags for word in (*flag.spellings, *flag.negations)}
    positionals = [
        Positional(name=argument.name, dest=argument.name, type=argument.kind, required=True, source=task.body)
        for argument in context.missing_positional_args
    ]
    core = program.initial_context
    return Command(
        flags=flags,
        inherited_flags=_core_flags_after_a_task(core, taken),
        positionals=positionals,
        # Once it has its positionals, the next word names another task.
        settings={**_SETTINGS, "interspersed": bool(positionals), "help": _help(core, taken)},
        aliases=context.aliases,
        help=task.__doc__,
        render_help=functools.partial(program.print_task_help, context.name),
        source=task.body,
    )


def _core_flags_after_a_task(core: Any, taken: Collection[str]) -> list[Flag]:
    """Their long spellings only. The letters belong to the task, whose every new parameter takes one by itself."""
    flags = []
    for argument in core.args.values():
        flag = _flag(core, argument)
        flag.spellings = [word for word in flag.spellings if word.startswith("--") and word not in taken]
        if flag.spellings and argument.name != "help":
            flags.append(flag)
    return flags


def _help(core: Any, taken: Collection[str]) -> list[str]:
    spellings = _spellings(core.args["help"]) if "help" in core.args else []
    return sorted(word for word in spellings if word not in taken)


def _spellings(argument: Any) -> list[str]:
    names = [name.strip("_").replace("_", "-") for name in argument.names]
    return [f"-{name}" if len(name) == 1 else f"--{name}" for name in names]


def _flag(context: Any, argument: Any, source: object = None) -> Flag:
    spellings = _spellings(argument)
    flag = Flag(
        spellings=spellings,
        negations=[word for word, positive in context.inverse_flags.items() if positive in spellings],
        default=argument.value,
        required=argument in context.missing_positional_args,
        dest=argument.name,
        help=argument.help,
        source=source,
    )
    if argument.incrementable:
        flag.repeat = "count"
    elif argument.kind is list:
        flag.repeat = "append"
    elif argument.kind is not bool:
        flag.type = argument.kind
    if not argument.takes_value:
        flag.arity = 0
    elif argument.optional:
        flag.arity = "?"
    return flag
