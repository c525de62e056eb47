"""The GitHub Action, the pre-commit hook, the GitLab recipe and shell completion, run as their hosts run them."""

import base64
import os
import re
import shlex
import sys
import textwrap
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from interface_snapshot.report.rulebook import RULES
from tests.support import BIN, COMMAND, ROOT, RUSH, Repo, execute, save

ACTION = (ROOT / "action.yml").read_text(encoding="utf-8")
GUIDE = (ROOT / "docs/ci.md").read_text(encoding="utf-8")
STEPS = {re.search(r"id: (\w+)", step)[1]: step for step in re.split(r"(?m)^    - ", ACTION)[1:]}
EXPRESSION = re.compile(r"\$\{\{ (\S+) \}\}")
ADDITION = RUSH + '@click.option("--gift", is_flag=True)\n'
REMOVED = "::error file=src/shop/cli.py,line="


def script_of(step):
    return textwrap.dedent(step.partition("run: |\n")[2])


class Job:
    """What a runner does with the action's shell steps. `context` holds the values of expressions."""

    def __init__(self, folder, workspace, event="pull_request", context=None, **env):
        self.folder, self.workspace = folder, workspace
        self.summary = save(folder / "summary.md", "Earlier\n")
        self.context = {"github.event.repository.default_branch": "main", "steps.install.outputs.gate": COMMAND}
        self.context |= context or {}
        self.env = {"GITHUB_EVENT_NAME": event, "GITHUB_SERVER_URL": "https://git.invalid", "RUNNER_TEMP": folder}
        self.env |= {"GITHUB_STEP_SUMMARY": self.summary, **env}

    def step(self, name):
        declared = re.findall(rf"(?m)^        ([A-Z_]+): {EXPRESSION.pattern}$", STEPS[name])
        outputs = save(self.folder / "outputs", "")
        env = self.env | {key: self.context.get(path, "") for key, path in declared} | {"GITHUB_OUTPUT": outputs}
        script = save(self.folder / "step.sh", script_of(STEPS[name]))
        result = execute("bash", "--noprofile", "--norc", "-eo", "pipefail", script, cwd=self.workspace, env=env)
        for line in outputs.read_text().splitlines():
            key, _, value = line.partition("=")
            self.context[f"steps.{name}.outputs.{key}"] = value
        return result

    def run(self):
        self.step("fetch").exits(0)
        return self.step("check")


@pytest.fixture
def origin(tmp_path):
    """The release lies below the tip of main, where a shallow clone cannot see it."""
    return Repo(tmp_path / "origin").merge()


def checkout(origin, ref="HEAD", depth=("--depth=1",)):
    """As CI checks out: one commit, detached, with no branch or tag."""
    clone = origin.root.parent / "clone"
    clone.mkdir()
    for argv in (
        ("init", "-q"),
        ("remote", "add", "origin", origin.root.as_uri()),
        ("fetch", "-q", "--no-tags", *depth, "origin", ref),
        ("checkout", "-q", "--detach", "FETCH_HEAD"),
    ):
        execute("git", *argv, cwd=clone).exits(0)
    return clone


def pull_request(origin, target="main"):
    """A merge commit that no branch reaches."""
    origin.commit().git("checkout", "-q", "--detach", target)
    origin.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    origin.git("update-ref", "refs/pull/1/merge", "HEAD")
    return checkout(origin, "refs/pull/1/merge")


@pytest.mark.slow
def test_the_action_installs_itself_and_fails_a_breaking_pull_request(origin, tmp_path):
    origin.edit(RUSH, "").write("venv.py", "raise SystemExit(9)").write("pip.py", "raise SystemExit(9)")
    python = f"{sys.base_prefix}/bin/python3"  # A virtual environment may have no pip.
    context = {"github.action_path": ROOT, "steps.python.outputs.python-path": python}
    job = Job(tmp_path, pull_request(origin), context=context, GITHUB_BASE_REF="main")
    job.step("install").exits(0)
    assert job.context["steps.install.outputs.gate"].startswith(str(tmp_path))
    assert job.run().exits(1, "stable (v1.0.0)").out.count(REMOVED) == 1
    assert job.summary.read_text().startswith("Earlier\n#")
    assert "--rush" in job.summary.read_text()
    assert execute("git", "status", "--porcelain", cwd=job.workspace).out == ""


