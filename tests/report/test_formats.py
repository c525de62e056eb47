import re

import pytest
from markdown_it import MarkdownIt

from interface_snapshot.compare.findings import Finding
from interface_snapshot.ledger.entries import FLAGS, REVIEWED
from interface_snapshot.report import markdown
from interface_snapshot.report.model import Comparison, verdict
from interface_snapshot.report.rulebook import RULES
from tests.gate.changes import remove, rename
from tests.ledger.records import RENAME, REVIEW, document
from tests.support import BIN, CURRENT, PROGRAM, RUSH, SOURCE, Repo, execute, run

HOSTILE = "<img src=x>[a](b)`*_$(touch pwned)'|\n::error::x ##[error]y\x1b]0;t\x07\u202e%0A"


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    option = f'@click.option("--mode", type=click.Choice(["a", {HOSTILE!r}]))\n'
    echo = PROGRAM.replace(RUSH, option).replace("def order(**values): ...", "def order(mode, **_): print(ascii(mode))")
    repo = Repo(tmp_path_factory.mktemp("hostile"), files={SOURCE: echo})
    repo.env = {"INTERFACE_SNAPSHOT_CACHE": tmp_path_factory.mktemp("cache")}
    return repo.edit(f", {HOSTILE!r}", "").commit()


def test_the_text_report_says_what_broke_where_and_what_to_do(repo):
    lines = repo.edit(RUSH, '@click.option("--gift")\n').commit().run("check").exits(1).out.splitlines()
    assert lines[5:15] == [
        "BREAKS shop order: --rush was removed",
        "       against  base (main) and stable (v1.0.0), by rule flag_removed",
        "       at       src/shop/cli.py:12",
        "       try      shop order --item a --rush",
        "                worked before, is rejected now (confirmed by both real parsers)",
        "       fix      Keep the old spelling. If you renamed it, keep it as a hidden alias of the new one:",
        "                a flag rename.",
        "",
        "NEW    shop order: new flag --gift",
        "",
    ]
    assert lines[15].startswith("Not compatible with base (main) and stable (v1.0.0): 1 breaking change, 1 addition")


@pytest.mark.parametrize("approval", ["two-step", "same-change"])
def test_the_way_out_can_be_pasted_and_leads_to_a_pass(tmp_path, approval):
    repo = remove(Repo(tmp_path, f'approval = "{approval}"\n{CURRENT}')).commit()
    way_out = repo.run("check").exits(1).out.partition("If that is intended")[2]
    for line in way_out.splitlines():
        if merged := re.match(r"Once (\S+) is merged", line):
            repo.git("branch", "-f", "main", merged[1])
        elif line.startswith("  "):
            execute("sh", "-c", line, cwd=repo.root).exits(0)
    repo.run("check").exits(0, "1 approved change")


def test_the_way_out_follows_the_remote_and_the_policy(tmp_path):
    repo = remove(Repo(tmp_path, f"{CURRENT}[allow]\nmajor = true\n")).commit()
    repo.git("update-ref", "refs/remotes/origin/main", "main")
    repo.run("check").exits(1, "git push origin approve-", "git merge --no-edit origin/main", "version to 2.0.0")
    assert "--base-ref" not in repo.run("check", "--base-ref=HEAD~1").exits(1, "merge the base branch").out


def test_exit_zero_spares_a_break_and_never_a_missing_verdict(repo):
    report = remove(repo).check("--exit-zero").exits(0).json
    assert not report["compatible"] and "coverage" in report
    assert repo.check("--exit-zero", "--base-ref=nope").exits(2).json["coverage"] == []


def test_one_flag_lost_by_many_commands_is_one_entry(tmp_path):
    many = 'for n in range(7):\n    main.add_command(click.Command(f"c{n}", params=[click.Option(["--shared"])]))\n'
    repo = Repo(tmp_path, files={SOURCE: PROGRAM + many}).edit('click.Option(["--shared"])', "").commit()
    out = repo.run("check").exits(1, "shop c4 and 2 more", "1 breaking change").out
    assert out.count("BREAKS") == 1


def test_annotations_and_sarif_point_at_the_declaration(repo):
    repo.edit("default=1", "default=2").commit()
    annotation = repo.run("check", "--format=github", "--summary=summary.md").exits(1).out.splitlines()[0]
    assert annotation.startswith(f"::error file={SOURCE},line=13,title=flag_default_changed::shop order: the default")
    assert repo.read("summary.md") == repo.run("check", "--format=markdown").out
    sarif = repo.run("check", "--format=sarif").exits(1).json["runs"][0]
    [result] = sarif["results"]
    assert sarif["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "flag_default_changed"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": SOURCE},
        "region": {"startLine": 13},
    }


@pytest.mark.parametrize("style", ["text", "json", "markdown", "github", "sarif", "junit"])
def test_a_failure_replaces_an_earlier_report(repo, style):
    repo.write("report", "Compatible").run("check", "--base-ref=nope", f"--format={style}", "--output=report").exits(
        2, "nope"
    )
    assert "nope" in repo.read("report")


@pytest.mark.parametrize("style", ["text", "markdown", "github"])
def test_no_escape_or_workflow_command_gets_through(hostile, style):
    out = hostile.run("check", f"--format={style}").exits(1, "img src=x").out
    assert out.replace("\n", "").isprintable() and "##[" not in out
    assert len(re.findall(r"(?m)^\s*::", out)) == (style == "github")


def test_markdown_renders_none_of_the_users_markup(hostile):
    for argv in (("check", "--format=markdown"), ("changelog",)):
        tags = set(re.findall(r"<(\w+)", MarkdownIt().render(hostile.run(*argv).out)))
        assert tags <= {"h2", "h3", "ul", "li", "code", "p", "blockquote", "strong", "pre"}


