from tests.probe.frameworks.programs import Program

PROGRAM = Program("""
    import getopt, sys
    def main():
        options, files = getopt.gnu_getopt(sys.argv[1:], "hvqo:", ["help", "verbose", "output=", "dry-run"])
        if ("--help", "") in options:
            print("usage: shop [options] file...\\n\\nOptions:\\n  --verbose  Say more.\\n  --output FILE  Where.")
            return
        sys.exit("acted")
""")


def test_the_snapshot_and_the_real_parser_agree():
    replays = PROGRAM.agrees(["", "-vofile a", "a --out=x --dry"], ["-x", "-o", "--verbose=1"])
    assert (replays["-vofile a"].values, replays["-vofile a"].extras) == ({"-v": [True], "-o": ["file"]}, ["a"])


def test_breaks_block_although_the_help_is_stale():
    edits = [('"hvqo:"', '"hv:o:"'), ('"verbose", ', ""), ("gnu_getopt", "getopt")]
    assert PROGRAM.breaks(*edits) == {
        "q: flag_removed",
        "v: flag_no_opt_changed",
        "v: flag_type_changed",
        "verbose: flag_removed",
        ": parser_setting_changed",
    }


def test_additions_and_another_order_pass():
    assert not PROGRAM.breaks(('"hvqo:"', '"o:qnvh"'), ('"dry-run"', '"dry-run", "name="'), ("Say more", "Talk"))
