"""The options and arguments of one click or typer command, read from the parser that it builds."""

from __future__ import annotations

import inspect
import re
import sys
from typing import Any

from ...adapter import Domain, Flag, Group, Positional
from ...values import text
from ...values.custom_code import overrides
from ...values.encoding import is_unset
from ..internals import setting
from .groups import groups
from .types import awaited, converters_of, core_module, domain_of, is_usage_error

_CHECKING_METHODS = ("handle_parse_result", "process_value", "type_cast_value")
_ADDED_DEPRECATION = re.compile(r"\s*\(DEPRECATED(: .*)?\)\s*$", re.DOTALL)
_SAMPLES = {"bool": True, "int": 7, "float": 7.5}


class Parameters:
    """One command's flags and positionals, and the spellings of its help."""

    def __init__(self, command: Any, ctx: Any) -> None:
        self._command = command
        self._ctx = ctx
        self.parser = parser = command.make_parser(ctx)
        # A spelling that is declared twice belongs to whichever option the parser kept.
        self._table = {**parser._short_opt, **parser._long_opt}
        self.help: list[str] = []
        self._options: list[Any] = []
        for option in dict.fromkeys(entry.obj for entry in self._table.values()):
            if self._is_help(option):
                self.help += self._words(option.opts, option)
            else:
                self._options.append(option)
        self.help.sort()
        declared = {param: index for index, param in enumerate(command.params)}
        self._options.sort(key=lambda option: declared.get(option, 0))
        self._by_dest: dict[str, list[Any]] = {}
        for option in self._options:
            self._by_dest.setdefault(option.name, []).append(option)
        self.flags = [self._flag(option) for option in self._options]
        self.positionals = [self._positional(argument.obj) for argument in parser._args]
        self._follow_forwarders()

    def groups(self) -> list[Group]:
        return groups(self._command, self._ctx, dict(zip(self._options, self.flags)))

    def _is_help(self, option: Any) -> bool:
        if not option.is_flag or option.expose_value or not option.is_eager:
            return False
        return not {*self._ctx.help_option_names, "--help"}.isdisjoint(option.opts)

    def _words(self, declared: list[str], option: Any) -> list[str]:
        """Those of the declared spellings that reach the option, as the parser has them."""
        normalize = self._ctx.token_normalize_func
        words = []
        for word in declared:
            if normalize:
                dashes = len(word) - len(word.lstrip(word[:1]))
                word = word[:dashes] + normalize(word[dashes:])
            if word in self._table and self._table[word].obj is option:
                words.append(word)
        return words

    def _flag(self, option: Any) -> Flag:
        spellings, negations = self._words(option.opts, option), self._words(option.secondary_opts, option)
        entry = self._table[(spellings or negations)[0]]
        sharing = [other for other in self._by_dest[option.name] if other.expose_value]
        # An option that exposes no value, beside one that does, only lends its spelling.
        owner = option if option.expose_value or len(sharing) != 1 else sharing[0]
        default = self._shared_default(sharing or [option])
        prompts = option.prompt is not None and (option.required or _is_click_7(self._ctx) or option.prompt_required)
        flag = Flag(
            **self._common(owner, default),
            spellings=spellings,
            negations=negations,
            type=self._shared_domain(option, owner),
            arity="+" if entry.nargs < 0 else entry.nargs,
            required=not prompts and self._required(option, default),
            prompts=bool(prompts),
            confirms=option.prompt is not None and bool(option.confirmation_prompt),
            hidden=bool(option.hidden),
            deprecated=setting(option, "deprecated", False),
            help=own_help(option.help),
            source=self._source(option),
        )
        if entry.action == "count":
            flag.repeat = "count"
        elif not entry.takes_value:
            flag.arity = 0
            flag.const = _or_none(entry.const) if spellings else True
        elif self._may_stand_bare(option, (spellings or negations)[0]):
            flag.arity = "?"
            flag.const = "prompt" if option.prompt else _or_none(option.flag_value)
        if entry.action.startswith("append"):
            flag.repeat = "append"
        if flag.default is None and _is_plain_switch(flag):
            flag.default = False  # Versions of click disagree on whether it is false or unset when left out.
        return flag

    def _may_stand_bare(self, option: Any, spelling: str) -> bool:
        """Whether the option's value may be left out. Asking is slow, so click 8 is taken at its word."""
        if hasattr(option, "_flag_needs_value"):
            return bool(option._flag_needs_value)
        arguments, self.parser._args = self.parser._args, []  # They might refuse the line too.
        try:
            awaited(self.parser.parse_args(args=[spelling]))
        except Exception as error:
            if is_usage_error(error):
                return False
            raise
        finally:
            self.parser._args = arguments
        return True

    def _positional(self, argument: Any) -> Positional:
        default = _declared_default(argument, self._ctx)
        return Positional(
            **self._common(argument, default),
            name=argument.name,
            type=domain_of(argument, self._ctx),
            arity="*" if argument.nargs < 0 else argument.nargs,
            required=self._required(argument, default),
            help=own_help(setting(argument, "help", None)),
            source=self._source(argument),
        )

    def _common(self, param: Any, default: object) -> dict[str, Any]:
        env = [param.envvar] if isinstance(param.envvar, str) else list(param.envvar or ())
        prefix = self._ctx.auto_envvar_prefix
        if prefix and setting(param, "allow_from_autoenv", False) and param.name:
            env.append(f"{prefix}_{param.name.upper()}")
        shown = setting(param, "show_default", None)
        return {
            "default": None if isinstance(default, tuple) and not default else _or_none(default),
            "env": list(dict.fromkeys(filter(None, env))) if env else (),
            "dest": param.name or "",
            "shown_default": shown if isinstance(shown, str) else "",
            "validated": param.callback is not None or overrides(param, *_CHECKING_METHODS),
            "custom": (*converters_of(param), param.callback, param),
        }

    def _shared_domain(self, option: Any, owner: Any) -> Domain:
        """Every option of a destination converts its value, whichever spelling gave it."""
        if len(self._by_dest[option.name]) == 1:
            return domain_of(option, self._ctx)
        namesakes = (other for other in self._by_dest[option.name] if not other.is_flag)
        found = [domain_of(each, self._ctx) for each in dict.fromkeys((option, owner, *namesakes))]
        return next((domain for domain in found if domain.type != "string" or any(domain.accepts.values())), found[0])

    def _shared_default(self, options: list[Any]) -> object:
        """The value of a destination when none of its options is given."""
        if len(options) == 1:
            return self._default(options[0])
        defaults = [self._default(option) for option in options]
        if not hasattr(sys.modules[core_module(options[0])], "UNSET") and not any(option.is_flag for option in options):
            return defaults[-1]  # Before click 8.3, the last option overwrites the others even with no default.
        stated = [value for value in defaults if not is_unset(value) and value is not False]
        return (stated or defaults)[-1]

    def _default(self, option: Any) -> object:
        default = _declared_default(option, self._ctx)
        if option.is_flag and not option.is_bool_flag and not option.count and isinstance(default, bool):
            return option.flag_value if default else None
        off = option.is_bool_flag and not option.required and not option.multiple
        return False if off and default is not None and is_unset(default) else default

    @staticmethod
    def _required(param: Any, default: object) -> bool:
        """A default satisfies `required`."""
        if not param.required or callable(default):
            return False
        return bool(param.value_is_missing(default)) or (default is None and (param.multiple or param.nargs != 1))

    def _source(self, param: Any) -> object:
        built_by_typer = type(param).__module__.startswith("typer")
        return self._command.callback if built_by_typer else param

    def _follow_forwarders(self) -> None:
        """typer cannot share a destination, so there a legacy option hands its value on through `ctx.default_map`."""
        for option, flag in zip(self._options, self.flags):
            if not is_forwarder(option):
                continue
            dest = self._forwards_to(option, flag)
            for other in self.flags:
                if other is not flag and other.dest == dest:
                    for field in ("dest", "default", "env", "validated", "custom"):
                        setattr(flag, field, getattr(other, field))

    def _forwards_to(self, option: Any, flag: Flag) -> str | None:
        choices = flag.type.accepts.get("choices") or [_SAMPLES.get(flag.type.type, "7")]
        value = [choices[0]] if flag.repeat == "append" else choices[0]
        fresh = type(self._ctx)(self._command)
        try:
            option.callback(fresh, option, value)
        except Exception:
            return None
        given = list((fresh.default_map or {}).items())
        unchanged = len(given) == 1 and text.as_text(given[0][1], text.plain) == text.as_text(value, text.plain)
        return str(given[0][0]) if unchanged else None


def own_help(help_text: object) -> str | None:
    """The help without the note that click adds for a deprecation."""
    return _ADDED_DEPRECATION.sub("", help_text) if isinstance(help_text, str) else None


def is_forwarder(option: Any) -> bool:
    if not (getattr(option, "hidden", False) and option.is_eager and option.callback):
        return False
    code = getattr(inspect.unwrap(option.callback), "__code__", None)
    return code is not None and "default_map" in code.co_names


def _declared_default(param: Any, ctx: Any) -> object:
    """The default, neither called nor converted. click 7 cannot be asked for that."""
    if _is_click_7(ctx):
        return (ctx.default_map or {}).get(param.name, param.default)
    return param.get_default(ctx, call=False)


def _is_click_7(ctx: Any) -> bool:
    return not hasattr(ctx, "get_parameter_source")


def _or_none(value: object) -> object:
    return None if is_unset(value) else value


def _is_plain_switch(flag: Flag) -> bool:
    return flag.arity == 0 and flag.const is True and flag.repeat == "last" and not flag.negations
