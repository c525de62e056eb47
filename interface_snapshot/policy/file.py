"""Read the policy file, and refuse one that cannot mean what its author wanted."""

from collections.abc import Iterator
from difflib import get_close_matches

from interface_snapshot import limits
from interface_snapshot.documents import convert, parse_toml
from interface_snapshot.errors import PolicyError
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.policy.model import Policy
from interface_snapshot.policy.places import POLICY, path_in
from interface_snapshot.projects.sources import Cli, Example, SchemaSource
from interface_snapshot.report.rulebook import RULES


def read_policy(tree: CommitTree) -> Policy | None:
    path = path_in(tree, POLICY)
    data = tree.read(path, limits.LEDGER_BYTES)
    return None if data is None else parse_policy(data, f"{path} at {tree.label}")


def checker_of(tree: CommitTree) -> str:
    """The policy's `checker`. It is read by itself, because that checker may know keys that this one does not."""
    path = path_in(tree, POLICY)
    source = f"{path} at {tree.label}"
    document = parse_toml(tree.read(path, limits.LEDGER_BYTES) or b"", source, PolicyError)
    return convert(document.get("checker", ""), str, source, "$.checker", PolicyError)


def parse_policy(data: bytes, source: str) -> Policy:
    policy = convert(parse_toml(data, source, PolicyError), Policy, source, error=PolicyError)
    for problem in _problems(policy):
        raise PolicyError(f"{source}: at {problem}.")
    return policy


def is_pinned(checker: str) -> bool:
    """Whether it names one exact version, or one exact commit of a git repository."""
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        requirement = Requirement(checker)
    except InvalidRequirement:
        return False
    if requirement.url:
        commit = requirement.url.partition("#")[0].rpartition("@")[2]
        return "#sha256=" in requirement.url or (len(commit) in (40, 64) and set(commit) <= set("0123456789abcdef"))
    return any(pin.operator in ("==", "===") and "*" not in pin.version for pin in requirement.specifier)


def _is_inside(path: str) -> bool:
    return not (path.startswith("/") or ".." in path.split("/") or set(path) & set("<>=~!@:\\"))


def _problems(policy: Policy) -> Iterator[str]:
    if not policy.cli:
        yield "$.cli: add a [[cli]] table"
    for index, cli in enumerate(policy.cli):
        if any(other.name == cli.name for other in policy.cli[:index]):
            yield f"$.cli[{index}].name: an earlier [[cli]] has this name; keep one of them"
        for problem in _cli_problems(cli):
            yield f"$.cli[{index}]{problem}"
    for kind in sorted(policy.severity.keys() - RULES.keys()):
        hint = "".join(f"did you mean {close}? " for close in get_close_matches(kind, RULES, n=1))
        yield f"$.severity: there is no rule {kind!r}; {hint}`interface-snapshot explain` lists them"
    if policy.checker and not is_pinned(policy.checker) and not _is_inside(policy.checker):
        yield "$.checker: give a path inside the repository, or a requirement pinned with =="
    if policy.tag_prefix == ():
        yield '$.tag_prefix: name at least one prefix; "" stands for none'
    if "" in policy.evidence.tokens:
        yield "$.evidence.tokens: a token cannot be empty"


def _cli_problems(cli: Cli) -> Iterator[str]:
    if _given(cli.target, cli.command, cli.file, cli.executable) > 1:
        yield ": give only one of target, command, file and executable"
    if not cli.has_command_line and (not cli.schema or cli.schema.derived):
        yield ".script: with no script, give a target; or for a server, a schema with `mcp`, `command` or `file`"
    if cli.build and not (cli.executable or cli.command or (cli.schema and not cli.has_command_line)):
        yield ".build: also give `executable` or `command`, which runs what it builds"
    if cli.adapter and not cli.is_python:
        yield ".adapter: only a Python script or target takes one"
    if cli.example and (cli.command or cli.file or not cli.has_command_line):
        yield ".example: examples need a script, a target or an executable to run"
    for index, example in enumerate(cli.example):
        for problem in _example_problems(example):
            yield f".example[{index}].run: {problem}"
    if not cli.directories:
        yield ".directory: name at least one"
    for path in cli.exclude:
        if not path.startswith(f"{cli.name} ") or "" in path.split(" "):
            yield f".exclude: give each in full, as in '{cli.name} labs', '{cli.name} sync --fast' or '{cli.name} x-*'"
    if cli.schema:
        yield from _schema_problems(cli.schema)


def _example_problems(example: Example) -> Iterator[str]:
    from interface_snapshot.lines.examples import split_line

    lines = (example.run,) if isinstance(example.run, str) else example.run
    if not lines:
        yield "give at least one line"
    for line in lines:
        try:
            split_line(line)
        except ValueError as error:
            yield str(error).rstrip(".")


def _schema_problems(schema: SchemaSource) -> Iterator[str]:
    if schema.url and not schema.mcp:
        yield ".schema.url: also give `mcp`, the command that starts the server"
    if _given(schema.derived, schema.command, schema.file, schema.mcp) != 1:
        yield ".schema: give exactly one of derived, command, file and mcp"
    if schema.overlay and not schema.derived:
        yield ".schema.overlay: only a derived Schema takes one"


def _given(*values: object) -> int:
    return len([value for value in values if value])
