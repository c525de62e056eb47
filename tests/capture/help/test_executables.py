"""Programs in other languages, through the real command."""

import os
import sys

import pytest

from tests.commands.test_compare import SHOP as STRICT_SHOP
from tests.commands.test_compare import WITHOUT_WRAP, WRAP
from tests.support import Repo, run, save

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The program is a shell script.")

POLICY = '[[cli]]\nname = "shop"\nbuild = ["sh", "build.sh"]\nexecutable = ["out/shop"]\n'
BUILD = "mkdir out && cp shop.sh out/shop && chmod +x out/shop\n"
SHOP = """#!/bin/sh
case "$1" in
--version) echo "shop 4.5.6" ;;
order) cat <<HELP
Usage: shop order [OPTIONS]

Options:
  -r, --rush         Send it today
      --count <N>    How many [default: 3]
      --size <SIZE>  The box [possible values: small, large]
      --book <FILE>  Where orders go, in $PWD [default: $HOME/orders]
      --id <ID>      Its number [default: $$-$(date +%d)]
      --agent <TEXT> Who asks [default: shop/4.5.6]
HELP
;;
*) cat <<HELP
shop 4.5.6, started as $0

Usage: shop <COMMAND>

Commands:
  order  Place an order

Options:
  -V, --version  Print the version
HELP
esac
"""


@pytest.fixture
def shop(tmp_path):
    return Repo(tmp_path, POLICY, files={"shop.sh": SHOP, "build.sh": BUILD, "pyproject.toml": None})


def program_in(folder, text=SHOP):
    save(folder / "shop", text).chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


def test_other_words_and_another_version_are_no_change(shop):
    reworded = SHOP.replace("4.5.6", "4.6.0").replace("How many", "The number, unlike\n" + " " * 21 + "--total")
    result = shop.write("shop.sh", reworded).commit().check().exits(0, "Read from help alone")
    assert result.kinds() == result.kinds("warnings") == {}


def test_what_the_help_states_is_compared(shop):
    changed = SHOP.replace("-r, --rush ", "    --now  ").replace("default: 3", "default: 4").replace(", large", "")
    kinds = shop.write("shop.sh", changed).commit().check().exits(1).kinds()
    assert sorted(kinds["base"]) == ["choices_narrowed", "flag_default_changed", "flag_removed"]


def test_help_that_now_crashes_blocks(shop):
    result = shop.edit("order) cat", "order) kill -SEGV $$; cat", "shop.sh").commit().check().exits(1)
    assert "help_broken" in result.kinds()["base"]


def test_an_excluded_command_is_neither_compared_nor_a_gap(tmp_path):
    files = {"shop.sh": SHOP, "build.sh": BUILD, "pyproject.toml": None}
    shop = Repo(tmp_path, POLICY + 'exclude = ["shop order"]\n', files=files)
    assert "shop order" not in shop.edit("--rush", "--fast", "shop.sh").commit().check().exits(0).out


def test_a_failed_build_is_no_pass(shop):
    shop.write("build.sh", "echo no compiler >&2; exit 3").commit().check().exits(2, "status 3", "no compiler")


def test_a_program_on_path_gives_the_same_bytes_anywhere(tmp_path):
    first, second = (run("generate", "shop", cwd=tmp_path, env=program_in(tmp_path / name)) for name in ("a", "b"))
    first.exits(0, "Read from help alone: `shop` and the 1 command below it.")
    assert first.out == second.out and "4.5.6" not in first.out and str(tmp_path) not in first.out
    defaults = {flag["name"]: flag.get("default") for flag in first.json["commands"][1]["local_flags"]}
    assert defaults == {"agent": None, "book": "~/orders", "count": "3", "id": None, "rush": None, "size": None}


def test_a_program_is_confined_while_it_is_asked(tmp_path):
    env = program_in(tmp_path / "bin", SHOP.replace("case", f"touch {tmp_path}/mark\ncase", 1))
    run("generate", "shop", cwd=tmp_path, env=env).exits(0)
    assert not (tmp_path / "mark").exists()


def test_a_program_without_help_fails(tmp_path):
    env = program_in(tmp_path, "#!/bin/sh\necho Done.\n")
    run("generate", "shop", cwd=tmp_path, env=env).exits(2, "neither a parser nor usable help")


def test_a_subcommands_lost_flag_has_a_witness_that_no_run_confirms_where_any_flag_passes(shop):
    [finding, _] = shop.edit("--count <N>", "--total <N>", "shop.sh").check().exits(1, "the help stands").findings()
    assert finding["witness"]["argv"][:2] == ["order", "--count"]
    assert not finding["witness"]["confirmed"]


@pytest.mark.slow
def test_the_removal_of_a_flag_that_an_earlier_release_hid_is_seen(tmp_path):
    shop = Repo(tmp_path, POLICY, files={"shop.sh": STRICT_SHOP, "build.sh": BUILD, "pyproject.toml": None})
    assert shop.edit(WRAP, "", "shop.sh").check().exits(1).kinds()["base"] == ["flag_became_hidden"]
    shop.merge("v1.1.0").write("shop.sh", WITHOUT_WRAP)
    assert shop.check().exits(1).kinds() == {"base": ["flag_removed"], "stable": ["flag_removed"]}


def test_a_program_finds_the_others_of_its_environment(tmp_path):
    save(tmp_path / "env/pyvenv.cfg", "")
    save(tmp_path / "env/bin/real-shop", SHOP).chmod(0o755)
    save(tmp_path / "env/bin/shop", '#!/bin/sh\nexec real-shop "$@"\n').chmod(0o755)
    run("generate", "./env/bin/shop", cwd=tmp_path).exits(0, "shop order")