def test_a_witness_can_be_pasted_into_a_shell(hostile, tmp_path):
    line = re.search(r"try +(.*)", hostile.run("check").out)[1]
    (tmp_path / "old.py").write_text(hostile.git("show", f"main:{SOURCE}") + "\nmain()")
    pasted = execute("bash", "-c", f'shop() {{ {BIN}/python old.py "$@"; }}; {line}', cwd=tmp_path)
    assert pasted.exits(0).out == ascii(HOSTILE) + "\n" and not (tmp_path / "pwned").exists()


def test_the_changelog_names_the_semver_step(repo):
    repo.commit().run("changelog").exits(0, "from v1.0.0 to HEAD", "**patch**")
    repo.append("@main.command()\ndef refund(): ...").commit().run("changelog").exits(0, "**minor**", "`shop refund`")
    remove(repo).commit().run("changelog", "--from=HEAD~1").exits(0, "**major**", "--rush was removed")


def test_the_changelog_tells_a_rename_once_even_after_its_cleanup(repo):
    rename(repo).write(FLAGS, document(RENAME, state="consumed")).merge("v1.1.0")
    out = repo.write(FLAGS, document()).commit().run("changelog", "--from=v1.0.0").exits(0).out
    [line] = [line for line in out.splitlines() if line.startswith("- ")]
    assert line.endswith("--item to --sku. Agreed.")
    assert "### Renamed" in out and "**minor**" in out


def test_what_was_not_judged_is_noted(repo):
    remove(repo).run("check").exits(0, "Uncommitted changes were not judged")
    repo.branch().edit("{ shop", '{ till = "shop.cli:main", shop', "pyproject.toml").check().exits(
        0, "till is not gated"
    )


def test_a_program_that_may_dispatch_by_hand_is_noted(tmp_path):
    source = "import optparse\ndef main():\n    p = optparse.OptionParser()\n    p.parse_args()\n"
    repo = Repo(tmp_path, files={SOURCE: source})
    assert "by itself" not in repo.commit().run("check").exits(0).out
    repo.edit("    p.parse", "    p.disable_interspersed_args()\n    p.parse").merge("v2.0.0")
    repo.commit().run("check").exits(0, "reads the rest of the line by itself after: shop.")


def test_explain_knows_every_rule(tmp_path):
    assert set(RULES) <= set(run("explain", cwd=tmp_path).exits(0).out.split())
    run("explain", "flag_removed", cwd=tmp_path).exits(0, RULES["flag_removed"].why[:40], "ledger propose")
    run("explain", "flag_remove", cwd=tmp_path).exits(2, "Did you mean flag_removed?")


def test_a_pass_is_quiet(repo):
    repo.edit(RUSH, RUSH + '@click.option("--gift")\n@click.option("--note")\n').commit()
    new, conclusion = repo.run("check").exits(0).out.splitlines()
    assert new == "NEW    shop order --gift, shop order --note"
    assert (
        conclusion.startswith("Compatible with base (main) and stable (v1.0.0): 2 additions")
        and "Judged by" in conclusion
    )


def test_what_the_change_did_comes_before_what_it_inherited(repo):
    remove(repo).merge().edit('"--since"', '"--after", "since"').commit()
    for style in ("text", "markdown"):
        out = (
            repo.run("check", f"--format={style}").exits(1, "1 breaking change, 1 addition; the base already had 1").out
        )
        assert out.index("--since was removed") < out.index("Already in the base") < out.index("--rush was removed")


def test_an_inherited_warning_is_not_said_to_need_a_record(repo):
    repo.edit('"--rush", is_flag=True', '"--rush", is_flag=True, deprecated=True').merge()
    out = repo.append("# The same.").commit().run("check", "--format=markdown").exits(0, "did not cause it").out
    assert "record it" not in out


def test_one_cause_is_one_entry_on_every_surface(tmp_path):
    group = 'jobs = click.Group("jobs", [click.Command("run"), click.Command("stop")])\nmain.add_command(jobs)\n'
    repo = Repo(tmp_path, CURRENT + "schema = { derived = true }\n", files={SOURCE: PROGRAM + group})
    out = remove(repo.edit(group, "")).commit().run("check").exits(1, "2 breaking changes", "shop tool order").out
    assert out.count("BREAKS") == 2


@pytest.mark.parametrize("style", ["text", "markdown", "github"])
def test_records_are_listed_in_words(repo, style):
    repo.write(FLAGS, document(RENAME)).write(REVIEWED, document(REVIEW)).commit()
    repo.run("check", f"--format={style}").exits(
        0, "Proposes the rename of", "shop order: --rush was removed", "Agreed."
    )


@pytest.mark.slow
def test_a_job_summary_stays_below_one_mebibyte():
    long = [Finding("flag_removed", f"shop c{n}", f"{n}" + "<" * 5000, detail="x\n" * 50) for n in range(3000)]
    report = verdict([Comparison("shop", "interface", "base", False, long, long, long, long)], ["n" * 10**6])
    assert len(markdown.render(report).encode()) < 2**20


def test_sarif_for_snapshot_files_points_at_the_candidates(repo):
    repo.run("generate", "--output=old.json").exits(0)
    remove(repo).run("generate", "--output=new.json").exits(0)
    sarif = repo.run("compare", "--current=new.json", "--base=old.json", "--format=sarif").exits(1).json
    [result] = sarif["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "new.json"}


def test_the_changelog_follows_the_policys_severities(tmp_path):
    repo = remove(Repo(tmp_path, CURRENT + '[severity]\nflag_removed = "warn"\n')).commit()
    repo.run("changelog").exits(0, "**patch**", "Worth noting")
