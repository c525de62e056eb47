"""A CLI that pages through ROWS in every way. The tool's name is its strategy."""

import argparse
import json
import sys

# The gap is wider than a window, and 0 is a cursor too.
ROWS = [{"id": number} for number in (-1, 0, 1, 2, 20, 21, 22)]


def answer(options):
    size, start = options.limit, 0
    if options.tool == "window":
        return {"rows": [row for row in ROWS if options.low <= row["id"] <= options.high - options.open][:size]}
    if options.tool == "page":
        start = (options.at - 1) * size
    elif options.tool in ("offset", "token"):
        start = options.at or 0
    elif options.at is not None:
        start = ROWS.index({"id": options.at}) + (options.tool == "seek")
    more = options.endless or start + size < len(ROWS)
    totals = {"items": len(ROWS), "pages": -(-len(ROWS) // size)}
    return {"rows": ROWS[start : start + size], "next": start + size if more else None, "totals": totals}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("tool")
    parser.add_argument("--limit", type=int, default=3)
    parser.add_argument("--endless", action="store_true")
    parser.add_argument("--open", action="store_true")
    for name in ("--at", "--low", "--high"):
        parser.add_argument(name, type=int)
    json.dump(answer(parser.parse_args()), sys.stdout)
