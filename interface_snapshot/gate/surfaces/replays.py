"""Put sample values, witnesses and both spellings of each consumed rename through the real parsers."""

from collections.abc import Sequence
from functools import partial

from interface_snapshot.capture.revision import RevisionCapture
from interface_snapshot.compare.confirming import with_confirmations
from interface_snapshot.compare.findings import Finding
from interface_snapshot.compare.replays.comparison import Parsers, Question, ask
from interface_snapshot.compare.replays.findings import Replayed, Revision, replayed
from interface_snapshot.compare.replays.samples import both_spellings
from interface_snapshot.compare.rules.converter_rules import CONVERTER_CHANGED
from interface_snapshot.compare.rules.variable_rules import REINTERPRETED
from interface_snapshot.compare.witness.lines import Words
from interface_snapshot.errors import CaptureError, LimitError
from interface_snapshot.gate.capturing import CapturedCli
from interface_snapshot.gate.pairs import Observed, RevisionPair
from interface_snapshot.ledger.flag_rename import FlagRename
from interface_snapshot.lines.model import Line
from interface_snapshot.lines.parsed import Parsed
from interface_snapshot.projects.sources import Cli
from interface_snapshot.surface.bound_values import VARIES, identical
from interface_snapshot.surface.listing import listing
from interface_snapshot.surface.tree import Surface

_MOST_ENVIRONMENTS = 64  # Of witnesses. Each costs an import of the program, since defaults may be read then.


def replay_findings(pair: RevisionPair, declared: Sequence[Finding]) -> Observed:
    """The findings between two revisions, with what their samples show, and with their witnesses confirmed.

    A sample that cannot be replayed is an error, since it might have blocked.
    """
    old, new = pair.old.view.surface, pair.new.view.surface
    if not old or not new or not _has_parsers(pair):
        return Observed(declared)
    revisions = Revision(old, pair.old.capture.mentions), Revision(new, pair.new.capture.mentions)
    broken = {(finding.path, finding.flag) for finding in pair.explaining(declared)}
    try:
        shown = replayed(*revisions, _parsers(pair), broken)
    except CaptureError as error:
        raise CaptureError(
            f"Cannot replay sample values through the custom code of {pair.cli.name}: {error}\n"
            "Run the check again, or raise `timeout` in its [[cli]] table if the converters are slow."
        ) from None
    confirmed = confirm_witnesses(pair, _merged(pair, declared, shown))
    return Observed(confirmed.findings, [*shown.notes, *confirmed.notes])


def _merged(pair: RevisionPair, declared: Sequence[Finding], shown: Replayed) -> list[Finding]:
    """One finding for each cause. That custom code changed is only a note once it has been asked, unless it blocks."""
    explained = {(finding.path, finding.flag) for finding in shown.findings}
    reread = {_variable_of(finding) for finding in shown.findings if finding.kind == REINTERPRETED}
    findings = list(shown.findings)
    for finding in declared:
        place = (finding.path, finding.flag)
        if finding.kind == CONVERTER_CHANGED:
            is_settled = place in explained or (place in shown.asked and not pair.blocks(finding))
        else:
            is_settled = finding.kind == REINTERPRETED and _variable_of(finding) in reread
        if not is_settled:
            findings.append(finding)
    return sorted(findings, key=lambda finding: (finding.path, finding.flag, finding.identity))


def _variable_of(finding: Finding) -> tuple[str, str, str]:
    return finding.path, finding.flag, finding.before.partition("=")[0]


