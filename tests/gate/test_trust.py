import json
import tomllib
from codecs import BOM_UTF8

import jsonschema
import pytest

from interface_snapshot.errors import PolicyError
from interface_snapshot.ledger.entries import COMMANDS, FLAGS, REVIEWED
from interface_snapshot.policy.file import parse_policy
from tests.gate.changes import remove, rename
from tests.ledger.records import MOVE, RENAME, REVIEW, document
from tests.support import CURRENT, POLICY, PROGRAM, PYPROJECT, ROOT, Repo

LOOSE = '[severity]\nflag_removed = "warn"\n'
FULL = f"""checker = "tools/gate"
approval = "same-change"
{CURRENT}target = "shop.cli:main"
directory = ["new", "."]
env = {{ MODE = "ci" }}
schema = {{ derived = true, overlay = "policy/tools.toml" }}
{LOOSE}[evidence]
tokens = {{ "shop.alias" = ["src/shop/base.py"] }}
"""


@pytest.mark.parametrize("more", [LOOSE, 'exclude = ["shop order"]\n', 'target = "shop.decoy:main"\n'])
def test_a_change_cannot_loosen_its_own_policy(repo, more):
    result = remove(repo).write("src/shop/decoy.py", PROGRAM).write(POLICY, CURRENT + more).check().exits(1)
    assert result.kinds("warnings") == {"base": ["policy_changed"]}


@pytest.mark.parametrize("more", [LOOSE, 'exclude = ["shop order"]\n'])
def test_the_bases_policy_applies(tmp_path, more):
    remove(Repo(tmp_path, CURRENT + more)).check().exits(0)


def test_an_old_fork_cannot_revive_a_loose_policy_but_a_comment_is_no_change(tmp_path):
    repo = remove(Repo(tmp_path, CURRENT + LOOSE)).commit()
    repo.git("checkout", "-q", "main")
    repo.append("# A comment.", POLICY).check("--candidate-ref=topic").exits(0)
    repo.write(POLICY, CURRENT).check("--candidate-ref=topic").exits(2, "Merge main")


@pytest.mark.parametrize("name", [POLICY, FLAGS])
def test_what_judges_the_next_change_must_stay_a_readable_file(tmp_path, name):
    repo = Repo(tmp_path, files={FLAGS: document()})
    (repo.root / name).rename(repo.root / "elsewhere")
    repo.check().exits(2, f"deletes {name}")
    (repo.root / name).symlink_to("../elsewhere")
    repo.check().exits(2, "symbolic link")
    (repo.root / name).unlink()
    repo.write(name, "[oops").check().exits(2, name)


def test_adoption_says_where_the_cli_is_and_grants_nothing(tmp_path):
    repo = Repo(tmp_path, policy=None)
    repo.write(POLICY, CURRENT).write(FLAGS, document(RENAME)).check().exits(2, "adopts the gate")
    repo.write(FLAGS, document()).check().exits(0, "has no policy")
    grasping = f'require_stable = false\ntag_prefix = "none-"\n{CURRENT}exclude = ["shop order"]\n{LOOSE}'
    assert list(remove(repo).write(POLICY, grasping).check().exits(1).kinds()) == ["base", "stable"]


def test_the_merge_bases_checker_gives_the_verdict(tmp_path):
    package = PYPROJECT.replace('shop = "shop.cli:main"', 'interface-snapshot = "judge:main"').replace(
        '"shop"', '"judge"'
    )
    code = "tools/gate/src/judge/__init__.py"
    judge = (
        "import os, sys\ndef main():\n    print(os.environ['INTERFACE_SNAPSHOT_JUDGE'], *sys.argv[1:])\n    return 1\n"
    )
    policy = f'checker = "tools/gate"\nfrom_a_newer_version = true\n{CURRENT}'
    repo = Repo(tmp_path, policy, files={"tools/gate/pyproject.toml": package, code: judge})
    result = repo.write(code, "def main(): ...").write(POLICY, CURRENT).check("--no-cache").exits(1)
    base, head = repo.git("rev-parse", "main", "HEAD").split()
    assert result.out == f"{base} check --format json --no-cache --base-ref {base} --candidate-ref {head}\n"
    repo.write(code, "raise RuntimeError('broken')").write(POLICY, policy).merge()
    repo.check("--output=report").exits(2, "gave no verdict")


def test_a_checker_that_cannot_be_installed_is_no_pass(tmp_path):
    Repo(tmp_path, 'checker = "src"\n' + CURRENT).check().exits(2, "Cannot run the checker `src`")


def test_evidence_stays_in_the_framework(tmp_path):
    bridge = "src/shop/base.py"
    policy = f'{CURRENT}[evidence]\nbridges = ["{bridge}"]\ntokens = {{ "shop.alias" = ["{bridge}"] }}\n'
    repo = Repo(tmp_path, policy, files={bridge: 'KEY = "shop.alias"\n'})
    repo.append("# edited", bridge).write("tests/test_it.py", '"shop.alias"').check().exits(0)
    repo.write(COMMANDS, document(MOVE)).check().exits(2, bridge)
    repo.branch().append('FORGED = "shop.alias"').check().exits(2, "src/shop/cli.py")


