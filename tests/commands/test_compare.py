"""`compare` on published releases and executables, and `--used-in`."""

import http.server
import io
import json
import shutil
import sys
import tarfile
import threading
import zipfile

import pytest

from tests.support import Repo, run, save

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The programs are shell scripts.")

# Its parser is the `case`. The help is written by hand, so the two can disagree.
SHOP = """#!/bin/sh
for word; do
  [ "$pending" = size ] && case $word in small|large) ;; *) echo "no such size: $word" >&2; exit 2 ;; esac
  [ "$pending" ] && pending= && continue
  case $word in
  --help) help=1 ;;
  --rush|--wrap) ;;
  --size|--town) pending=${word#--} ;;
  *) echo "unknown flag: $word" >&2; exit 2 ;;
  esac
done
[ "$pending" ] && echo "--$pending needs a value" >&2 && exit 2
[ "$help" ] || exit 0
cat <<HELP
Usage: shop [options]

Options:
  --rush       Send it today
  --size SIZE  The box (choices: small, large)
  --town NAME  Where
  --wrap       As a gift
HELP
"""
WRAP = "  --wrap       As a gift\n"
WITHOUT_WRAP = SHOP.replace(WRAP, "").replace("|--wrap", "")


def compare(folder, old, new, *options, env=None):
    return run("compare", "--base", old, "--current", new, "--format", "json", *options, cwd=folder, env=env)


def executables(folder, new, *options):
    for name, text in (("shop-1", SHOP), ("shop-2", new)):
        save(folder / name, text).chmod(0o755)
    return compare(folder, "./shop-1", "./shop-2", "--script", "shop", *options)


def test_a_removal_is_confirmed_by_both_programs(tmp_path):
    [finding] = executables(tmp_path, WITHOUT_WRAP).exits(1).findings()
    assert (finding["kind"], finding["witness"]["seen_in"]) == ("flag_removed", "programs")


def test_the_advice_is_for_the_programs_user(tmp_path):
    for name, text in (("old", SHOP), ("new", WITHOUT_WRAP)):
        save(tmp_path / name / "shop", text).chmod(0o755)
    save(tmp_path / "a.sh", "shop --wrap\nshop --rush --wrap\n")
    result = run("compare", "--base", "old/shop", "--current", "new/shop", "--used-in", "a.sh", cwd=tmp_path)
    assert "ledger" not in result.exits(1, "a.sh:1", "a.sh:2", "As its user").out


def test_what_only_the_help_has_lost_does_not_block(tmp_path):
    new = SHOP.replace(WRAP, "").replace("small, large", "small").replace("--rush     ", "--rush WHEN")
    assert executables(tmp_path, new).exits(0).kinds("warnings") == {"base": ["flag_became_hidden"]}


def test_a_lost_choice_and_a_new_need_for_a_value_are_confirmed(tmp_path):
    new = SHOP.replace(", large", "").replace("|large", "").replace("--rush     ", "--rush WHEN")
    new = new.replace("--rush|", "").replace("--size|", "--size|--rush|")
    found = executables(tmp_path, new).exits(1).findings()
    assert {finding["flag"] for finding in found} == {"rush", "size"}
    assert all(finding["witness"]["confirmed"] for finding in found)


def test_only_a_break_that_a_line_meets_blocks(tmp_path):
    new = WITHOUT_WRAP.replace(", large", "").replace("|large", "")
    lines = ["shop --rush --size small", "shop --wrap --size large", "cat a | shop --size large", "shop --size $BOX"]
    save(tmp_path / "jobs/a.sh", "\n".join(lines))
    found = executables(tmp_path, new, "--used-in", "jobs").exits(1, "Read 4 lines of shop").findings()
    assert [finding["location"] for finding in found] == [{"file": "jobs/a.sh", "line": line} for line in (2, 3, 4)]


def test_snapshot_files_can_be_held_against_lines_even_if_they_are_executable(tmp_path):
    for name, text in (("old", SHOP), ("new", WITHOUT_WRAP)):
        save(tmp_path / "shop", text).chmod(0o755)
        save(tmp_path / name, run("generate", "./shop", cwd=tmp_path).exits(0).out).chmod(0o755)
    save(tmp_path / "a.sh", "shop --rush\n")
    compare(tmp_path, "old", "new", "--used-in", "a.sh").exits(0, "1 break that no line meets")


