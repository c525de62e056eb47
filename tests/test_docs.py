"""Every shell block and recipe in the manual is run, and what is generated is up to date."""

import re
import runpy
import sys

import pytest

from interface_snapshot.policy.file import parse_policy
from tests.support import CURRENT, ROOT, SOURCE, Repo, blocks, execute, run

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
GUIDE = ROOT / "docs/migrations.md"
TUTORIAL = ROOT / "docs/tutorial.md"
WITH_COMMANDS = [page for page in PAGES if blocks(page, "sh") and page not in (GUIDE, TUTORIAL)]
RECIPES = ["rename of"] * 3 + ["move of", "--rush was removed", "--region required"] + ["extraction of"] * 3


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def shell(repo, script):
    return execute("bash", "-eo", "pipefail", "-c", script, cwd=repo.root).exits(0)


@pytest.mark.parametrize("page", WITH_COMMANDS, ids=lambda page: page.name)
def test_shell_blocks_run(repo, page):
    assert shell(repo, "".join(blocks(page, "sh"))).out


def test_the_tutorial_prints_what_it_shows(tmp_path):
    result = execute("bash", "-eo", "pipefail", "-c", "".join(blocks(TUTORIAL, "sh")), cwd=tmp_path)
    result.exits(0, *"".join(blocks(TUTORIAL, "text")).splitlines())


@pytest.mark.parametrize(("recipe", "kind"), list(zip(blocks(GUIDE, "diff"), RECIPES, strict=True)), ids=RECIPES)
@pytest.mark.sampled
def test_each_recipe_goes_through_the_guides_three_steps(tmp_path, recipe, kind):
    old, new = ("\n".join(line[1:] for line in recipe.splitlines() if line[:1] != other) for other in "+-")
    propose, consume, clean_up = blocks(GUIDE, "sh")
    repo = Repo(tmp_path, files={SOURCE: old}).write(SOURCE, new)
    assert [kind in line for line in shell(repo, propose).out.splitlines() if line.startswith("pending")] == [True]
    repo.git("branch", "-f", "main", "approve")
    assert "approved change" in shell(repo, consume).out
    assert "deleted" in shell(repo.merge("v1.1.0"), clean_up).out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)(`+).*?\1", "", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)", prose):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{file}#{anchor}"


def test_the_documented_lines_are_accepted(tmp_path):
    run("generate", "interface-snapshot", "--python", sys.executable, "--output", "own.json", cwd=tmp_path).exits(0)
    run("scan", *PAGES, "--snapshot", "own.json", cwd=tmp_path).exits(0, "No documented line is refused")


def test_the_policies_shown_are_valid():
    shown = [block for page in PAGES for block in blocks(page, "toml") if re.search(r"\[\[cli]]|\[evidence]", block)]
    assert shown and all(parse_policy((b if "[[cli]]" in b else b + CURRENT).encode(), "docs").cli for b in shown)


def test_generated_files_are_up_to_date(monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")  # The script sets it too; this puts it back.
    monkeypatch.syspath_prepend(ROOT / "scripts")
    script = runpy.run_path(ROOT / "scripts/generate_docs.py")
    assert [path.name for path, content in script["from_declarations"]().items() if path.read_bytes() != content] == []

    def words(svg):
        return re.sub(rb"\([0-9a-f]{9}\)|approve-[0-9a-f]{7}", b"", b" ".join(re.findall(rb">([^<]*)</text>", svg)))

    assert words(script["picture"]()) == words((ROOT / "docs/report.svg").read_bytes())