def test_the_action_passes_an_addition_in_a_full_clone(origin, tmp_path):
    clone = checkout(origin.edit(RUSH, ADDITION).commit(), depth=())
    Job(tmp_path, clone, GITHUB_BASE_REF="main", context={"inputs.only": "interface"}).run().exits(0, "1 addition")


@pytest.mark.parametrize(
    ("event", "context", "env"),
    [
        ("pull_request", {}, {"GITHUB_BASE_REF": "next"}),
        ("merge_group", {"github.event.merge_group.base_ref": "refs/heads/next"}, {}),
        ("push", {"github.event.repository.default_branch": "next"}, {"GITHUB_REF": "refs/heads/topic"}),
        ("pull_request", {"inputs.base-branch": "next"}, {"GITHUB_BASE_REF": "main"}),
    ],
)
@pytest.mark.sampled
def test_the_action_compares_with_the_branch_that_the_event_names(origin, tmp_path, event, context, env):
    origin.edit(RUSH, ADDITION).commit().git("branch", "next")
    clone = pull_request(origin.edit(ADDITION, RUSH), "next")
    Job(tmp_path, clone, event, context, **env).run().exits(1, "--gift was removed")


@pytest.mark.parametrize("forced", [False, True])
def test_a_push_to_the_base_branch_is_compared_with_where_it_stood(origin, tmp_path, forced):
    origin.edit(RUSH, ADDITION).merge()
    before = origin.append("# Last").merge().git("rev-parse", "main")
    if forced:
        origin.git("reset", "-q", "--hard", "HEAD^")
    clone = checkout(origin.edit(ADDITION, RUSH).merge())
    job = Job(tmp_path, clone, "push", {"github.event.before": before}, GITHUB_REF="refs/heads/main")
    job.run().exits(1, "--gift was removed")


def test_the_action_passes_tests_on_and_runs_the_gate_with_the_jobs_own_path(origin, tmp_path):
    gate = save(tmp_path / "gate", '#!/bin/sh\necho "$* in $INTERFACE_SNAPSHOT_CACHE with $PATH"\n')
    gate.chmod(0o755)
    job = Job(tmp_path, checkout(origin), context={"steps.install.outputs.gate": gate, "inputs.tests": "true"})
    job.step("fetch").exits(0)
    job.env["PATH"] = f"/for/the/gate{os.pathsep}{os.environ['PATH']}"
    job.step("check").exits(0, f"--tests in {tmp_path}/interface-snapshot with {BIN}")
    job.context["inputs.tests"] = "yes"
    job.step("check").exits(2, "true or false")


def test_the_first_push_of_a_branch_has_nothing_before_it(origin, tmp_path):
    job = Job(tmp_path, checkout(origin), "push", {"github.event.before": "0" * 40}, GITHUB_REF="refs/heads/main")
    job.step("fetch").exits(0)
    assert job.context["steps.fetch.outputs.base"] == "refs/remotes/origin/main"


def test_the_action_ends_with_status_2_when_there_is_no_verdict(origin, tmp_path):
    job = Job(tmp_path, pull_request(origin.append("syntax error")), GITHUB_BASE_REF="main")
    job.run().exits(2, "::error title=capture_failed::")
    assert "SyntaxError" in job.summary.read_text()


@pytest.mark.parametrize(
    ("event", "branch", "advice"),
    [
        ("pull_request_target", "main", "Run this on pull_request instead"),
        ("pull_request", "missing", "Check base-branch"),
        ("pull_request", "a $(touch injected)", "Set base-branch"),
    ],
)
def test_the_action_refuses_a_run_that_it_cannot_judge(origin, tmp_path, event, branch, advice):
    job = Job(tmp_path, checkout(origin), event, {"inputs.base-branch": branch})
    job.step("fetch").exits(2, "::error", advice)
    assert not (job.workspace / "injected").exists()


