"""The policy file."""

from difflib import get_close_matches
from typing import Literal

from interface_snapshot import limits
from interface_snapshot.capture.sources import Cli, InsidePath, Table, Tree
from interface_snapshot.documents import convert, parse_toml
from interface_snapshot.errors import PolicyError
from interface_snapshot.ledger.lifecycle import Terms
from interface_snapshot.report.rulebook import RULES

POLICY = "policy/interface-snapshot.toml"


class Evidence(Table, frozen=True):
    """For frameworks that report aliases or constants by annotation."""

    bridges: tuple[InsidePath, ...] = ()
    tokens: dict[str, tuple[InsidePath, ...]] = {}  # noqa: RUF012 (msgspec copies it)


class Policy(Table, frozen=True):
    """How a repository's command-line programs are gated. The merge-base's copy judges each change."""

    cli: tuple[Cli, ...]
    checker: str = ""
    approval: Literal["two-step", "same-change"] = "two-step"
    stale_receipts: Literal["reject", "warn"] = "reject"
    require_stable: bool = True
    tag_prefix: str = ""
    severity: dict[str, Literal["block", "warn"]] = {}  # noqa: RUF012 (msgspec copies it)
    evidence: Evidence = Evidence()

    @property
    def terms(self) -> Terms:
        return Terms(same_change=self.approval == "same-change", keep_stale=self.stale_receipts == "warn")

    def entry(self, name: str) -> Cli | None:
        return next((cli for cli in self.cli if cli.name == name), None)


def read_policy(tree: Tree) -> Policy | None:
    data = tree.read(POLICY, limits.LEDGER_BYTES)
    return None if data is None else parse_policy(data, f"{POLICY} at {tree.label}")


def checker_of(tree: Tree) -> str:
    """Read by itself, because that checker may know keys that this one does not."""
    source = f"{POLICY} at {tree.label}"
    document = parse_toml(tree.read(POLICY, limits.LEDGER_BYTES) or b"", source, PolicyError)
    return convert(document.get("checker", ""), str, source, "$.checker", PolicyError)


def parse_policy(data: bytes, source: str) -> Policy:
    policy = convert(parse_toml(data, source, PolicyError), Policy, source, error=PolicyError)
    problems = [] if policy.cli else ["$.cli: add a [[cli]] table"]
    for index, cli in enumerate(policy.cli):
        problems += [f"$.cli[{index}]{problem}" for problem in _cli_problems(cli, policy.cli[:index])]
    for kind in policy.severity.keys() - RULES.keys():
        hint = "".join(f"did you mean {close}? " for close in get_close_matches(kind, RULES, n=1))
        problems.append(f"$.severity: there is no rule {kind!r}; {hint}`interface-snapshot explain` lists them")
    if policy.checker and not is_pinned(policy.checker) and not _is_inside(policy.checker):
        problems.append("$.checker: give a path inside the repository, or a requirement pinned with ==")
    if "" in policy.evidence.tokens:
        problems.append("$.evidence.tokens: a token cannot be empty")
    if problems:
        raise PolicyError(f"{source}: at {problems[0]}.")
    return policy


def is_pinned(checker: str) -> bool:
    """One exact version, or one exact commit of a git repository."""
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


def _cli_problems(cli: Cli, earlier: tuple[Cli, ...]) -> list[str]:
    schema = cli.schema
    sources = [schema.derived, schema.command, schema.file, schema.mcp] if schema else [True]
    checks = {
        ".name: an earlier [[cli]] has this name; keep one of them": any(other.name == cli.name for other in earlier),
        ": give only one of target, command and file": sum(map(bool, (cli.target, cli.command, cli.file))) > 1,
        ".script: with no script, give a target": cli.is_python and not (cli.script or cli.target),
        ".directory: name at least one": not cli.directories,
        f".exclude: write each path in full, as in '{cli.name} labs', with no wildcards": any(
            not path.startswith(f"{cli.name} ") or "*" in path or "" in path.split(" ") for path in cli.exclude
        ),
        ".schema: give exactly one of derived, command, file and mcp": sum(map(bool, sources)) != 1,
        ".schema.overlay: only a derived Schema takes one": bool(schema and schema.overlay and not schema.derived),
    }
    return [problem for problem, found in checks.items() if found]
