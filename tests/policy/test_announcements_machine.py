"""Random histories under the policy that `init` writes, with real tags on real branches.

One property holds: a line that a release accepted breaks only if a release announced just that, or a record names it.
The programs are snapshots in memory, each with one JSON key that its examples print.
"""

import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from msgspec.structs import replace
from packaging.version import Version

from interface_snapshot.commands.ledger.planning import plan_consume, plan_proposal
from interface_snapshot.compare.engine import compare
from interface_snapshot.compare.findings import Finding, Witness
from interface_snapshot.errors import GateError
from interface_snapshot.gate import announcing
from interface_snapshot.gate.authorizing import Authorizer
from interface_snapshot.gate.differences import Differences, Found
from interface_snapshot.gate.revisions import CapturedRevisions
from interface_snapshot.gate.versions import versions_of
from interface_snapshot.git.releases import Releases
from interface_snapshot.git.repository import Repository
from interface_snapshot.git.revisions import Fork
from interface_snapshot.git.trees import CommitTree, WorkingTree
from interface_snapshot.policy.allowances import Allow
from interface_snapshot.policy.model import Policy
from interface_snapshot.projects.sources import Cli
from tests.ledger.test_lifecycle_machine import applied, edited, flag, leaf, ledger, names, view
from tests.support import execute

INIT = Allow(deprecated=1, aliases=True, experimental=True, unreleased=True, major=True, inherited=True, hidden=True)
MARKS = {
    "deprecate": {"deprecated": "deprecated"},
    "promise": {"deprecated": "Deprecated: will be removed in 99.0"},
    "experiment": {"experimental": True},
    "hide": {"hidden": True},
}
EDITS = ("add", "remove", "remove", "default", "rename", "drop", "output", "experimental command", *MARKS)
edits = st.tuples(st.sampled_from(EDITS), st.integers(0, 1), st.sampled_from([0, 1, 2, -1]))

FIRST = {
    "x get": leaf("x get", flag("id"), flag("old", **MARKS["deprecate"]), flag("fast", **MARKS["experiment"])),
    "x put": leaf("x put", flag("key"), flag("slow", **MARKS["promise"])),
}


def changed(cli, edit, serial):
    """A command's summary stands for the key that it prints."""
    kind, which_command, which_flag = edit
    command = cli[sorted(cli)[which_command % len(cli)]]
    flags = list(command.local_flags)
    if kind == "output":
        return cli | {command.path: replace(command, summary=f"key{serial}")}
    if kind == "experimental command":
        return cli | {command.path: replace(command, experimental=True)}
    if kind in MARKS and flags:
        flags[which_flag % len(flags)] = replace(flags[which_flag % len(flags)], **MARKS[kind])
        return cli | {command.path: replace(command, local_flags=tuple(flags))}
    return edited(cli, {}, edit, serial)


def observed(old, new):
    """The real rules' findings, and those of an example for each command that uses all of its flags."""
    examples = []
    for path in old.keys() & new.keys():
        if old[path].summary != new[path].summary:
            argv = (path.split()[1], *(f"--{each.name}=true" for each in old[path].flags))
            witness = Witness(argv, {}, "reparsed")
            examples.append(Finding("example_output_changed", path, before=old[path].summary, witness=witness))
    return {"interface": compare(view(old).surface, view(new).surface), "examples": examples}


def losses(old, new):
    """An oracle that shares nothing with the rules: each (path, flag, how) at which a line of `old` breaks."""
    for path, was in old.items():
        now = new.get(path)
        if now is None:
            yield path, "", "removed"
            continue
        if now.summary != was.summary:
            yield path, "", "output"
        for each in was.flags:
            if not now.flag(each.name):
                yield path, each.name, "removed"
            elif value_of(now, each.name) not in (value_of(was, each.name), ""):
                yield path, each.name, "default"


def value_of(command, name):
    """The default that lines with this spelling were written against."""
    found = command.flag(name)
    return value_of(command, found.alias_of) if found.alias_of else found.default


