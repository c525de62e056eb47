import shlex
import sys

import pytest

from interface_snapshot.service.tools import runtime
from tests.service.builders import Served, cobra, code, command, ids, option, warnings, write_snapshot

STATIC = [command("acme"), command("acme a", *(option(f"flag-{n}") for n in range(80))), command("acme b")]


def probing(folder, source):
    return Served.of(folder, {"probe": {"live": shlex.join([sys.executable, "-c", source])}}, acme=STATIC)


def installed(folder, commands):
    return probing(folder, f"print(open({str(write_snapshot(folder / 'live.json', commands))!r}).read())")


@pytest.mark.parametrize(
    ("commands", "compatibility", "items"),
    [
        (STATIC, "compatible", []),
        (
            [*STATIC, command("acme c")],
            "compatible",
            [("acme::acme c", [{"kind": "command_added", "blocking": False}])],
        ),
        (STATIC[:2], "refresh_required", [("acme::acme b", [{"kind": "command_removed", "blocking": True}])]),
    ],
)
def test_the_installed_cli_is_compared_with_the_served_one(tmp_path, commands, compatibility, items):
    result = installed(tmp_path, commands).query_runtime(environment="live")
    assert [(item["id"], item["facts"]) for item in result["items"]] == items
    assert result["observation"] == {
        "runtimeRevision": result["meta"]["view"]["runtimeRevision"],
        "observedAgainstStaticRevision": result["meta"]["staticRevision"],
        "compatibility": compatibility,
    }


def test_a_capture_that_says_less_is_not_called_compatible(tmp_path):
    snapshot = cobra("acme", "acme a", "acme b")
    snapshot["commands"][1]["local_flags"] = [{"name": flag.name, "type": "string"} for flag in STATIC[1].flags]
    result = installed(tmp_path, snapshot).query_runtime(environment="live")
    assert (result["observation"]["compatibility"], warnings(result)) == ("unknown", ["incomplete_capture"])


def test_oversized_facts_are_skipped_but_still_judged(tmp_path):
    result = installed(tmp_path, [command("acme"), command("acme a"), command("acme b")]).query_runtime(
        environment="live"
    )
    assert (ids(result), warnings(result)) == ([], ["CG_BUDGET_EXCEEDED"])
    assert result["observation"]["compatibility"] == "refresh_required"


def test_a_cursor_is_bound_to_what_was_observed(tmp_path):
    served = installed(tmp_path, STATIC[:1])
    first, second = served.pages("query_runtime", environment="live", limit=1)
    assert ids(first, second) == ["acme::acme a", "acme::acme b"]
    write_snapshot(tmp_path / "live.json", STATIC[:2])
    assert code(served.query_runtime(environment="live", limit=1, cursor=first["nextCursor"])) == "REVISION_MISMATCH"


def test_a_caller_can_name_only_a_configured_probe(tmp_path):
    error = installed(tmp_path, STATIC).query_runtime(environment=sys.executable)["error"]
    assert (error["code"], error["details"]) == ("CG_RUNTIME_DISABLED", {"environments": ["live"]})


@pytest.mark.parametrize(
    ("source", "cause"),
    [("exit('Broken')", "status 1. Broken"), ("print('{}')", "known formats"), ("import time; time.sleep(60)", "1 s")],
)
def test_a_failed_probe_is_unavailable(tmp_path, monkeypatch, source, cause):
    monkeypatch.setattr(runtime, "_PROBE_SECONDS", 1 if "sleep" in source else 60)
    result = probing(tmp_path, source).query_runtime(environment="live")
    assert code(result) == "RUNTIME_UNAVAILABLE" and cause in result["error"]["message"]
