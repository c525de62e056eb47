"""Rules for the environment variables that a flag or positional reads."""

from collections.abc import Collection, Iterator

from interface_snapshot.compare.declaration import Draft, Family, Hit
from interface_snapshot.compare.findings import Effect
from interface_snapshot.compare.rules.value_rules import Pair, reads_words_differently, values_differ
from interface_snapshot.compare.witness.lines import example_values
from interface_snapshot.surface.bound_values import REFUSED, Value, identical, show

VARIABLE_RULES: Family[Pair] = Family()

# What every shell or login sets, each with the token that stands for its value in a snapshot, if one does.
_SHELL_VARIABLES = {
    **dict.fromkeys(("USER", "LOGNAME", "USERNAME"), "<user>"),
    **dict.fromkeys(("HOME", "USERPROFILE"), "~"),
    **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), "<tmp>"),
    "PATH": "<path>",
    "PWD": "<cwd>",
    **dict.fromkeys(("OLDPWD", "SHELL", "SHLVL", "TERM", "LANG", "HOSTNAME", "MAIL", "OS", "COMSPEC", "_"), ""),
}


def added_shell_variables(pair: Pair) -> list[str]:
    """The variables that every shell sets, and that now override what a line without the parameter got."""
    old = pair.old
    # Format 1 missed the variables behind such defaults, so it cannot say that one is new.
    may_have_been_missed = old.binds is None and (old.computed_default or old.type == "bool")
    if old.required or may_have_been_missed:
        return []
    was = old.binds.omitted if old.binds else old.default
    added = [name for name in pair.new.env if name in _SHELL_VARIABLES and name not in old.env]
    if pair.new.binds:  # Earlier releases did not look for these two behind a default.
        added = [name for name in added if name not in ("TERM", "_") or name not in pair.new.binds.variables]
    return [name for name in added if not _SHELL_VARIABLES[name] or was != _SHELL_VARIABLES[name]]


def lines_with_variable(pair: Pair, name: str, text: str) -> Iterator[Draft]:
    """Lines that leave the parameter out, with the variable set to this text."""
    return (line._replace(env=((name, text),)) for line in pair.omitted())


def _telling_texts(pair: Pair, name: str) -> list[str]:
    """Texts to set a variable to, starting with those that were seen to change the value."""
    binds = pair.old.binds
    readings = binds.variables.get(name, {}) if binds else {}
    seen = [text for text, value in readings.items() if binds and value != REFUSED and value != binds.omitted]
    switch = ["true", "false"] if pair.old.type == "bool" else ["1", "2"]
    examples = [" ".join(example_values(pair.old, nth)) or switch[nth % 2] for nth in range(3)]
    return list(dict.fromkeys(examples + seen if pair.old.arity != "0" else seen + examples))


@VARIABLE_RULES.rule(
    "env_var_removed",
    "block",
    headline="{subject} no longer reads {before}",
    why="Deployments that set the variable silently get the default, or fail if the value is required.",
    example="`envvar` is dropped, or an internal rename changes the name that `auto_envvar_prefix` derives.",
    remedy="Keep reading the old variable too: `envvar` takes a list.",
)
def _removed(pair: Pair) -> Iterator[Hit]:
    for name in pair.old.env:
        if name in pair.new.env or any(name in flag.env for flag in pair.at.new.flags if flag.slot == pair.new.slot):
            continue
        lines = [line for text in _telling_texts(pair, name) for line in lines_with_variable(pair, name, text)]
        yield Hit(name, lines=lines, shows="values")


@VARIABLE_RULES.rule(
    "env_var_order_changed",
    "block",
    headline="{subject} read {before} in that order, and now {after}",
    why="Where both variables are set, the other one wins.",
    example='`envvar=["ACME_REGION", "REGION"]` is reversed.',
    remedy="Keep the old order, and add new variables at the end.",
)
def _reordered(pair: Pair) -> Iterator[Hit]:
    was = [name for name in dict.fromkeys(pair.old.env) if name in pair.new.env]
    now = [name for name in dict.fromkeys(pair.new.env) if name in pair.old.env]
    if was != now:
        first, second = next(names for names in zip(was, now, strict=True) if names[0] != names[1])
        yield Hit(", ".join(was), ", ".join(now), _lines_with_both(pair, first, second), "values")


def _lines_with_both(pair: Pair, first: str, second: str) -> Iterator[Draft]:
    texts = _telling_texts(pair, first)
    for one, other in zip(texts, texts[1:] + texts[:1], strict=True):
        for line in pair.omitted():
            yield line._replace(env=((first, one), (second, other)))


REINTERPRETED = "env_var_reinterpreted"


@VARIABLE_RULES.rule(
    REINTERPRETED,
    "block",
    headline="with {before}, {subject} now gets {after}",
    why="A deployment that sets the variable gets another value, or is refused.",
    example="A repeatable option becomes a `click.Path`, so its variable is split at colons and not at spaces.",
    remedy="Keep reading the variable as before, or give the new reading a new variable.",
)
def _reinterpreted(pair: Pair) -> Iterator[Hit]:
    old, new = pair.old.binds, pair.new.binds
    if not (old and new and old.variables) or reads_words_differently(pair):
        return
    for name, readings in old.variables.items():
        for text in _most_telling_first(readings):
            if text not in new.variables.get(name, {}):
                continue
            if hit := reinterpretation(pair, name, text, readings[text], new.variables[name][text]):
                yield hit
                break


def _most_telling_first(texts: Collection[str]) -> list[str]:
    """Every variable is tried with 1, 0 and nothing. Unless it is read as a truth value, those say least of it.

    The first text that differs is part of the finding's identity, which ledgers store.
    """
    last = [""] if "true" in texts else ["1", "0", ""]
    return [text for text in texts if text not in last] + [text for text in last if text in texts]


def reinterpretation(pair: Pair, name: str, text: str, was: Value, now: Value) -> Hit | None:
    """The hit for a variable whose text gave one value and now gives the other, if they differ."""
    if was == REFUSED or not (now == REFUSED or values_differ(pair, was, now)):
        return None
    old, new = pair.old.binds, pair.new.binds
    if old and new and identical(was, old.omitted) and identical(now, new.omitted):
        return None  # It is the default that changed.
    effect: Effect = "rejected" if now == REFUSED else "reparsed"
    return Hit(f"{name}={text}", show(now), lines_with_variable(pair, name, text), effect)


@VARIABLE_RULES.rule(
    "shell_variable_added",
    "block",
    headline="{subject} now reads {after}, which every shell sets",
    why="The variable is set for every caller, so the old default no longer applies to anybody.",
    example='`@click.option("--owner", default="nobody")` gains `envvar="USER"`.',
    remedy="Read a variable with the program's own prefix.",
)
def _shell_variable_added(pair: Pair) -> Iterator[Hit]:
    for name in added_shell_variables(pair):
        lines = [line for text in _telling_texts(pair, name) for line in lines_with_variable(pair, name, text)]
        yield Hit(after=name, lines=lines, shows="values")


@VARIABLE_RULES.rule(
    "env_var_added",
    "addition",
    headline="{subject} now reads {after}",
    why="A value on the command line still wins.",
    example='`@click.option("--port", envvar="PORT")`.',
    remedy="Nothing to do.",
)
def _added(pair: Pair) -> Iterator[Hit]:
    for name in pair.new.env:
        if name not in pair.old.env and name not in added_shell_variables(pair):
            yield Hit(after=name)
