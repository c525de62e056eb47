"""Write a sketch as a program of one framework. What the framework lacks is left out, or becomes its nearest kin."""

from tests.compare.programs import Program
from tests.compare.sketches import TYPES

_CHOICES = {"format": ["json", "xml", "csv"], "json-xml": ["json", "xml"], "any-case": ["json", "xml"]}
_CLICK_TYPES = {"text": "str", "int": "int", "float": "float", "digit": "click.IntRange(0, 9)"}
_CLICK_TYPES |= {"small": "click.IntRange(1, 3)"}
_CLICK_TYPES |= {name: f"click.Choice({words}, {name != 'any-case'})" for name, words in _CHOICES.items()}
_ARGPARSE_TYPES = {"text": "type=str", "int": "type=int", "float": "type=float"}
_ARGPARSE_TYPES |= {"digit": "type=int, choices=range(10)", "small": "type=int, choices=[1, 2, 3]"}
_ARGPARSE_TYPES |= {name: f"choices={words}" for name, words in _CHOICES.items()}
_ARGPARSE_TYPES["any-case"] += ", type=str.lower"
_TYPER_TYPES = {"text": ("str", ""), "int": ("int", ""), "float": ("float", "")}
_TYPER_TYPES |= {"digit": ("int", "min=0, max=9"), "small": ("int", "min=1, max=3")}
_TYPER_TYPES |= {n: (f"typing.Literal{words}", f"case_sensitive={n != 'any-case'}") for n, words in _CHOICES.items()}
_SWITCHES = ("switch", "negatable", "off", "const", "count")


def program(framework, sketch):
    writers = {"click": _click, "argparse": _argparse, "optparse": _optparse, "typer": _typer}
    return Program("\n".join(writers[framework](sketch)))


def _call(function, *arguments):
    return f"{function}({', '.join(filter(None, arguments))})"


def _value(type_name, index):
    word = TYPES[type_name][index]
    return word.lower() if type_name == "text" or type_name in _CHOICES else float(word) if "." in word else int(word)


def _default(option, kind):
    if option.default is None or option.required or kind in _SWITCHES:
        return None
    value = _value(option.type, option.default)
    return {"append": [value], "+": [value], "*": [value], "pair": [value, value]}.get(kind, value)


def _stated(default):
    return "" if default is None else f"default={default!r}"


def _spellings(option, *, paired):
    paired = paired and option.kind == "negatable"
    return [repr(f"{word}/--no-{word[2:]}" if paired and word[:2] == "--" else word) for word in option.spellings]


def _context(command):
    settings = {
        "unknown": "ignore_unknown_options=True",
        "extra": "allow_extra_args=True",
        "ordered": "allow_interspersed_args=False",
        "fold": "token_normalize_func=str.lower",
    }
    chosen = [text for name, text in settings.items() if name in command.settings]
    return "context_settings=" + _call("dict", "help_option_names=['-h', '--help']", *chosen)


def _click_arguments(command):
    """click takes one variadic argument, and none that is optional on a chain."""
    variadic = False
    for argument in command.arguments:
        shape = "*" if argument.shape == "..." else argument.shape
        if (shape in "*+" and variadic) or (command.children and "chain" in command.settings and shape in "?*"):
            shape = "1"
        variadic |= shape in "*+"
        yield argument, shape, _value(argument.type, 0) if shape == "?" and argument.default else None


def _click(command):
    params = []
    for option in command.options:
        kind = {"+": "append", "*": "append"}.get(option.kind, option.kind)
        typed = f"type={_CLICK_TYPES[option.type]}"
        keywords = {
            "switch": "is_flag=True",
            "negatable": f"is_flag=True, default={bool(option.default)}",
            "off": "flag_value=False, default=True",
            "const": "flag_value='on'",
            "count": "count=True",
            "append": f"{typed}, multiple=True",
            "pair": f"{typed}, nargs=2",
            "maybe": f"{typed}, is_flag=False, flag_value={_value(option.type, 1)!r}",
        }.get(kind, typed)
        names = f"[{', '.join(_spellings(option, paired=True))}, {option.dest!r}]"
        required = "required=True" * (option.required and kind not in _SWITCHES)
        env = f"envvar={option.dest.upper()!r}" * (option.env and kind != "const")
        params.append(_call("click.Option", names, keywords, _stated(_default(option, kind)), required, env))
    for argument, shape, default in _click_arguments(command):
        nargs = f"nargs={-1 if shape in '*+' else 2 if shape == '2' else 1}, required={shape not in '?*'}"
        typed = f"type={_CLICK_TYPES[argument.type]}"
        params.append(_call("click.Argument", f"[{argument.dest!r}]", typed, nargs, _stated(default)))
    keywords = [f"params=[{', '.join(params)}]", "callback=show", _context(command)]
    keywords.append("no_args_is_help=True" * ("needs_args" in command.settings))
    if command.children:
        keywords += [f"chain={'chain' in command.settings}", f"invoke_without_command={'bare' in command.settings}"]
    made = _call("click.Group" if command.children else "click.Command", repr(command.name or "shop"), *keywords)
    yield f"main.add_command({made})" if command.name else f"main = {made}"
    for child in command.children:
        yield from _click(child)


