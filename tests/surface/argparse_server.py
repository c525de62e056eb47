"""Run by another Python: prints its argparse's traits, then answers each request to parse a line.

A request and its answer are one line of JSON each. The answer is null for a refused line.
"""

import argparse
import functools
import json
import runpy
import sys


@functools.lru_cache(maxsize=4)
def load(source):
    names = {"argparse": argparse}
    exec(source, names)
    return names


def parse(source, argv):
    names = load(source)
    try:
        result = getattr(names["main"], names["METHOD"])(argv)
    except SystemExit:
        return None
    namespace, extras = result if "known" in names["METHOD"] else (result, [])
    return vars(namespace), extras


argparse.ArgumentParser.error = lambda *_: sys.exit(2)  # Wording the error would take most of the time.
print(json.dumps(runpy.run_path(sys.argv[1])["traits"]()), flush=True)
for request in sys.stdin:
    print(json.dumps(parse(*json.loads(request))), flush=True)
