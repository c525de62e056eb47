"""Walk an argparse parser and its subparsers."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterator
from typing import Any

from . import places, text
from .argparse_params import describe_flag, describe_positional, is_custom, is_help
from .describing import Description, Json, child_path, one_word, settle, unloadable
from .intercept import Found, NoParser
from .stages import subparsers_of


def describe(found: Found, name: str, description: Description) -> None:
    _walk(found, {"path": name}, [], [], description)


def _walk(found: Found, fields: Json, above: list[tuple[Any, list[Json]]], words: list[str], out: Description) -> None:
    parser, path = found.parser, fields["path"]
    if not out.admits(path, parser, [ancestor for ancestor, _ in above]):
        return
    subparsers, operands = subparsers_of(parser), parser._get_positional_actions()
    followers = _followers(found, words, path, out)
    dispatched = {} if subparsers else followers
    helps = [action for action in parser._actions if is_help(action)]
    own = [a for a in parser._actions if a not in helps and a is not subparsers and a not in operands[: found.rereads]]
    own = [a for a in own if a.option_strings or (a.nargs not in (0, argparse.SUPPRESS) and not dispatched)]
    described = {a: describe_flag(parser, a) if a.option_strings else describe_positional(parser, a) for a in own}
    flags = [described[action] for action in own if action.option_strings]
    positionals = [described[action] for action in own if not action.option_strings]
    settle(flags, positionals)
    overwritten = {a.dest for a in parser._actions if a.default is not argparse.SUPPRESS} | set(parser._defaults)
    unowned = set(parser._defaults) - {action.dest for action in parser._actions}
    inherited = [flag for _, theirs in above for flag in theirs]
    _keep_inherited_defaults([flag for flag in flags if flag["dest"] not in overwritten], inherited)
    reset_values = {
        flag["name"]: text.constant(parser._defaults[flag["dest"]], text.plain)
        for flag in inherited
        if flag["dest"] in unowned
    }
    command = {
        "summary": text.summary(parser.description),
        **fields,
        "runnable": operands[0].nargs == "?" if dispatched else not (subparsers and subparsers.required),
        "settings": _settings(found, helps),
        "groups": sorted(_groups(parser, described), key=lambda group: (group["kind"], group["members"])),
        "resets": sorted({flag["name"] for flag in inherited if flag["dest"] in overwritten}),
        "reset_values": dict(sorted(reset_values.items())) or None,
        "bool_const_params": {k: parser._defaults[k] for k in sorted(unowned) if type(parser._defaults[k]) is bool}
        or None,
    }
    out.note_stages(
        path, (follower.parser for word, follower in followers.items() if _second_pass(follower, word)), inherited=False
    )
    out.add(command, flags, positionals, places.of(parser))
    for child, details in _subcommands(subparsers, path) if subparsers else ():
        word = details["path"].rpartition(" ")[2]
        if word in followers:
            _follow(followers[word], details, [*words, word], out)
        else:
            below = Found("argparse", _filled(subparsers, child, details["path"], out), {}, found.lenient)
            _walk(below, details, [*above, (parser, flags)], words, out)
    for word, follower in dispatched.items():
        _follow(follower, {"path": child_path(path, word)}, [*words, word], out)


def _filled(subparsers: Any, child: Any, path: str, out: Description) -> Any:
    """A subclass may add a subcommand's arguments only when it comes to parse them."""
    is_plain = type(child).parse_known_args.__module__ == "argparse" and not is_custom(subparsers)
    if is_plain or out.excludes(path):
        return child
    name = next(name for name, parser in subparsers.choices.items() if parser is child)
    try:
        return out.finder.reach(lambda: subparsers(argparse.ArgumentParser(), argparse.Namespace(), [name])) or child
    except Exception as error:
        raise unloadable(path, f"{type(error).__name__}: {error}") from error


def _second_pass(follower: Found, word: str) -> Any:
    """The command's subparser, where a later parser reads the whole line again."""
    subparsers = follower.rereads and follower.framework == "argparse" and subparsers_of(follower.parser)
    return subparsers.choices.get(word) if subparsers else None