def confirm_witnesses(pair: RevisionPair, findings: Sequence[Finding]) -> Observed:
    """The same findings, with the witness of each blocking one marked if both parsers bear it out."""
    old, new = pair.old.view.surface, pair.new.view.surface
    if not old or not new or not _has_parsers(pair):
        return Observed(findings)
    chosen, left_out = [], []
    environments: set[object] = {()}
    for finding in findings:
        if not finding.witness or finding.witness.confirmed or not pair.blocks(finding):
            continue
        env = tuple(finding.witness.env.items())
        if env in environments or len(environments) <= _MOST_ENVIRONMENTS:
            environments.add(env)
            chosen.append(finding)
        else:
            left_out.append(f"`{finding.path} {finding.spelling or finding.flag}`")
    try:
        judged = with_confirmations(old, new, chosen, _parsers(pair))
    except (CaptureError, LimitError) as error:
        note = f"The witnesses of {pair.cli.name} could not be replayed, so none is confirmed: {error}"
        return Observed(findings, [note])
    notes = []
    if left_out:
        notes.append(f"Only {_MOST_ENVIRONMENTS} sets of variables are replayed, so not those of {listing(left_out)}.")
    by_identity = dict(zip(map(id, chosen), judged, strict=True))
    return Observed([by_identity.get(id(finding), finding) for finding in findings], notes)


def check_renames(cli: Cli, candidate: CapturedCli, renames: Sequence[FlagRename]) -> dict[FlagRename, str]:
    """What is wrong with each rename whose two spellings the real parser does not bind alike."""
    surface, capture = candidate.view.surface, candidate.capture
    if not renames or not surface or not capture.is_python:
        return {}
    problems = {}
    with capture.runner:
        for rename in renames:
            failing = _failing_line(capture, surface, rename)
            if failing is not None:
                problems[rename] = (
                    "the real parser does not bind both spellings to the same value "
                    f"(tried `{' '.join((surface.root.path, *failing))}`). "
                    "Declare the legacy flag as `interface-snapshot explain flag_became_hidden` shows"
                )
    return problems


def _failing_line(capture: RevisionCapture, surface: Surface, rename: FlagRename) -> Words | None:
    """A line on which the spellings differ, or any line if the canonical spelling never works.

    The canonical spelling plays the reference, and the legacy spelling the candidate.
    """
    command = surface.commands[rename.command]
    legacy, canonical = command.flag(rename.legacy.name), command.flag(rename.canonical.name)
    assert legacy and canonical
    respelled = dict(both_spellings(surface, command, canonical, legacy))

    def parse_respelled(lines: Sequence[Line]) -> list[Parsed]:
        return _parse(capture, [Line(respelled[line.words], armed=line.armed) for line in lines])

    def differs(before: Parsed, after: Parsed) -> bool:
        was, now = before.values.get(canonical.dest, []), after.values.get(canonical.dest, [])
        return VARIES not in was and not identical(was, now)

    parsers = Parsers(partial(_parse, capture), partial(_parse, capture, again=True), parse_respelled)
    # The flag's own code may refuse the guessed values. Then they are tried without it.
    for armed in ((canonical.dest,), ()):
        answers = ask([Question(Line(words, armed=armed), differs) for words in respelled], parsers)
        taken = [(words, answer) for words, answer in zip(respelled, answers, strict=True) if answer.before.accepted]
        if taken:
            return next((respelled[words] for words, answer in taken if answer.verdict != "alike"), None)
    return next(iter(respelled), ())


def _has_parsers(pair: RevisionPair) -> bool:
    return pair.old.capture.is_python and pair.new.capture.is_python


def _parsers(pair: RevisionPair) -> Parsers:
    old, new = pair.old.capture, pair.new.capture
    return Parsers(partial(_parse, old), partial(_parse, old, again=True), partial(_parse, new))


def _parse(capture: RevisionCapture, lines: Sequence[Line], *, again: bool = False) -> list[Parsed]:
    """`again` is a fresh start with another seed."""

    def run() -> list[Parsed]:
        from interface_snapshot.capture import probing

        launch = capture.runner.launch._replace(conditions="reseeded" if again else "usual")
        return probing.replay(launch, capture.runner.probes, capture.captured.routes, lines)

    def will_hold(outcomes: list[Parsed]) -> bool:
        """A gap may be an accident. A flag that ends the run has acted, which may depend on what is around it."""
        has_gap = any(outcome.accepted is None for outcome in outcomes)
        has_acted = any(outcome.exited and line.armed is None for line, outcome in zip(lines, outcomes, strict=True))
        return not has_gap and not has_acted

    return capture.cached(list[Parsed], run, "parsed", lines, again, keep=will_hold)
