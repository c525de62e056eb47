"""Python Fire. Functions are the commands, and the objects that hold them are the groups."""

from __future__ import annotations

from types import ModuleType
from typing import Any, NamedTuple

from ...adapter import Adapter, Binding, Command, Hooks, Parser, Rejected
from ..internals import override
from .members import Namespace, only_acts
from .tree import Tree


class _Call(NamedTuple):
    """The call at which Fire begins to walk its component."""

    core: Any  # The module `fire.core`.
    fire_flags: Any  # Fire's own, which follow a lone `--`.


class FireAdapter(Adapter):
    modules = ("fire.core",)
    _flags_parser: object = object()  # The argparse parser for Fire's own flags, which is not the program's.

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        def fire(original: Any, component: Any, args: Any, fire_flags: Any, context: Any, name: Any = None) -> Any:
            target = Namespace(context) if component is None else component
            hooks.stop(Parser(target, args, _Call(module, fire_flags), has_subcommands=True))
            # Fire's page adds nothing to the description but what is no command, such as imported modules.
            raise SystemExit(0)

        def create_parser(original: Any) -> Any:
            self._flags_parser = original()
            return self._flags_parser

        hooks.wrap(module, "_Fire", fire)
        hooks.wrap(module.parser, "CreateParser", create_parser)

    def owns(self, target: object) -> bool:
        return target is self._flags_parser

    def describe(self, parser: Parser) -> Command:
        return Tree(parser.context.core).describe(parser.target)

    def replay(self, parser: Parser, words: list[str]) -> Binding:
        core, fire_flags = parser.context
        binding = Binding()

        def bind_only(component: Any, args: Any, trace: Any, treatment: str = "class", target: Any = None) -> Any:
            function = component.__call__ if treatment == "callable" else component
            parse = core._MakeParseFn(function, core.decorators.GetMetadata(component))
            (values, keywords), _, rest, _ = parse(args)
            binding.values.append(_by_name(core.inspectutils.GetFullArgSpec(function), values, keywords))
            is_group = treatment == "class" and not only_acts(component)
            return (component(*values, **keywords) if is_group else None), rest

        override(core, "_CallAndUpdateTrace", bind_only)
        fire_flags.help = fire_flags.interactive = False  # After a `--`, the probe's request for help lands there.
        trace = core._Fire(parser.target, words, fire_flags, {})
        if trace.HasError():
            raise Rejected
        accesses = [element for element in trace.elements if element._action == core.trace.ACCESSED_PROPERTY]
        binding.commands = [element.args[0].replace("-", "_") for element in accesses]
        return binding


def _by_name(spec: Any, values: list[object], keywords: dict[str, object]) -> dict[str, object]:
    named = {**spec.kwonlydefaults, **dict(zip(spec.args, values)), **keywords}
    if spec.varargs:
        named[spec.varargs] = values[len(spec.args) :]
    return named