class AnnouncedHistory(RuleBasedStateMachine):
    @initialize(own_version=st.booleans())
    def start(self, own_version):
        """With `own_version`, the CLI is the second package of a monorepo, and the tags follow the first."""
        self.folder = tempfile.TemporaryDirectory()
        self.git("init", "-q", "-b", "main")
        self.tree = self.git("write-tree")
        others = (Cli("core", directory="core"),) if own_version else ()
        self.policy = Policy((Cli("x"), *others), stale_receipts="warn", allow=INIT)
        self.static = Version("0.9.0") if own_version else None
        self.main, self.records, self.programs, self.serial = FIRST, [], {}, 0
        self.head, self.version = "", (0, 0)
        self.release(major=True)

    def teardown(self):
        if hasattr(self, "folder"):
            self.folder.cleanup()

    def git(self, *argv):
        return execute("git", *argv, cwd=self.folder.name).exits(0).out.strip()

    def tag(self, name, cli, parent):
        commit = self.git("commit-tree", self.tree, "-m", name, *(("-p", parent) if parent else ()))
        self.git("tag", name, commit)
        self.programs[commit] = cli
        return commit

    def captured(self, cli):
        return SimpleNamespace(
            view=view(cli), places={}, capture=SimpleNamespace(project=SimpleNamespace(version=self.static))
        )

    def judge(self, cli):
        """Gives the authorizer of this change for any two ledgers."""
        git = Repository(Path(self.folder.name))
        base = CommitTree(git, self.head, "main")
        fork = Fork(WorkingTree(git, self.head), base, base)
        governance = SimpleNamespace(policy=self.policy, fork=fork, releases=Releases(fork, self.policy.scheme))
        older = {"base": self.main, "stable": self.programs[governance.releases.stable.tree.commit]}
        against = {role: observed(each, cli) for role, each in older.items()}
        found = Found(against, observed(older["stable"], self.main))
        differences = Differences("x", view(cli), {role: view(each) for role, each in older.items()}, found=found)
        references = {role: self.captured(each) for role, each in older.items()}
        revisions = CapturedRevisions(Cli("x"), self.captured(cli), references)
        captures = SimpleNamespace(reference=lambda tree, *_: self.captured(self.programs[tree.commit]))
        with patch.object(announcing, "printed_on_use", return_value=""):
            versions = versions_of(governance, revisions)
            allowances = announcing.allowances_of(governance, revisions, differences, versions, captures)
        return lambda base, own: Authorizer(differences, ledger(base), ledger(own), self.policy.terms, allowances)

    def is_announced(self, release, path, name, how):
        """By stable; or, for what stable lacks, by the release on another branch that has it."""
        in_stable = self.released[0].get(path)
        command = in_stable if in_stable and (not name or in_stable.flag(name)) else release[path]
        subject = command.flag(name) or command
        if self.major_is_open or command.experimental or subject.experimental:
            return True
        is_alias = name and subject.hidden and subject.alias_of
        return how == "removed" and (subject.deprecated == "deprecated" or is_alias)

    @rule(edit=edits, with_records=st.sampled_from([False, False, True]))
    def change(self, edit, with_records):
        self.serial += 1
        cli, approved = changed(self.main, edit, self.serial), self.records
        authorizer = self.judge(cli)
        try:
            if with_records:
                approved = applied(plan_proposal(authorizer(approved, approved), "Agreed."), approved)
            records = applied(plan_consume(authorizer(approved, approved)), approved)
            decision = authorizer(approved, records).decide(["interface", "examples"])
        except GateError:
            return
        if decision.violations or not all(each.compatible for each in decision.comparisons):
            return
        for subjects in self.surprises(cli):
            assert any(names(record, *subject) for record in records for subject in subjects), subjects
        self.main, self.records = cli, records

    def surprises(self, cli):
        """Each new and unannounced loss of what a release accepted, with the names that a record could know it by."""
        for release in self.released:
            for path, name, how in set(losses(release, cli)) - set(losses(release, self.main)):
                if not self.is_announced(release, path, name, how):
                    canonical = name and self.main[path].flag(name).alias_of
                    yield {(path, name), (path, canonical or name)}

    @invariant()
    def breaking_everything_blocks_for_each_surprise(self):
        """So each state is tried against every removal, and not only against the one that was drawn."""
        cli = {path: replace(command, local_flags=(), summary="lost") for path, command in self.main.items()}
        decision = self.judge(cli)(self.records, self.records).decide(["interface", "examples"])
        blocked = {(finding.path, finding.flag) for each in decision.comparisons for finding in each.blocking}
        for subjects in self.surprises(cli):
            assert subjects & blocked, subjects

    @rule(major=st.booleans())
    def release(self, major):
        self.version = (self.version[0] + 1, 0) if major else (self.version[0], self.version[1] + 1)
        self.head = self.stable = self.tag("v{}.{}.0".format(*self.version), self.main, self.head)
        self.released, self.major_is_open = [self.main], False

    @rule()
    def prerelease(self):
        self.serial += 1
        self.head = self.tag(f"v{self.version[0] + 1}.0.0a{self.serial}", self.main, self.head)
        self.major_is_open = not self.static

    @rule()
    def backport_a_new_flag(self):
        self.serial += 1
        self.main = edited(self.main, {}, ("add", 0, 0), self.serial)
        self.tag("v{}.{}.{}".format(*self.version, self.serial), self.main, self.stable)
        self.released.append(self.main)


TestAnnouncedHistory = AnnouncedHistory.TestCase
TestAnnouncedHistory.settings = settings(max_examples=15, stateful_step_count=8, phases=["generate"])


@pytest.mark.parametrize("own_version", [False, True])
def test_a_pre_release_opens_only_its_own_projects_major_version_until_it_is_abandoned(own_version):
    history = AnnouncedHistory()
    history.start(own_version=own_version)
    history.prerelease()
    history.change(edit=("remove", 1, 0), with_records=False)
    assert bool(history.main["x put"].flag("key")) == own_version
    history.release(major=False)
    history.breaking_everything_blocks_for_each_surprise()
    history.teardown()
