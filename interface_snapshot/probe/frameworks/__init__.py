"""The built-in adapters. Each is a module or package here, and a line in the registry."""

# An adapter is only loaded once the program imports one of the packages beside it, vendored or not.
REGISTRY = {
    "absl": ["absl"],
    "argparse": ["argparse"],
    "cleo": ["cleo"],
    "click": ["click", "_click", "asyncclick"],
    "cliff": ["cliff"],
    "clikit": ["clikit"],
    "cyclopts": ["cyclopts"],
    "docopt": ["docopt"],
    "fire": ["fire"],
    "getopt": ["getopt"],
    "invoke": ["invoke"],
    "jsonargparse": ["jsonargparse"],
    "optparse": ["optparse"],
    "plumbum": ["plumbum"],
    "pydantic_settings": ["pydantic_settings"],
    "traitlets": ["traitlets"],
    "tyro": ["tyro"],
}