def test_the_token_replaces_a_kept_header_and_is_not_stored(origin, tmp_path):
    headers = []

    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            headers.append(self.headers.get_all("Authorization"))
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url, clone = f"http://127.0.0.1:{server.server_port}", checkout(origin)
        execute("git", "remote", "set-url", "origin", f"{url}/shop", cwd=clone).exits(0)
        execute("git", "config", f"http.{url}/.extraheader", "Authorization: Basic kept", cwd=clone).exits(0)
        config = (clone / ".git/config").read_text()
        job = Job(tmp_path, clone, context={"inputs.token": "t" * 90}, GITHUB_SERVER_URL=url, no_proxy="*")
        result = job.step("fetch")
        server.shutdown()
    result.exits(2, "contents: read")
    assert headers == [["Basic " + base64.b64encode(b"x-access-token:" + b"t" * 90).decode()]]
    assert (clone / ".git/config").read_text() == config


def test_inputs_reach_scripts_only_through_the_environment_and_all_are_documented():
    assert [name for name, step in STEPS.items() if "${{" in script_of(step)] == []
    assert [name for name, step in STEPS.items() if "inputs.token" in step] == ["fetch"]
    declared = set(re.findall(r"(?m)^  ([a-z-]+):\n    description", ACTION))
    assert declared == set(re.findall(r"inputs\.([a-z-]+)", ACTION))
    assert {name for name in declared if f"| `{name}` |" not in GUIDE} == set()


@pytest.mark.parametrize(("edit", "code"), [("", 1), (ADDITION, 0)])
def test_the_gitlab_recipe_judges_a_merge_request(origin, edit, code):
    lines = re.findall(r"    - (.*)\n", re.search(r"\n  script:\n((    - .*\n)+)", GUIDE)[1])
    origin.edit(RUSH, edit).commit().git("branch", "-m", "main", "trunk")
    clone = checkout(origin)
    result = execute("sh", "-ec", "\n".join(lines), cwd=clone, env={"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "trunk"})
    result.exits(code, "origin/trunk", "v1.0.0")
    assert (clone / "interface.md").exists()


@pytest.mark.parametrize(("edit", "stopped"), [("", True), (ADDITION, False)])
def test_the_hook_stops_a_break_and_captures_with_the_developers_python(repo, tmp_path, edit, stopped):
    hooks = (ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8")
    python, *argv = shlex.split(" ".join(re.search(r"entry: >-\n((    .*\n)+)", hooks)[1].split()))
    own = save(tmp_path / "hook/python", "#!/bin/sh\nexit 9\n")  # The hook's Python lacks the project's dependencies.
    line = f'PATH={shlex.quote(str(own.parent))}{os.pathsep}"$PATH" exec {shlex.join([str(BIN / python), *argv])}'
    for program in (own, save(repo.root / ".git/hooks/pre-commit", f"#!/bin/sh\n{line}\n")):
        program.chmod(0o755)
    result = execute("git", "commit", "-am", "Edit", cwd=repo.edit(RUSH, edit).root)
    result.exits(int(stopped), "--rush was removed" if stopped else "new flag --gift")
    assert repo.git("log", "-1", "--format=%s") == ("Change" if stopped else "Edit")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["ch"], ["changelog", "check"]),
        (["check", "--work"], ["--working-tree"]),
        (["check", "--format", "s"], ["sarif"]),
        (["ledger", "pro"], ["propose"]),
        (["explain", "flag_rem"], ["flag_removed"]),
        (["explain", ""], sorted(RULES)),
    ],
)
def test_bash_completes(tmp_path, words, expected):
    script = f"""
        {re.search(r"`(eval .*bash_source.*)`", GUIDE)[1]}
        COMP_WORDS=(interface-snapshot {shlex.join(words)}) COMP_CWORD={len(words)}
        [[ $(complete -p interface-snapshot) =~ -F\\ ([^ ]+) ]] && "${{BASH_REMATCH[1]}}" interface-snapshot
        printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    assert execute("bash", "-c", script, cwd=tmp_path).exits(0).out.split() == expected
