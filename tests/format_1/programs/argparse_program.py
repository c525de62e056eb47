import argparse
import os
import pathlib


def size(text):
    return int(text[:-1]) * 1024 if text.endswith("k") else int(text)


def main():
    parser = argparse.ArgumentParser(prog="shop")
    parser.add_argument("--version", action="version", version="1")
    parser.add_argument("--debug", action="store_true", default=bool(os.environ.get("SHOP_DEBUG")))
    parser.add_argument("--region", default=os.environ.get("SHOP_REGION", "eu"))
    parser.add_argument("-v", action="count")
    commands = parser.add_subparsers(dest="command", required=True)
    pack = commands.add_parser("pack", aliases=["p"])
    pack.add_argument("folders", nargs="*", type=pathlib.Path, default=[pathlib.Path.home()])
    pack.add_argument("--buffer", type=size, default="4k")
    pack.add_argument("--columns", nargs="+", default=["name", "size"])
    pack.add_argument("--proxy", nargs="?", const=None, default="")
    pack.add_argument("--jobs", type=int, default=os.cpu_count())
    pack.set_defaults(compression="gzip", quiet=True, run=print)
    parser.parse_args()