def _follow(follower: Found, fields: Json, words: list[str], out: Description) -> None:
    if follower.framework != "argparse":
        out.describe(follower, fields["path"])
        return
    if child := _second_pass(follower, words[-1]):
        follower = Found("argparse", child, {}, follower.lenient)
    out.note_stages(fields["path"], follower.earlier)
    _walk(follower, fields, [(None, [])] * len(words), words, out)


def _keep_inherited_defaults(flags: list[Json], inherited: list[Json]) -> None:
    """A subcommand's flag that suppresses its default leaves that of an ancestor in place."""
    by_dest = {flag["dest"]: flag for flag in inherited if flag["dest"]}
    for flag in flags:
        theirs = by_dest.get(flag["dest"], {})
        flag.update((field, theirs[field]) for field in ("default", "computed_default") if field in theirs)


def _followers(found: Found, words: list[str], path: str, description: Description) -> dict[str, Found]:
    """Where a word picks a command that builds its own parser, the program is run once for each word."""
    choices = sorted(set(found.commands)) if len(words) == path.count(" ") else []
    followers, failures = {}, []
    for word in (word for word in choices if not description.excludes(child_path(path, word))):
        try:
            followers[word] = description.finder.find([*words, word])
        except NoParser:
            continue
        except Exception as error:
            failures.append(unloadable(child_path(path, word), error))
    if followers and failures:
        raise failures[0]
    for word in choices if followers else ():
        if word not in followers:
            anything = argparse.ArgumentParser(add_help=False)
            anything.add_argument("arguments", nargs=argparse.REMAINDER)
            followers[word] = Found("argparse", anything, {}, lenient=True)
        description.dispatched[id(found.parser), word] = followers[word]
    return followers


def _subcommands(subparsers: Any, path: str) -> Iterator[tuple[Any, Json]]:
    names: dict[int, list[str]] = {}
    for name, parser in subparsers.choices.items():
        names.setdefault(id(parser), []).append(name)
    helps = {entry.dest: entry.help for entry in subparsers._choices_actions}
    for name, *aliases in names.values():
        # With no metavar, the usage line lists every name, whether or not it has a help entry.
        in_usage = subparsers.metavar is None or name in re.split(r"[\s{},|]+", str(subparsers.metavar))
        hidden = helps.get(name) is argparse.SUPPRESS or (bool(helps) and name not in helps and not in_usage)
        fields = {"path": child_path(path, name), "aliases": sorted(map(one_word, aliases)), "hidden": hidden}
        if helps.get(name) and not hidden:
            fields["summary"] = text.summary(helps[name])
        if name in getattr(subparsers, "_deprecated", ()):
            fields["deprecated"] = "deprecated"
        yield subparsers.choices[name], fields


def _settings(found: Found, helps: list[argparse.Action]) -> Json:
    parser = found.parser
    return {
        "parser": "argparse",
        "abbreviations": bool(parser.allow_abbrev),
        "unknown_options": found.lenient,
        "extra_args": found.lenient,
        "intermixed": found.intermixed,
        "prefix_chars": "".join(sorted(parser.prefix_chars)),
        "fromfile_chars": "".join(sorted(parser.fromfile_prefix_chars or "")),
        "help": sorted(word for action in helps for word in action.option_strings),
    }


def _groups(parser: Any, described: dict[Any, Json]) -> Iterator[Json]:
    for group in parser._mutually_exclusive_groups:
        members = {
            described[a]["name"] if a.option_strings else f"<{described[a]['name']}>": described[a]
            for a in group._group_actions
            if a in described
        }
        plain = [member for member in members.values() if member.get("alias_of") not in members]
        if len(plain) == 1 and "spellings" in plain[0]:
            # A flag with its legacy spellings: the only way that argparse can require one of them.
            plain[0]["required"] = bool(group.required or plain[0]["required"])
            continue
        if len(members) > 1:
            yield {"kind": "exclusive", "members": sorted(members)}
        if members and group.required:
            yield {"kind": "one_of", "members": sorted(members)}