@pytest.mark.slow
def test_an_executable_can_be_compared_with_a_ref(tmp_path):
    policy = '[[cli]]\nname = "shop"\nexecutable = ["sh", "./shop.sh"]\n'
    repo = Repo(tmp_path / "repo", policy, files={"shop.sh": WITHOUT_WRAP, "pyproject.toml": None})
    save(tmp_path / "shop", SHOP).chmod(0o755)
    assert compare(repo.root, tmp_path / "shop", "HEAD").exits(1).kinds() == {"base": ["flag_removed"]}
    compare(repo.root, "HEAD", tmp_path / "shop").exits(0)


@pytest.mark.parametrize("side", ["pypi:==1", "npm:github:acme/shop", "npm:--global"])
def test_a_side_that_names_no_release_is_refused(tmp_path, side):
    compare(tmp_path, side, side).exits(2, "Write it like")


def wheel(folder, version, scripts, arguments):
    source = f"import argparse\ndef main():\n    p = argparse.ArgumentParser()\n    {arguments}\n    p.parse_args()\n"
    info = f"shop-{version}.dist-info"
    files = {
        "shop.py": source,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: shop\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": "[console_scripts]\n" + "".join(f"{name} = shop:main\n" for name in scripts),
    }
    path = folder / f"shop-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
        archive.writestr(f"{info}/RECORD", "".join(f"{name},,\n" for name in (*files, f"{info}/RECORD")))
    return f"pypi:shop @ {path.as_uri()}"


@pytest.mark.slow
def test_each_program_of_a_python_release_is_compared(tmp_path):
    old = wheel(tmp_path, "1", ["shop", "till"], 'p.add_argument("--rush", action="store_true")')
    new = wheel(tmp_path, "2", ["shop"], "pass")
    found = compare(tmp_path, old, new).exits(1).findings()
    assert [(each["kind"], each["path"]) for each in found] == [
        ("flag_removed", "shop"),
        ("console_script_removed", "till"),
    ]
    assert found[0]["witness"]["confirmed"]
    compare(tmp_path, old, new, "--script", "desk").exits(2, "among shop, till")


@pytest.fixture
def registry():
    """An npm registry with two releases of `shop`, whose install script would spoil the program."""
    tarballs, versions = {}, {}

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            body = tarballs.get(self.path) or json.dumps({"name": "shop", "versions": versions}).encode()
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        for version, text in (("1.0.0", SHOP), ("2.0.0", WITHOUT_WRAP)):
            package = {"name": "shop", "version": version, "bin": "cli", "scripts": {"postinstall": "echo > cli"}}
            versions[version] = package | {"dist": {"tarball": f"{url}/{version}.tgz"}}
            tarballs[f"/{version}.tgz"] = tarball({"package/package.json": json.dumps(package), "package/cli": text})
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield url
        server.shutdown()


def tarball(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("npm"), reason="It needs npm.")
def test_an_npm_release_is_installed_without_its_scripts(tmp_path, registry):
    env = {"npm_config_registry": registry, "NPM_CONFIG_REGISTRY": registry, "npm_config_cache": tmp_path / "cache"}
    result = compare(tmp_path, "npm:shop@1.0.0", "npm:shop@2.0.0", env=env).exits(1)
    assert result.kinds() == {"base": ["flag_removed"]}


GROUP = """#!/bin/sh
case "$1" in
order) printf 'Usage: shop order [options]\\n\\nOptions:\\n  --rush  Today\\n' ;;
refund) printf 'Usage: shop refund [options]\\n\\nOptions:\\n  --all  Everything\\n' ;;
--help) printf 'Usage: shop <command>\\n\\nCommands:\\n  order   Buy\\n  refund  Return\\n' ;;
*) echo "unknown command: $1" >&2; exit 2 ;;
esac
"""


@pytest.mark.parametrize(("kept", "kind"), [("refund)", "command_became_hidden"), ("return)", "command_removed")])
def test_a_command_that_left_the_help_is_removed_only_if_it_is_refused(tmp_path, kept, kind):
    for name, text in (("old", GROUP), ("new", GROUP.replace("  refund  Return\\n", "").replace("refund)", kept))):
        save(tmp_path / name / "shop", text).chmod(0o755)
    result = compare(tmp_path, "old/shop", "new/shop").exits(int(kind == "command_removed"))
    assert [finding["kind"] for finding in result.findings() or result.findings("warnings")] == [kind]
    assert all(finding["witness"]["confirmed"] for finding in result.findings())
