"""The protocol between the probe and a framework. docs/adapters.md shows a whole adapter.

An adapter answers three questions: where does parsing start (`install`), what does this parser accept (`describe`),
and what does it bind for this line (`replay`)? It hands over plain Python values, and the probe encodes them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, Protocol, Union

from .values.domains import Domain

__all__ = [
    "Adapter",
    "Binding",
    "Command",
    "Domain",
    "Flag",
    "Group",
    "Hooks",
    "Parameter",
    "Parser",
    "Positional",
    "Rejected",
]


class Adapter:
    """Teaches the probe one framework. It never imports that framework before the program has."""

    # `install` gets each of these as soon as it is imported. "toy.core" also means "app._vendor.toy.core".
    modules: tuple[str, ...] = ()
    # The packages whose code is the framework's and not the program's. By default, those of `modules`.
    packages: tuple[str, ...] = ()

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        """Wrap the functions at which parsing starts, so that they report their parser to `hooks`."""
        raise NotImplementedError

    def describe(self, parser: Parser) -> Command:
        """What the parser accepts. No command's action may run."""
        raise NotImplementedError

    def replay(self, parser: Parser, words: list[str]) -> Binding | None:
        """What the real parser binds for these words, or None if that cannot be told. No command's action may run.

        A refused line raises `Rejected` or `SystemExit`, and one that ends the run as `--version` does raises
        `SystemExit(0)`. Converters and callbacks may run. Each line has a process of its own, so the parser may be
        changed freely.
        """
        return None

    def start(self, target: object) -> None:
        """Start to parse if `target` is one of this framework's parsers. The entry point was or returned it."""

    def owns(self, target: object) -> bool:
        """Whether this parser is this framework's, although it is built on another's. No other adapter then gets it."""
        return False


class Hooks(Protocol):
    """How an adapter tells the probe where parsing starts."""

    def wrap(self, owner: object, name: str, handler: Callable[..., Any]) -> None:
        """Replace a class's method or a module's function by `handler(original, *arguments, **keywords)`.

        The handler is only in the way while the probe looks for the parser, never during `describe` or `replay`.
        """

    def track(self, owner: object, name: str, argument: int = 0) -> None:
        """Note the line that calls this method as the place where its given argument is declared."""

    def stop(self, parser: Parser) -> None:
        """This is the program's parser. If the call returns, the handler goes on with the original."""

    def meet(self, parser: Parser) -> bool:
        """As `stop`, unless the parser is only a helper, an early stage, or the way to a command's own parser.

        A helper is one whose words lack `--help`. True means that the search goes on, and False that it is over.
        Either way the handler goes on with the original.
        """

    def show_help(self, parser: Parser) -> None:
        """The program formats this parser's help, perhaps without having parsed anything."""

    def refuse_rest(self, target: object) -> None:
        """The program reports, through this lenient parser, that it does not accept the words that were left over."""


@dataclass(eq=False)
class Parser:
    """A parser, at the moment when the program hands it a command line."""

    target: Any  # The framework's own object.
    words: Sequence[str] = ()  # The line as the parser gets it, without the program's name.
    context: Any = None  # Whatever else `describe` and `replay` need, such as the keywords of the call.

    # Only for a parser that may share the line with others.
    lenient: bool = False  # It returns the words that it does not know.
    answers_help: bool = True  # Given these words, it would print its help and exit.
    dispatches: bool = False  # Its first positional may name a command, for which it leaves the rest of the line.
    commands: Sequence[str] = ()  # Those names, as far as it knows them.
    has_subcommands: bool = False

    # Set by the probe. `wants(["remote", "add"])` is false for a command that must not even be loaded.
    wants: Callable[[Sequence[str]], bool] = lambda words: True
    # Set for a replay. An adapter that can do so skips the converters and callbacks of each other destination.
    armed: Callable[[str], bool] = lambda dest: True