def _typer(command):
    params = ["ctx: typer.Context"]
    for argument, shape, default in _click_arguments(command):
        kind, limits = _TYPER_TYPES[argument.type]
        annotation = f"list[{kind}]" if shape in "*+" else f"tuple[{kind}, {kind}]" if shape == "2" else kind
        made = _call("typer.Argument", repr(default) if shape in "?*" else "...", limits)
        params.append(f"{argument.dest}: {annotation} = {made}")
    for option in command.options:
        kind = {"+": "append", "*": "append", "maybe": "value"}.get(option.kind, option.kind)
        item, limits = _TYPER_TYPES[option.type]
        annotation = {"append": f"list[{item}]", "pair": f"tuple[{item}, {item}]"}.get(kind, item)
        default = "..." if option.required else repr(_default(option, kind))
        if kind in _SWITCHES:
            annotation, limits, default = ("int", "count=True", "0") if kind == "count" else ("bool", "", "False")
        env = f"envvar={option.dest.upper()!r}" * option.env
        made = _call("typer.Option", default, *_spellings(option, paired=True), limits, env)
        params.append(f"{option.dest}: {annotation} = {made}")
    keywords = [_context(command), "no_args_is_help=True" * ("needs_args" in command.settings)]
    if not command.name:
        yield "main = typer.Typer(add_completion=False, rich_markup_mode=None)"
    if command.children:
        yield _call("@main.callback", *keywords, f"invoke_without_command={'bare' in command.settings}")
    else:
        yield _call("@main.command", repr(command.name or "shop"), *keywords)
    yield f"def run({', '.join(params)}): note(ctx)"
    for child in command.children:
        yield from _typer(child)


def _standard_keywords(option, kind, typed):
    default = _default(option, kind)
    return {
        "switch": "action='store_true'",
        "negatable": f"action=argparse.BooleanOptionalAction, default={bool(option.default)}",
        "off": "action='store_false', default=True",
        "const": "action='store_const', const='on'",
        "count": "action='count', default=0",
        "append": f"{typed}, action='append'",
        "pair": f"{typed}, nargs=2",
        "maybe": f"{typed}, nargs='?', const={_value(option.type, 1)!r}",
        "+": f"{typed}, nargs='+'",
        "*": f"{typed}, nargs='*'",
    }.get(kind, typed) + ("" if default is None else f", {_stated(default)}")


def _argparse(command):
    parser, exact = "child" if command.name else "main", f"allow_abbrev={'exact' not in command.settings}"
    if command.name:
        yield f"child = commands.add_parser({command.name!r}, usage='shop', {exact})"
        yield f"child.set_defaults(ran={command.name!r})"
    else:
        remainder = any(argument.shape == "..." for argument in command.arguments)
        intermixed = "intermixed" in command.settings and not command.children and not remainder
        yield f"METHOD = 'parse_{'known_' * ('unknown' in command.settings)}{'intermixed_' * intermixed}args'"
        yield f"main = argparse.ArgumentParser(usage='shop', {exact})"
    # argparse overlooks a member of a group whose value is the very object that is its default.
    grouped = [o for o in command.options if o.group and not o.required and _default(o, o.kind) is None]
    for group in sorted({option.group for option in grouped}):
        yield f"group{group} = {parser}.add_mutually_exclusive_group(required={group in command.required_groups})"
    for option in command.options:
        owner = f"group{option.group}" if option in grouped else parser
        keywords = _standard_keywords(option, option.kind, _ARGPARSE_TYPES[option.type])
        required = "required=True" * option.required
        yield _call(
            f"{owner}.add_argument", *_spellings(option, paired=False), f"dest={option.dest!r}", keywords, required
        )
    for argument in command.arguments:
        # What follows a REMAINDER gets words only by an accident of backtracking.
        last = argument is command.arguments[-1] and not command.children
        shape = "*" if argument.shape == "..." and not last else argument.shape
        nargs = {"1": "", "2": "nargs=2"}.get(shape, f"nargs={shape!r}")
        default = _stated(_value(argument.type, 0) if shape == "?" and argument.default else None)
        typed = _ARGPARSE_TYPES["text" if shape == "..." else argument.type]
        yield _call(f"{parser}.add_argument", repr(argument.dest), typed, nargs, default)
    if command.children:
        yield f"commands = main.add_subparsers(metavar='COMMAND', required={'bare' not in command.settings})"
    for child in command.children:
        yield from _argparse(child)


def _optparse(command):
    yield "main = optparse.OptionParser()"
    yield "main.disable_interspersed_args()" * ("ordered" in command.settings)
    for option in command.options:
        kind = {"+": "append", "*": "append", "maybe": "value", "negatable": "switch"}.get(option.kind, option.kind)
        number = {"text": "string", "float": "float"}.get(option.type, "int")
        typed = f"choices={_CHOICES[option.type]}" if option.type in _CHOICES else f"type={number!r}"
        spellings = [repr(word if len(word) == 2 or word[1] == "-" else f"-{word}") for word in option.spellings]
        yield _call("main.add_option", *spellings, f"dest={option.dest!r}", _standard_keywords(option, kind, typed))
