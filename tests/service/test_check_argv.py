import pytest
from msgspec.structs import replace

from interface_snapshot.surface.model import Accepts
from tests.service.builders import (
    CLICK,
    CURRENT,
    DIALECTS,
    Served,
    cobra,
    command,
    group,
    move,
    option,
    rename,
    switch,
    warnings,
    write_acme,
)


def check(served, line):
    return served.check_argv(argv=line.split())


def legacy(token, replacement):
    return {"code": "legacy_spelling", "token": token, "replacedBy": replacement}


def test_a_valid_line_names_its_canonical_command(acme):
    result = check(acme, "-v j ls")
    assert result.pop("meta")["completeness"] == "complete"
    assert result == {"valid": True, "id": "acme::acme job list", "problems": []}


@pytest.mark.parametrize(
    ("line", "code", "token", "advice"),
    [
        ("shp", "unknown_command", "shp", {"hint": "Did you mean `ship`?"}),
        ("zzz", "unknown_command", "zzz", {}),
        ("acme ship", "unknown_command", "acme", {"hint": "Leave the root word out."}),
        ("labs try", "unknown_command", "labs", {"hint": "The previous revision had this command; see list_changes."}),
        ("job show", "unknown_command", "show", {"replacedBy": "acme::acme job list"}),
        ("job", "not_runnable", "job", {"hint": "Add a subcommand: list."}),
        ("job list --all", "unknown_flag", "--all", {"hint": "The previous revision had this flag; see list_changes."}),
        ("post --txt=a", "unknown_flag", "--txt", {"hint": "Did you mean `--text`?"}),
        ("post -v", "unknown_flag", "-v", {"hint": "It belongs to `acme`; put it right after that command."}),
        ("task start --lane=a", "unknown_flag", "--lane", {"replacedBy": "--queue"}),
        ("reply --text=a", "unknown_flag", "--text", {"replacedBy": "--body"}),
        ("post --text", "missing_value", "--text", {}),
        ("ship --token t --speed warp", "invalid_value", "warp", {"hint": "--speed takes: slow, fast."}),
        ("ship --token t --boxes 9", "invalid_value", "9", {"hint": "--boxes takes: int, at least 1, below 9."}),
        ("ship", "missing_required", "--token", {"hint": "Give it, or set ACME_TOKEN when running the command."}),
        ("ship --token t --air --sea", "conflicting_flags", "--air --sea", {}),
        ("post extra", "unexpected_argument", "extra", {}),
    ],
)
def test_a_refusal_names_the_word_and_the_way_out(acme, line, code, token, advice):
    result = check(acme, line)
    assert (result["valid"], result["problems"]) == (False, [{"code": code, "token": token, **advice}])
    assert ("id" in result) == (code != "unknown_command")


@pytest.mark.parametrize("dialect", DIALECTS)
def test_legacy_lines_are_rewritten_in_every_dialect(tmp_path, dialect):
    served = Served(**write_acme(tmp_path, dialect=dialect))
    expected = {
        "ship --token --item=x": None,  # A value, or an error, but no flag to rewrite.
        "ship --token t --item a": "ship --token t --sku a",
        "ship --item=a=b --token=--item": "ship --sku=a=b --token=--item",
        "ship --token t --item=": "ship --token t --sku=",
        "ship --token t -qi a": "ship --token t -q --sku a",
        "ship --token t -qiabc": "ship --token t -q --sku=abc",
        "j run -l a -- --line": "task start --queue a -- --line",
        "job run --lane=a -q one two": "task start --queue=a -q one two",
        "job run --help": "task start --help",
        "post --thread --text hi": "reply --body hi",
        "post -tq": "reply -q",
    }
    rewritten = {line: check(served, line).get("rewritten") for line in expected}
    assert rewritten == {line: new and new.split() for line, new in expected.items()}


def test_a_rename_then_a_move_gives_the_final_names(acme):
    result = check(acme, "-v job --region eu run --line a")
    assert (result["valid"], result["id"]) == (True, "acme::acme job run")
    assert result["problems"] == [legacy("run", "acme::acme task start"), legacy("--line", "--queue")]
    assert result["rewritten"] == ["-v", "task", "--region", "eu", "start", "--queue", "a"]


def test_an_abbreviated_legacy_flag_is_rewritten(tmp_path):
    served = Served(**write_acme(tmp_path, dialect="argparse"))
    assert check(served, "ship --tok t --ite=a")["rewritten"] == ["ship", "--tok", "t", "--sku=a"]


def test_an_extraction_applies_only_while_its_switch_is_on(tmp_path):
    served = Served(**write_acme(tmp_path, dialect="cobra"))
    assert check(served, "--thread=true post")["problems"] == [legacy("--thread", "acme::acme reply")]
    assert check(served, "--thread=true post")["rewritten"] == ["reply"]
    assert check(served, "post --thread --thread=false")["problems"] == []