@dataclass(eq=False)
class Parameter:
    """What flags and positionals share."""

    type: Any = None  # A `Domain`, or what converts a word: `int`, an enum, any function. None is text.
    choices: Iterable[object] | None = None
    default: object = None  # A callable is a computed default. Give None for the framework's own "unset".
    required: bool = False
    # How many words it takes: a count, "?" (at most one), "*" (any), "+" (at least one) or "..." (all that are left).
    arity: int | str = 1
    env: Sequence[str] = ()  # The variables that it is read from, in order.
    dest: str = ""  # Its key in a `Binding`. Parameters that share one feed the same value.
    help: str | None = None
    shown_default: str = ""  # What the help page gives as the default, apart from `help`.
    validated: bool = False  # Code of the program's own checks or stores it.
    custom: Sequence[object] = ()  # That code: converters, callbacks, instances of the program's own classes.
    source: object = None  # A function, or an object that `Hooks.track` saw. Reports point at its declaration.
    unknown: Sequence[str] = ()  # The facets that the framework cannot tell, such as "types" or "defaults".


@dataclass(eq=False)
class Flag(Parameter):
    """An option. One with `arity=0` is a switch, whose type is that of its `const`."""

    spellings: Sequence[str] = ()  # With their dashes: ["-o", "--output"].
    negations: Sequence[str] = ()  # Those that turn a switch off: ["--no-color"].
    const: object = True  # What it binds when it is given bare, with an arity of 0 or "?".
    repeat: str = "last"  # What a second use does: "last" (wins), "append" or "count".
    flattens: bool = False  # With "append": the values of all uses are joined in one list.
    prompts: bool = False
    exits: bool = False  # It ends the run at once and with success, as `--version` does.
    confirms: bool = False  # Its prompt asks for the value twice.
    hidden: bool = False
    deprecated: str | bool = False  # A message, or just True.
    experimental: bool = False


@dataclass(eq=False)
class Positional(Parameter):
    name: str = ""


@dataclass
class Group:
    """A constraint between the parameters of one command."""

    kind: str  # "exclusive", "one_of", "together", or "requires": the first member needs the others.
    members: Sequence[Parameter]


@dataclass(eq=False)
class Command:
    """One command. Its name is its key among its parent's `subcommands`."""

    flags: list[Flag] = field(default_factory=list)  # Without the help flag, which `settings["help"]` names.
    positionals: list[Positional] = field(default_factory=list)
    # A function is only called if its command is wanted. A tuple is a name of several words: ("volume", "create").
    subcommands: dict[Any, Subcommand] = field(default_factory=dict)
    inherited_flags: list[Flag] = field(default_factory=list)  # An ancestor's that are accepted after this command.
    groups: list[Group] = field(default_factory=list)
    settings: Mapping[str, object] = field(default_factory=dict)  # How it reads words; see surface/settings.py.
    runnable: bool | None = None  # Whether a line may end here. By default, only if it has no subcommands.
    aliases: Sequence[str] = ()
    help: str | None = None
    render_help: Callable[[], object] | None = None  # Returns or prints its help page, as `--help` would.
    hidden: bool = False
    deprecated: str | bool = False
    experimental: bool = False
    name: str = ""  # Only read of the root: what the program calls itself.
    source: object = None
    unknown: Sequence[str] = ()  # The facets that the framework cannot tell. With "flags", only its path is known.
    constants: Mapping[str, bool] = field(default_factory=dict)  # Booleans that it passes on, and no flag owns.
    injected: Mapping[str, object] = field(default_factory=dict)  # Any other such values.
    keeps_name: bool | None = None  # Whether it leaves its name where its parent stores that for the program.
    # `ask(words, dest)` gives the values, by destination, that this command's parser alone binds. Nothing is required
    # of the words. If `dest` is not "", only its value matters. It raises as `Adapter.replay` does. Without `ask`,
    # each `default` is taken as declared, and called if it is callable.
    ask: Callable[[list[str], str], Mapping[str, object]] | None = None
    resets: Sequence[Flag] = ()  # Ancestors' flags whose value it overwrites with its own default.
    reset_values: Mapping[Flag, object] = field(default_factory=dict)  # What it gives those that it has no flag for.


Subcommand = Union[Command, Callable[[], Command]]


@dataclass
class Binding:
    """What a parser made of one line."""

    values: list[Mapping[str, object]] = field(default_factory=list)  # By destination, for each command on the way.
    commands: list[str] = field(default_factory=list)  # The subcommands that the line named.
    extras: list[str] = field(default_factory=list)  # The words that no parameter took.


class Rejected(BaseException):
    """The parser refuses the line. It is no `Exception`, so that the program's own handlers let it pass."""
