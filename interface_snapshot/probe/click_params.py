"""The options and arguments of one click or typer command, read from the parser that it builds."""

from __future__ import annotations

import inspect
import sys
from typing import Any

from . import places, text
from .click_groups import groups
from .click_types import converters_of, core_module, domain_of
from .custom_code import arguments_of, overrides
from .describing import Json, deprecation, settle, spelled, switch_type

_CHECKING_METHODS = ("handle_parse_result", "process_value", "type_cast_value")


class Parameters:
    def __init__(self, command: Any, ctx: Any) -> None:
        self._command = command
        self._ctx = ctx
        parser = command.make_parser(ctx)
        # A spelling that is declared twice belongs to whichever option the parser kept.
        self._table = {**parser._short_opt, **parser._long_opt}
        options = list({id(entry.obj): entry.obj for entry in self._table.values()}.values())
        self.help = sorted(word for option in options if self._is_help(option) for word in self._words(option, "opts"))
        declared = {id(param): index for index, param in enumerate(command.params)}
        own = (option for option in options if not self._is_help(option))
        self._options = sorted(own, key=lambda option: declared.get(id(option), 0))
        self.flags = [self._flag(option) for option in self._options]
        self.positionals = [self._positional(argument.obj) for argument in parser._args]
        self._follow_forwarders()
        settle(self.flags, self.positionals)

    def groups(self) -> list[Json]:
        return groups(self._command, self._ctx, {option: f["name"] for option, f in zip(self._options, self.flags)})

    def _is_help(self, option: Any) -> bool:
        names = {*self._ctx.help_option_names, "--help"}
        return bool(option.is_flag and not option.expose_value and option.is_eager and names & set(option.opts))

    def _words(self, option: Any, attribute: str) -> list[str]:
        normalize = self._ctx.token_normalize_func or str
        words = []
        for declared in getattr(option, attribute):
            dashes = len(declared) - len(declared.lstrip(declared[:1]))
            word = declared[:dashes] + normalize(declared[dashes:])
            if word in self._table and self._table[word].obj is option:
                words.append(word)
        return words

    def _flag(self, option: Any) -> Json:
        spellings, negations = self._words(option, "opts"), self._words(option, "secondary_opts")
        entry = self._table[(spellings or negations)[0]]
        sharing = [other for other in self._options if other.name == option.name and other.expose_value]
        # An option that exposes no value, beside one that does, only lends its spelling.
        owner = option if option.expose_value or len(sharing) != 1 else sharing[0]
        # Every option of a destination converts its value, whichever spelling gave it.
        namesakes = (other for other in self._options if other.name == option.name and not other.is_flag)
        domains = [domain_of(each, self._ctx) for each in dict.fromkeys((option, owner, *namesakes))]
        domain = next((each for each in domains if each.type != "string" or any(each.accepts.values())), domains[0])
        fields: Json = {**domain.fields(), "arity": str(entry.nargs), "no_opt": "", "repeat": "last"}
        if entry.action == "count":
            limit = {key: domain.accepts[key] for key in ("maximum", "clamp") if "maximum" in domain.accepts}
            fields.update(type="count", accepts=limit, arity="0", no_opt="+1", repeat="count")
        elif not entry.takes_value:
            value = entry.const if spellings else True
            fields.update(type=switch_type(value), accepts={}, arity="0", no_opt=text.constant(value, domain.word))
        elif getattr(option, "_flag_needs_value", False):
            fields.update(
                arity="?", no_opt="prompt" if option.prompt else text.constant(option.flag_value, domain.word)
            )
        elif entry.nargs < 0:
            fields.update(arity="+")
        if entry.action.startswith("append"):
            fields.update(repeat="append")
        default = self._shared_default(sharing or [option])
        prompts = option.prompt is not None and (option.required or option.prompt_required)
        flag = {
            **spelled(spellings, negations),
            **fields,
            **self._common(owner, default, domain.word),
            "required": not prompts and self._required(option, default),
            "prompts": bool(prompts),
            "hidden": bool(option.hidden),
            "deprecated": deprecation(getattr(option, "deprecated", False)),
            "summary": text.summary(option.help),
            "place": self._place(option),
        }
        return _off_by_default(flag)

    def _positional(self, argument: Any) -> Json:
        domain = domain_of(argument, self._ctx)
        default = argument.get_default(self._ctx, call=False)
        return {
            "name": argument.name,
            **domain.fields(),
            **self._common(argument, default, domain.word),
            "arity": "*" if argument.nargs < 0 else str(argument.nargs),
            "required": self._required(argument, default),
            "summary": text.summary(getattr(argument, "help", None)),
            "place": self._place(argument),
        }

    def _common(self, param: Any, default: object, word: Any) -> Json:
        env = [param.envvar] if isinstance(param.envvar, str) else list(param.envvar or ())
        prefix = self._ctx.auto_envvar_prefix
        if prefix and getattr(param, "allow_from_autoenv", False) and param.name:
            env.append(f"{prefix}_{param.name.upper()}")
        return {
            **text.default_fields(None if isinstance(default, tuple) and not default else default, word),
            "env": list(dict.fromkeys(filter(None, env))),
            "dest": param.name or "",
            "validated": param.callback is not None or overrides(param, *_CHECKING_METHODS),
            "custom_arguments": arguments_of(*converters_of(param), param.callback, param),
        }

    def _shared_default(self, options: list[Any]) -> object:
        """The value of a destination when none of its options is given."""
        defaults = [self._default(option) for option in options]
        if not hasattr(sys.modules[core_module(options[0])], "UNSET") and not any(option.is_flag for option in options):
            return defaults[-1]  # Before click 8.3, the last option overwrites the others even with no default.
        stated = [value for value in defaults if not text.is_unset(value) and value is not False]
        return (stated or defaults)[-1]

    def _default(self, option: Any) -> object:
        default = option.get_default(self._ctx, call=False)
        if option.is_flag and not option.is_bool_flag and not option.count and isinstance(default, bool):
            return option.flag_value if default else None
        off = option.is_bool_flag and not option.required and not option.multiple
        return False if off and default is not None and text.is_unset(default) else default

    @staticmethod
    def _required(param: Any, default: object) -> bool:
        """A default satisfies `required`."""
        if not param.required or callable(default):
            return False
        return bool(param.value_is_missing(default)) or (default is None and (param.multiple or param.nargs != 1))

    def _place(self, param: Any) -> tuple[str, int] | None:
        built_by_typer = type(param).__module__.startswith("typer")
        return places.of_function(self._command.callback) if built_by_typer else places.of(param)

    def _follow_forwarders(self) -> None:
        """typer cannot share a destination, so there a legacy option hands its value on through `ctx.default_map`."""
        for option, flag in zip(self._options, self.flags):
            if is_forwarder(option):
                target = self._forwards_to(option, flag)
                for other in self.flags:
                    if other is not flag and other["dest"] == target:
                        flag.pop("computed_default", None)
                        shared = ("dest", "default", "computed_default", "env", "validated", "custom_arguments")
                        flag.update((field, other[field]) for field in shared if field in other)

    def _forwards_to(self, option: Any, flag: Json) -> str | None:
        choices = flag["accepts"].get("choices") or [
            {"bool": True, "int": 7, "count": 7, "float": 7.5}.get(flag["type"], "7")
        ]
        value = [choices[0]] if flag["repeat"] == "append" else choices[0]
        trial = type(self._ctx)(self._command)
        try:
            option.callback(trial, option, value)
        except Exception:
            return None
        given = list((trial.default_map or {}).items())
        unchanged = len(given) == 1 and text.as_text(given[0][1], text.plain) == text.as_text(value, text.plain)
        return str(given[0][0]) if unchanged else None


def _off_by_default(flag: Json) -> Json:
    """Versions of click disagree on whether a plain switch that is left out is false or unset."""
    plain_switch = (flag["no_opt"], flag["arity"], flag["repeat"]) == ("true", "0", "last") and not flag["negations"]
    return {**flag, "default": "false"} if plain_switch and flag.get("default") == "" else flag


def is_forwarder(option: Any) -> bool:
    if not (getattr(option, "hidden", False) and option.is_eager and option.callback):
        return False
    code = getattr(inspect.unwrap(option.callback), "__code__", None)
    return code is not None and "default_map" in code.co_names
