"""tyro. It derives a specification from a function or a class, and parses by that."""

from __future__ import annotations

import inspect
import sys
from types import ModuleType
from typing import Any

from ...adapter import Adapter, Binding, Command, Hooks, Parser
from ...search.words import HELP, left_over
from .calls import Call
from .parameters import bound_value, dest_of
from .tree import arguments_of, choices_of, default_of, describe_call, specification_of


class TyroAdapter(Adapter):
    modules = ("tyro._cli",)

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        def parse(original: Any, subject: Any, **keywords: Any) -> Any:
            if keywords.get("return_parser"):
                return original(subject, **keywords)
            words = list(sys.argv[1:] if keywords["args"] is None else keywords["args"])
            call = Call(original, subject, keywords)
            # A function is the command's action, so the program may not go on to a later stage through it.
            is_stage = call.is_lenient and not inspect.isroutine(subject)
            goes_on = hooks.meet(Parser(call, words, lenient=is_stage, answers_help=call.adds_help))
            if not (goes_on and is_stage):
                return original(subject, **keywords)
            withheld = [word for word in words if word == HELP]
            build, rest = original(subject, **{**keywords, "args": [word for word in words if word != HELP]})
            return build, [left_over(word) for word in (*rest, *withheld)]

        if "tyro.constructors" not in sys.modules:
            raise ImportError("there is no tyro.constructors, which came with version 0.9")
        hooks.wrap(module, "_cli_impl", parse)

    def describe(self, parser: Parser) -> Command:
        return describe_call(parser.target)

    def replay(self, parser: Parser, words: list[str]) -> Binding:
        call: Call = parser.target
        root, parsed = call.parse(words)
        binding = Binding()
        pending = [root]
        with call.context():
            while pending:
                specification = pending.pop(0)
                arguments = arguments_of(specification)
                binding.values.append({dest_of(each): bound_value(each, parsed) for each in arguments})
                chosen = []
                for choice in choices_of(specification):
                    name = parsed.get(call.dest_of_choice(choice)) or default_of(choice)
                    if name is not None and name in choice.parser_from_name:
                        binding.commands.append(name)
                        chosen.append(specification_of(choice, name))
                pending = chosen + pending
        return binding