def test_a_broken_main_can_be_mended_but_not_used_as_cover(repo):
    repo.append("import not_there").merge().edit("import not_there", "").check().exits(0, "stands in")
    assert list(remove(repo).check().exits(1).kinds()) == ["base", "stable"]


def test_a_stand_in_does_not_void_what_the_breaking_commit_consumed(repo):
    repo.write(FLAGS, document(RENAME)).write(REVIEWED, document(REVIEW)).merge()
    repo.write(FLAGS, document(RENAME, state="consumed")).write(REVIEWED, document(REVIEW, state="consumed"))
    remove(rename(repo)).append("import not_there").merge().edit("import not_there", "").check().exits(0, "stands in")


@pytest.mark.parametrize(("name", "damage"), [(FLAGS, document(RENAME, RENAME)), (POLICY, CURRENT + "typo = 1\n")])
@pytest.mark.sampled
def test_a_file_that_was_merged_broken_can_be_mended_but_not_used_as_cover(tmp_path, name, damage):
    repo = Repo(tmp_path, files={FLAGS: document()})
    sound = repo.read(name)
    repo.write(name, damage).merge().check().exits(2, name)
    repo.write(name, sound).check().exits(0, "So the version at")
    remove(repo).check().exits(1)


@pytest.mark.parametrize(
    ("line", "cause"),
    [('checker = "tools/gaet"', "no folder tools/gaet"), ('tag_prefix = "x-"', "no tag such as x-v1")],
)
def test_a_policy_that_would_lock_main_does_not_pass(repo, line, cause):
    repo.write(POLICY, f"{line}\n{CURRENT}").check().exits(2, cause)


@pytest.mark.parametrize(
    "table", [CURRENT + 'file = "cli.json"\n', CURRENT.replace("shop", "till") + 'file = "till.json"\n']
)
def test_adoption_cannot_call_an_old_cli_new(tmp_path, table):
    repo = remove(Repo(tmp_path, policy=None)).write(POLICY, table)
    for name, file in (("shop", "cli.json"), ("till", "till.json")):
        repo.run("generate", "shop.cli:main", f"--name={name}", f"--output={file}").exits(0)
    assert repo.check().exits(1).kinds() == {"base": ["flag_removed"], "stable": ["flag_removed"]}


def test_adoption_cannot_choose_an_older_release(tmp_path):
    repo = Repo(tmp_path, policy=None, tag="old-1.0").merge("v2.0.0").write(POLICY, 'tag_prefix = "old-"\n' + CURRENT)
    assert repo.check().exits(0).json["revisions"]["stable"]["ref"] == "v2.0.0"


def test_a_broken_release_says_how_to_withdraw_it(repo):
    repo.append("import not_there").merge("v1.1.0").edit("import not_there", "").check().exits(2, "withdrawn/")
    repo.git("tag", "withdrawn/v1.1.0")
    repo.check().exits(0)


def test_a_new_cli_must_capture_and_is_then_new_to_the_release(repo):
    repo.write(POLICY, CURRENT + CURRENT.replace("shop", "till")).check().exits(2, "Cannot capture till")
    repo.edit("scripts = { ", 'scripts = { till = "shop.cli:main", ', "pyproject.toml").check().exits(0, "till is new")
    result = remove(repo.merge()).check().exits(1, "till is new since stable")
    assert [f["path"] for f in result.findings()] == ["shop order", "shop order", "till order"]


def test_a_policy_reads_the_same_however_it_is_saved_and_suits_the_editors_schema():
    assert parse_policy(BOM_UTF8 + FULL.replace("\n", "\r\n").encode(), "p") == parse_policy(FULL.encode(), "p")
    validator = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/schemas/policy.schema.json").read_bytes()))
    assert validator.is_valid(tomllib.loads(FULL)) and validator.is_valid(tomllib.loads((ROOT / POLICY).read_text()))
    assert not validator.is_valid(tomllib.loads(FULL.replace("flag_removed", "flag_remove")))
    assert not validator.is_valid(tomllib.loads(FULL.replace("target", "targt")))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "missing required field `cli`"),
        ('base = "HEAD"\n' + CURRENT, "unknown field `base`"),
        (CURRENT + "timeout = 0", "$.cli[0].timeout"),
        (CURRENT + 'directory = "../up"', "$.cli[0].directory: Expected `str`. Write a relative path"),
        (CURRENT.replace("current", "Current"), "Write 'current' or 'isolated'."),
        (CURRENT + "Extra = []", "Did you mean `extras`?"),
        (CURRENT + '[severity]\nflag_removed = "off"', "Write 'block' or 'warn'."),
        (CURRENT + 'exclude = ["shop"]', "$.cli[0].exclude"),
        (CURRENT + 'file = "a"\ncommand = ["b"]', "only one of"),
        (CURRENT + "schema = {}", "exactly one of"),
        (CURRENT + CURRENT, "$.cli[1].name"),
        (CURRENT + '[severity]\nflag_remove = "warn"', "did you mean flag_removed?"),
        ('checker = "interface-snapshot>=1"\n' + CURRENT, "pinned"),
        ("[[cli]\n", "line 1"),
    ],
)
def test_a_bad_policy_is_refused_with_the_place_and_the_cause(text, message):
    with pytest.raises(PolicyError) as refusal:
        parse_policy(text.encode(), "the.toml")
    assert str(refusal.value).startswith("the.toml: ") and message in str(refusal.value)