def test_an_invalid_line_is_not_rewritten(acme):
    result = check(acme, "ship --item a")
    assert [problem["code"] for problem in result["problems"]] == ["missing_required", "legacy_spelling"]
    assert (result["valid"], "rewritten" in result) == (False, False)


def test_a_line_whose_meaning_would_change_is_not_rewritten(tmp_path):
    current = [replace(each, local_flags=()) if each.path == "acme task" else each for each in CURRENT]
    served = Served(**write_acme(tmp_path, current))
    for line in ("job --region eu run", "ship --token t --item a --sku b"):
        result = check(served, line)
        assert (result["valid"], "rewritten" in result, warnings(result)) == (True, False, ["not_rewritten"])
        assert result["meta"]["completeness"] == "partial"


def test_a_negation_stays_a_negation(tmp_path):
    old = switch("colour", negations=("--no-colour",), hidden=True, alias_of="color")
    served = Served.of(tmp_path, acme=[command("acme", switch("color", negations=("--no-color",)), old)])
    result = check(served, "--no-colour")
    assert (result["problems"], result["rewritten"]) == ([legacy("--no-colour", "--no-color")], ["--no-color"])


def test_moves_are_followed_to_the_end(tmp_path):
    current = [
        group("acme"),
        command("acme a", option("x"), hidden=True),
        command("acme b", option("y"), hidden=True),
        command("acme c d", option("z")),
        group("acme c"),
    ]
    moves = [move("acme a", "acme b", x="y"), move("acme b", "acme c d", y="z")]
    served = Served(**write_acme(tmp_path, current, moves=moves))
    assert check(served, "a --x 1")["rewritten"] == ["c", "d", "--z", "1"]


@pytest.mark.parametrize("state", ["pending", "consumed"])
def test_a_record_says_nothing_until_the_command_is_retired(tmp_path, state):
    current = [group("acme"), command("acme a"), command("acme b")]
    served = Served(**write_acme(tmp_path, current, moves=[move("acme a", "acme b", state)]))
    assert check(served, "a")["problems"] == []


def test_the_ledger_still_names_what_replaces_something_removed(tmp_path):
    current = [group("acme"), command("acme new", option("sku"))]
    records = {"moves": [move("acme old one", "acme new")], "renames": [rename("acme new", "item", "sku")]}
    served = Served(**write_acme(tmp_path, current, **records))
    assert check(served, "old one")["problems"][0]["replacedBy"] == "acme::acme new"
    assert check(served, "new --item=a")["problems"][0]["replacedBy"] == "--sku"


def test_cobra_takes_no_stray_word_at_its_root_or_for_a_lost_command(tmp_path):
    current = cobra("acme", "acme get", "acme get pods")
    served = Served(**write_acme(tmp_path, current, cobra("acme", "acme get", "acme get nodes")))
    for line in ("nope --wide", "get nodes --wide"):
        assert [problem["code"] for problem in check(served, line)["problems"]] == ["unknown_command"]
    unsure = check(served, "get pod")
    assert (unsure["valid"], warnings(unsure)) == (True, ["unchecked_arguments"])
    assert unsure["meta"]["warnings"][0]["message"].endswith("Did you mean `pods`?")


def test_an_answer_over_the_budget_fails(acme):
    assert acme.check_argv(argv=["x" * 25_000])["error"]["code"] == "CG_BUDGET_EXCEEDED"


def test_asking_for_the_version_needs_no_subcommand(tmp_path):
    served = Served.of(tmp_path, acme=[group("acme", switch("version"), switch("quiet")), command("acme run")])
    assert (check(served, "--version")["valid"], check(served, "--quiet")["valid"]) == (True, False)


def test_an_empty_line_goes_to_the_default_command(tmp_path):
    root = command("acme", settings=replace(CLICK, default_command="run"))
    served = Served.of(tmp_path, acme=[root, command("acme run", option("queue", required=True))])
    assert [problem["code"] for problem in check(served, "")["problems"]] == ["missing_required"]


def test_what_the_snapshot_cannot_judge_is_valid_with_a_warning(tmp_path):
    stage = option("stage", accepts=Accepts(choices=("push",), converter="stage_name"))
    converting = Served.of(tmp_path, acme=[command("acme", stage)])
    excluding = Served.of(tmp_path, go=cobra("go", "go run") | {"rules": {"excluded_command_subtrees": ["go help"]}})
    for result in (check(converting, "--stage nope"), check(excluding, "help run")):
        assert (result["valid"], warnings(result)) == (True, ["unchecked_arguments"])
    assert warnings(check(converting, "--stage push")) == []
