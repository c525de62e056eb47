"""Random histories of changes, merges and releases, judged by the real rules and ledger logic."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from msgspec.structs import replace

from interface_snapshot.commands.ledger.planning import plan_cleanup, plan_consume, plan_proposal
from interface_snapshot.compare.engine import compare
from interface_snapshot.errors import GateError
from interface_snapshot.gate.allowing import Allowances
from interface_snapshot.gate.authorizing import Authorizer
from interface_snapshot.gate.differences import Differences, Found, View
from interface_snapshot.ledger.entries import ReviewedChange
from interface_snapshot.ledger.lifecycle import Terms
from interface_snapshot.ledger.reading import Ledger, check_records
from interface_snapshot.policy.allowances import Allow
from interface_snapshot.policy.announcements import Announcements, Release
from interface_snapshot.surface.model import FORMAT, Command, Flag, Snapshot
from interface_snapshot.surface.settings import Settings
from interface_snapshot.surface.tree import Surface

CLICK = Settings(framework="click")
EDITS = ("add", "remove", "default", "shorthand", "require", "rename", "move", "extract", "drop", "restore")
edits = st.tuples(st.sampled_from(EDITS), st.integers(0, 2), st.integers(0, 2))


def flag(name, kind="string", **more):
    return Flag(name, kind, dest=name, spellings=(f"--{name}",), **more)


def switch(name):
    return flag(name, "bool", arity="0", no_opt="true", default="false")


def leaf(path, *flags):
    return Command(path, runnable=True, settings=CLICK, local_flags=flags)


FIRST = {c.path: c for c in (leaf("x get", flag("id"), switch("all")), leaf("x put", flag("key", required=True)))}


def edited(cli, stable, edit, serial):
    """A CLI is a dict of leaf commands by path."""
    kind, which_command, which_flag = edit
    command = cli[sorted(cli)[which_command % len(cli)]]
    flags, new = list(command.local_flags), f"n{serial}"
    if f"x {new}" in cli or any(each.flag(new) for each in cli.values()):
        return cli  # This very edit has been made before.
    plain = [each for each in flags if not each.alias_of and all(other.alias_of != each.name for other in flags)]
    old = plain[which_flag % len(plain)] if plain else None

    def with_flags(*added):
        return cli | {command.path: replace(command, local_flags=(*(f for f in flags if f is not old), *added))}

    if kind == "restore":
        return cli | {command.path: stable[command.path]} if command.path in stable else dict(stable)
    if kind == "drop":
        return {path: each for path, each in cli.items() if each is not command} or cli
    if kind == "move":
        return cli | {command.path: replace(command, hidden=True), f"x {new}": leaf(f"x {new}", *flags)}
    if kind == "add" or old is None:
        return cli | {command.path: replace(command, local_flags=(*flags, switch(new)))}
    if kind == "extract" and old.type == "bool":
        rest = leaf(f"x {new}", *(each for each in flags if each is not old and not each.hidden))
        return with_flags(replace(old, hidden=True)) | {rest.path: replace(rest, bool_const_params={old.dest: True})}
    if kind == "rename":
        canonical = replace(old, name=new, spellings=(f"--{new}",), shorthand="", hidden=False)
        return with_flags(canonical, replace(old, hidden=True, required=False, alias_of=new))
    letter = chr(ord("α") + serial)  # noqa: RUF001
    changes = {
        "default": {"default": "true" if old.type == "bool" else new},
        "shorthand": {"shorthand": letter, "spellings": (f"--{old.name}", f"-{letter}")},
        "require": {"required": True},
    }
    return with_flags(replace(old, **changes[kind])) if kind in changes else with_flags()


def breaks(old, new):
    """An oracle that shares nothing with the rules: each (path, flag) at which callers lose something."""
    for path, was in old.items():
        now = new.get(path)
        if now is None or now.hidden > was.hidden:
            yield path, ""
        for name in {each.name for each in was.flags + now.flags} if now else ():
            a, b = was.flag(name), now.flag(name)
            if a and b:
                defaults = a.default != b.default and b.default and not (a.required or b.required or a.alias_of)
                lost = b.hidden > a.hidden or b.required > a.required or a.shorthand not in ("", b.shorthand)
                if lost or defaults:
                    yield path, name
            elif a or b.required:
                yield path, name


def state_at(cli, path, name):
    command = cli.get(path)
    return command and (command.flag(name) if name else command.hidden)


def names(record, path, name):
    if isinstance(record, ReviewedChange):
        return (record.path, record.flag) == (path, name)
    return (path, name) in record.subjects or (path, "*") in record.subjects


def ledger(records):
    migrations = [record for record in records if not isinstance(record, ReviewedChange)]
    check_records(migrations, "ledger")
    return Ledger(tuple(migrations), tuple(record for record in records if isinstance(record, ReviewedChange)))


def view(cli):
    return View(Surface(Snapshot(format=FORMAT, commands=(Command("x", settings=CLICK), *map(cli.get, sorted(cli))))))


def applied(edit, records):
    kept = [record for record in records if record not in edit.delete]
    return [record.with_state("consumed") if record in edit.consume else record for record in kept] + list(edit.add)


class History(RuleBasedStateMachine):
    @initialize(keep_stale=st.booleans())
    def start(self, keep_stale):
        self.terms, self.allow = Terms(keep_stale=keep_stale), Allow()
        self.main, self.stable, self.records = FIRST, FIRST, []
        self.plans, self.serial = [], 0

    def authorizer(self, cli, records):
        views = {"base": view(self.main), "stable": view(self.stable)}
        candidate = view(cli)
        against = {role: {"interface": compare(each.surface, candidate.surface)} for role, each in views.items()}
        inherited = {"interface": compare(views["stable"].surface, views["base"].surface)}
        differences = Differences("x", candidate, views, found=Found(against, inherited))
        announced = Announcements(differences.surfaces, [Release("v1", differences.surfaces["stable"])])
        allowances = Allowances(self.allow, announced)
        return Authorizer(differences, ledger(self.records), ledger(records), self.terms, allowances)

    def is_green(self, cli, records):
        try:
            decision = self.authorizer(cli, records).decide(["interface"])
        except GateError:
            return False
        return not decision.violations and all(each.compatible for each in decision.comparisons)

    def tidied(self, cli, records):
        """`ledger consume`."""
        return applied(plan_consume(self.authorizer(cli, records)), records)

    def proposed(self, cli, records):
        try:
            return ledger(applied(plan_proposal(self.authorizer(cli, records), "Agreed."), records)).records
        except GateError:
            return records

    def submit(self, cli, records):
        records = list(records)
        if not self.is_green(cli, records):
            return False
        pending = [record for record in self.records if record.state == "pending"]
        inherited = set(breaks(self.stable, self.main))
        for subject in breaks(self.main, cli):
            goes_back = state_at(cli, *subject) == state_at(self.stable, *subject)
            undone = [r for r in self.records if r.state == "consumed" and r not in records and names(r, *subject)]
            assert any(names(record, *subject) for record in pending) or undone or (goes_back and inherited), subject
        for subject in breaks(self.stable, cli):
            assert any(record.state == "consumed" and names(record, *subject) for record in records), subject
        self.main, self.records = cli, records
        return True

    def next_cli(self, edit):
        self.serial += 1
        return edited(self.main, self.stable, edit, self.serial)

    @rule(edit=edits)
    def change(self, edit):
        cli = self.next_cli(edit)
        self.submit(cli, self.tidied(cli, self.records))

    @rule(edit=edits, state=st.sampled_from(["pending", "consumed"]))
    def approve_itself(self, edit, state):
        cli = self.next_cli(edit)
        self.submit(
            cli, [r if r in self.records else replace(r, state=state) for r in self.proposed(cli, self.records)]
        )

    @rule(edit=edits, at_once=st.booleans())
    def plan(self, edit, at_once):
        records = self.tidied(self.main, self.records)
        cli, was_green = self.next_cli(edit), self.is_green(self.main, records)
        if self.submit(self.main, self.proposed(cli, records)):
            self.plans.append((edit, self.serial))
            if at_once:
                landed = self.submit(cli, self.tidied(cli, self.records))
                assert landed or not was_green or records, "an approved change on empty ledgers must land"

    @rule(index=st.integers(0, 9), smuggled=st.none() | edits)
    def carry_out(self, index, smuggled):
        if self.plans:
            cli = edited(self.main, self.stable, *self.plans[index % len(self.plans)])
            self.serial += 1
            cli = edited(cli, self.stable, smuggled, self.serial) if smuggled else cli
            self.submit(cli, self.tidied(cli, self.records))

    @rule(index=st.integers(0, 9))
    def delete_a_record(self, index):
        self.submit(self.main, [r for at, r in enumerate(self.records) if at != index % max(len(self.records), 1)])

    @rule(edit=edits)
    def merge_past_the_gate(self, edit):
        self.main = self.next_cli(edit)

    @rule()
    def release(self):
        self.stable = self.main

    @invariant()
    def some_change_gets_back_to_green(self):
        """With the code left as it is: clean up, withdraw what is pending, and accept what was merged."""
        records = self.tidied(self.main, [record for record in self.records if record.state == "consumed"])
        assert self.is_green(self.main, list(self.proposed(self.main, records)))


class FollowingAdvice(History):
    """The same histories under any policy, with a maintainer who does just what each message says."""

    @initialize(keep_stale=st.booleans(), same_change=st.booleans(), lenient=st.booleans())
    def start(self, keep_stale, same_change, lenient):
        super().start(keep_stale)
        self.terms = Terms(same_change, keep_stale)
        if lenient:
            self.allow = Allow(deprecated=1, aliases=True, unreleased=True, inherited=True)

    def submit(self, cli, records):
        if not self.is_green(cli, list(records)):
            return False
        self.main, self.records = cli, list(records)
        return True

    def advice(self, cli, records):
        """The first error message, or else what the report's last line recommends."""
        violations = self.authorizer(cli, records).decide(["interface"]).violations
        return violations[0] if violations else (None, "ledger propose")

    @rule(edit=edits)
    def advice_leads_to_a_passing_check(self, edit):
        cli, records, followed = self.next_cli(edit), self.records, []
        for _ in range(12):
            if self.submit(cli, records):
                return
            record, message = self.advice(cli, records)
            followed.append(message)
            if "ledger propose" in message:
                try:
                    records = applied(plan_proposal(self.authorizer(cli, records), "Agreed."), records)
                    message = ""
                except GateError as error:
                    message = str(error)
                    record = next((each for each in records if f"the {each} names" in message), None)
                if not message and not self.terms.same_change and any(each.state == "pending" for each in records):
                    assert self.submit(self.main, records), followed
            records = self.obey(message, record, cli, records)
        raise AssertionError(followed)

    def obey(self, message, record, cli, records):
        """Do what a message says, and give the ledger that the change has then."""
        if "merge that by itself" in message:
            assert self.submit(self.main, self.mended(self.records)), message
            return self.records
        if "Withdraw that record" in message or "only deletes the record" in message:
            assert self.submit(self.main, self.mended([each for each in self.records if each != record])), message
            return self.records
        if "after the next release" in message or "until a release has" in message:
            self.stable = self.main
            return self.records
        if "ledger cleanup" in message:
            return applied(plan_cleanup(self.authorizer(cli, records)), records)
        if "ledger consume" in message:
            return self.tidied(cli, records)
        assert not message, message
        return records

    def mended(self, records):
        """The ledger of a change that leaves the code alone, once it has followed the advice on the base's faults."""
        return self.proposed(self.main, self.tidied(self.main, records))


TestFollowingAdvice = FollowingAdvice.TestCase
TestFollowingAdvice.settings = settings(max_examples=100, stateful_step_count=12)
TestHistory = History.TestCase
TestHistory.settings = settings(max_examples=120, stateful_step_count=20)


def test_a_proposal_brings_back_a_receipt_that_only_its_change_makes_needless():
    history = FollowingAdvice()
    history.start(keep_stale=False, same_change=False, lenient=False)
    history.advice_leads_to_a_passing_check(("remove", 0, 0))
    history.advice_leads_to_a_passing_check(("drop", 0, 0))
    assert [(record.kind, record.state) for record in history.records] == [("command_removed", "consumed")]
