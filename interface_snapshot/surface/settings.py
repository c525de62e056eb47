"""How a parser reads words, apart from the flags that it declares.

The binder and the rules know a parser by these traits alone. The defaults describe GNU getopt without abbreviations:
flags and positionals in any order, `-abc` for three switches, `-n5`, `--name=value`, and `--` to end the flags.
An adapter states only what differs.
"""

from typing import Literal

from msgspec.structs import replace

from interface_snapshot.surface.part import Part

# What may vary in a subcommand's name. "topics", on the root: `org list` names the command `org:list`.
Matching = Literal["case", "prefix", "underscore", "topics"]
# Where a two-pass parser departs from the original, which is the argparse of Python 3.11.7.
Refinement = Literal[
    "optional-positionals-wait",  # `a --flag b` fills an optional second positional.
    "empty-list-unchecked",  # A variadic positional with choices and no default may be left out.
    "defaults-unchecked",  # A positional's default need not be one of its choices.
    "ambiguity-when-read",  # An ambiguous abbreviation is refused only by the command that reads it.
    "dashes-before-subcommand",  # `--` may stand before a subcommand's name.
    "later-dashes-kept",  # Only the first `--` is dropped from the positionals.
    "clusters-split",  # `-vz` is `-v` and an unknown `-z`; `-vo=x` gives `x`; `-v=f` is refused.
    "single-dash-exact",  # Without `abbreviations`, `-nam` does not mean `-name`.
    "single-dash-equals",  # `-nam=x` means `-name=x`.
    "counted-values-take-flags",  # A flag of two or more values takes words that look like flags.
    "intermixed-in-one-pass",  # With `intermixed`, unknown flags do not part the positionals.
    "groups-count-defaults",  # A flag that is given its default value still counts for its group.
]


class Settings(Part, frozen=True):
    framework: str = ""  # Names the parser in a finding about a port. No behaviour depends on it.

    # What a program usually chooses.
    interspersed: bool = True  # Flags may follow positionals. False for a group whose flags end at its subcommand.
    intermixed: bool = False  # With `two_pass`: all flags are taken out before any positional is filled.
    abbreviations: bool = False  # `--verb` means `--verbose`, if it begins no other flag.
    unknown_options: bool = False  # An unknown flag is kept as data.
    extra_args: bool = False  # Words that no positional takes are accepted.
    needs_args: bool = False  # A line with no word after the command is refused.
    chain: bool = False  # Several of this group's subcommands may follow each other.
    default_command: str = ""  # The subcommand that gets the words when none is named.
    command_matching: tuple[Matching, ...] = ()
    normalizes: tuple[Literal["case", "underscore"], ...] = ()  # What may vary in flags and subcommands alike.
    prefix_chars: str = "-"  # The characters that start a flag.
    fromfile_chars: str = ""  # With `two_pass`: `@file` stands for the words in that file.
    help: tuple[str, ...] = ()  # The spellings that print the help. They are not listed among the flags.

    # How the framework splits a line.
    two_pass: bool = False  # Words are sorted into flags and values first; positionals then match run by run.
    finds_command_first: bool = False  # The last command reads every flag, also those before its own name.
    sees_flags_below: bool = False  # With that: it knows which of the subcommands' flags take a value.
    named_positionals: bool = False  # A positional that the flag with its `dest` has filled takes no word.
    clusters: bool = True  # `-abc` is `-a -b -c`, and `-n5` is `-n 5`.
    any_dashes: bool = False  # `-name` and `--name` are the same flag.
    short_equals: bool = False  # `-n=5` gives `5`, and not `=5`.
    switch_values: bool = False  # A flag of arity "0" takes an attached value of its type: `--color=false`.
    optional_values_attached: bool = False  # A flag of arity "?" takes `--color=never`, but never the next word.
    dash_values: bool = True  # `--name -x` gives the value `-x`. Never so with `two_pass`.
    # Which words with a dash are numbers and not flags: none, `-5` and `-.5`, or all that begin so (`-1e3`, `-5x`).
    negative_numbers: Literal["", "plain", "prefix"] = ""
    refinements: tuple[Refinement, ...] = ()  # With `two_pass`.

    # How the framework treats values.
    adds_to_default: bool = False  # A repeatable flag adds to its default. Otherwise its first use replaces it.
    checks_last_value_only: bool = False  # Of a flag that is given twice, only the value that wins is converted.
    # Only a required flag itself will do. Otherwise any flag or positional with the same `dest` does.
    requires_exact_flag: bool = False


# The fields that come with a framework, as against those that a program chooses.
TRAITS = Settings.__struct_fields__[Settings.__struct_fields__.index("two_pass") :]


def with_traits_of(settings: Settings, other: Settings) -> Settings:
    """The same program's choices, on the other's framework."""
    traits = {trait: getattr(other, trait) for trait in TRAITS}
    return replace(settings, framework=other.framework, **traits)


def reads_dashes_alike(one: Settings, other: Settings) -> bool:
    """Whether two parsers agree on what `--` does, and on when `-x` and `-5` are values."""
    return (
        one.two_pass == other.two_pass
        and one.finds_command_first == other.finds_command_first
        and one.dash_values == other.dash_values
        and bool(one.negative_numbers) == bool(other.negative_numbers)
    )


# Also assumed of a command whose source says nothing of its parser.
COBRA_SETTINGS = Settings(
    framework="cobra",
    extra_args=True,
    help=("--help", "-h"),
    finds_command_first=True,
    short_equals=True,
    switch_values=True,
)
