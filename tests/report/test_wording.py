"""What the formats say about a given report."""

import threading
from xml.etree import ElementTree

import click
import pytest
from markdown_it import MarkdownIt

from interface_snapshot.cli.output import render
from interface_snapshot.cli.spinner import Activities
from interface_snapshot.compare.findings import Finding, Location, Witness
from interface_snapshot.errors import InputError
from interface_snapshot.report.model import Approval, Comparison, Coverage, Revision, verdict
from interface_snapshot.report.rulebook import headline, surface_of

FOR_PEOPLE = ("text", "markdown", "github", "junit")
REVISIONS = {"candidate": Revision("HEAD", "a" * 40), "base": Revision("main", "b" * 40)}
REMOVED = Finding("flag_removed", "shop order", "rush", spelling="--rush", location=Location("cli.py", 3))
MARKUP = "<img src=x> ``` [a](b) \x00\x1b"


def shown(style, blocking=(), warnings=(), additions=(), notes=(), **more):
    """The report of these findings against the base, without its colours and its wrapping."""
    first = [*blocking, *warnings, *additions, REMOVED][0]
    comparison = Comparison(
        "shop", surface_of(first.kind), "base", not blocking, list(blocking), list(warnings), list(additions), []
    )
    text = click.unstyle(render(verdict([comparison], notes, REVISIONS, **more), style))
    return text.replace("\n" + " " * 16, " ")


def old_flags(**fields):
    return [Finding("flag_removed", "shop", f"old-{n}", spelling=f"--old-{n}", **fields) for n in range(20)]


@pytest.mark.parametrize("style", FOR_PEOPLE)
def test_the_verdict_says_how_much_output_was_checked(style):
    coverage = [Coverage("shop", 3, ["shop serve"], {"generated": 9}), Coverage("till", 2, [], {})]
    assert "no changes found; output checked for 4 of 5 commands." in shown(style, coverage=coverage)


@pytest.mark.parametrize("style", FOR_PEOPLE)
def test_a_report_that_blocks_never_says_that_nothing_changed(style):
    text = shown(style, old_flags(inherited=True)[:1])
    assert "the base already had 1 breaking change" in text and "no changes" not in text


@pytest.mark.parametrize("style", ["text", "markdown", "github"])
def test_what_the_base_had_takes_one_line(style):
    text = shown(style, warnings=old_flags(inherited=True))
    assert len(text.partition("<details>")[0].splitlines()) == 2 and "--old-0" in text


def test_a_pass_with_a_few_notes_is_three_lines_and_names_each_command_that_gained_a_flag():
    added = [Finding("flag_added", f"shop {name}", "quiet", spelling="--quiet") for name in ("history", "order")]
    new, notes, _ = shown(
        "text", additions=[*added, Finding("command_added", "shop x")], notes=["A.", "B."]
    ).splitlines()
    assert new == "NEW    shop history --quiet (also shop order), shop x"
    assert notes == "note: A. B."


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({}, "not confirmed by a run"),
        ({"confirmed": True, "seen_in": "parsers"}, "confirmed by both real parsers"),
        ({"confirmed": True, "seen_in": "programs"}, "confirmed by running both programs"),
    ],
)
def test_the_report_says_what_confirmed_a_line(fields, words):
    finding = Finding("flag_removed", "shop", "rush", witness=Witness(("--rush",), {}, "rejected", **fields))
    assert all(words in shown(style, [finding]) for style in FOR_PEOPLE)


@pytest.mark.parametrize("style", FOR_PEOPLE)
def test_an_automatic_line_is_shown_with_its_source_and_what_it_needs(style):
    witness = Witness(("order", "in.csv"), {}, "reparsed", True, "programs", stdin="yes" * 99, files=("in.csv",))
    lost = Finding(
        "example_output_changed", "shop order", before="id", after="is lost", witness=witness, source="tests"
    )
    text = shown(style, [lost])
    for words in ("shop order in.csv", "the reference's tests", "It needs in.csv.", "'yesyes", "97 more characters"):
        assert words in text
    assert "`shop order`" in headline(lost)


@pytest.mark.parametrize("style", FOR_PEOPLE)
def test_a_finding_that_only_warns_gets_no_advice_on_records(style):
    finding = Finding("flag_removed", "shop", "rush", advice="It needs no record.", only_warns=True)
    text = shown(style, warnings=[finding])
    assert "only warns" in text and "record" not in text


def test_no_headline_names_one_value_twice():
    word = Finding("flag_type_changed", "shop", "log", before="none")
    assert headline(word) == 'log changed type from "none" to no value'
    assert "none" not in headline(Finding("flag_type_changed", "shop", "log"))


def test_the_way_out_goes_through_the_remote_and_names_only_the_cheaper_ways_that_apply():
    text = shown("text", [REMOVED], approval=Approval(base="up/main", remote="up", next_major="2.0.0"))
    for words in ("git push up approve-aaaaaaa", "git fetch up", "2.0.0", "deprecated = 1", "same-change"):
        assert words in text
    text = shown("text", [REMOVED], approval=Approval(same_change=True, allows_deprecated=True))
    assert not any(words in text for words in ("--branch", "major", "deprecated = 1", "same-change"))


def test_junit_has_one_failure_for_a_cause_and_an_error_for_no_verdict():
    shared = [Finding("flag_removed", f"shop {name}", "rush", detail=MARKUP) for name in "ab"]
    suites = ElementTree.fromstring(shown("junit", shared, warnings=old_flags()[:1]))
    assert (suites.get("tests"), suites.get("failures"), suites.get("errors")) == ("2", "1", "0")
    assert "shop b" in suites.find(".//failure").text
    assert ElementTree.fromstring(shown("junit")).get("tests") == "1"
    failed = ElementTree.fromstring(render(verdict([], [], errors=[InputError(MARKUP)]), "junit"))
    assert (failed.get("failures"), failed.get("errors")) == ("0", "1")


def test_advice_diffs_and_files_stay_text_in_markdown():
    witness = Witness((), {}, "rejected", stdin=MARKUP, files=(MARKUP,))
    finding = Finding("flag_removed", "shop", "a", witness=witness, detail=f"-a\n```\n{MARKUP}", advice=MARKUP)
    page = MarkdownIt().render(shown("markdown", [finding]))
    assert "<img" not in page and "<a " not in page and '<code class="language-diff">-a\n```\n' in page


def test_progress_shows_each_thread_until_it_ends():
    activities, has_spoken, may_end = Activities(), threading.Event(), threading.Event()

    def work():
        activities.update("Installing v1")
        has_spoken.set()
        may_end.wait()

    activities.update("Capturing")
    thread = threading.Thread(target=work)
    thread.start()
    has_spoken.wait()
    during = activities.__rich__().plain
    may_end.set()
    thread.join()
    assert (during, activities.__rich__().plain) == ("Capturing\nInstalling v1", "Capturing")
