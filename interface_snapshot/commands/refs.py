"""Capture git refs that the user names, outside the gate: for `compare`, `changelog` and `schema export`."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from interface_snapshot.capture.sources import Cli, Progress
from interface_snapshot.commands.compare import LedgerPair, compare_views, is_file, read_surfaces
from interface_snapshot.compare.findings import Finding
from interface_snapshot.errors import GitError, InputError, PolicyError
from interface_snapshot.gate.capturing import capturer, in_parallel
from interface_snapshot.gate.case import Case, View
from interface_snapshot.gate.catalogs import PublishedCatalog
from interface_snapshot.gate.receipts import ever_consumed
from interface_snapshot.git.repository import Repository
from interface_snapshot.git.revisions import find_stable
from interface_snapshot.git.trees import CommitTree, WorkingTree
from interface_snapshot.ledger.migrations import Migration, phase
from interface_snapshot.ledger.reading import Ledger
from interface_snapshot.policy.discovery import discover
from interface_snapshot.policy.file import POLICY, Policy, read_policy
from interface_snapshot.report.model import Comparison, Report, Revision, verdict


def policy_for(trees: Sequence[CommitTree]) -> Policy:
    """The first of these revisions' policies, or else their console scripts."""
    return next(filter(None, map(read_policy, trees)), None) or Policy(discover(trees))


def working_tree() -> WorkingTree:
    git = Repository(Path.cwd())
    return WorkingTree(git, git.find("HEAD"))


def choose(policy: Policy, name: str, option: str) -> Cli:
    chosen = [cli for cli in policy.cli if name in ("", cli.name)]
    if len(chosen) != 1:
        raise InputError(f"Choose one of this project's CLIs ({', '.join(cli.name for cli in policy.cli)}) {option}.")
    return chosen[0]


def compare_refs(given: Mapping[str, str], pairs: Sequence[LedgerPair], progress: Progress) -> Report:
    """Each of `given` is a snapshot file, or else a ref."""
    files = read_surfaces({role: Path(name) for role, name in given.items() if is_file(name)})
    trees = {role: _named_tree(name) for role, name in given.items() if role not in files}
    policy = policy_for([trees[role] for role in ("base", "candidate", "stable") if role in trees])
    clis = policy.cli
    if files or any(pair.approved for pair in pairs):
        root = next((surface.root.path for surface in files.values()), "")
        clis = (choose(policy, root, "by comparing snapshots that `generate` wrote"),)
    comparisons: list[Comparison] = []
    with capturer(progress, with_schema=False) as captures:
        for cli in clis:
            views = {role: View(surface) for role, surface in files.items()}
            jobs = {r: partial(captures.reference, t, cli, r) for r, t in trees.items() if r != "candidate"}
            views |= {role: t.view for role, t in zip(jobs, in_parallel(list(jobs.values())), strict=True) if t}
            if "candidate" in trees:
                views["candidate"] = captures.candidate(trees["candidate"], cli, may_be_absent=bool(views)).view
            ordered = {role: views[role] for role in given if role in views}
            comparisons += compare_views(ordered, "interface", pairs, cli.name, policy.severity).comparisons
    revisions = {role: Revision(tree.label, tree.commit) for role, tree in trees.items()}
    return verdict(comparisons, sorted(captures.notes), revisions)


def _named_tree(name: str) -> CommitTree:
    try:
        git = Repository(Path.cwd())
        return CommitTree(git, git.resolve(name), name)
    except GitError as error:
        raise GitError(f"There is no snapshot file {name}, so it was taken for a git ref. {error}") from None


def changes(start: str, end: str, progress: Progress) -> tuple[Report, str]:
    """What changed from one revision to another, with the reasons on record. Also the name of the start."""
    git = Repository(Path.cwd())
    new = CommitTree(git, git.resolve(end), end)
    own = read_policy(new)
    old = CommitTree(git, git.resolve(start), start) if start else find_stable(new, own.tag_prefix if own else "")
    if old is None:
        raise GitError(f"{end} contains no stable release to start from. Name a revision with --from.")
    ledger = ever_consumed(new)
    comparisons = []
    with capturer(progress, with_schema=False) as captures:
        for cli in policy_for([new, old]).cli:
            was = captures.reference(old, cli, "stable")
            now = captures.candidate(new, cli, may_be_absent=bool(was))
            case = Case(cli.name, now.view, {"stable": was.view} if was else {})
            findings = case.findings("interface", ()).get("stable", [Finding("command_added", cli.name)])
            comparisons.append(case.comparison("interface", "stable", list(_with_reasons(findings, ledger, case))))
    return verdict(comparisons, sorted(captures.notes)), old.label


def _with_reasons(findings: Sequence[Finding], ledger: Ledger, case: Case) -> Iterator[Finding]:
    """A migration is told once, at what it retires, and not as each of its effects."""
    ends = (case.surfaces.get("stable"), case.candidate.surface)
    consumed = [each for each in ledger.migrations if [phase(each, end) for end in ends] == ["before", "after"]]
    effects = {excuse: migration for migration in consumed for excuse in migration.excuses()}
    reasons = {change.key: change.reason for change in ledger.reviewed}
    for finding in findings:
        migration = effects.get((finding.kind, finding.path, finding.flag))
        if migration is None:
            yield replace(finding, reason=reasons.get(finding.identity, ""))
        elif len(migration.excuses()) == 1 or finding.kind == "flag_became_hidden":
            yield replace(finding, reason=f"This is the {_in_words(migration)}. {migration.reason}")


def _in_words(migration: Migration) -> str:
    return str(migration).replace("`", "").replace("_", " ", 1)


def export_schema(name: str, progress: Progress) -> bytes:
    tree = working_tree()
    policy = policy_for([tree])
    declared = replace(policy, cli=tuple(cli for cli in policy.cli if cli.schema))
    if not declared.cli:
        raise PolicyError(f"No Schema is declared. Add `schema = {{ derived = true }}` to a [[cli]] table in {POLICY}.")
    cli = choose(declared, name, "with --cli")
    with capturer(progress, with_schema=False) as captures:
        taken = captures.candidate(tree, cli)
        assert taken.view.surface and cli.schema
        return PublishedCatalog(taken.capture, tree, taken.view.surface, cli.schema).json
