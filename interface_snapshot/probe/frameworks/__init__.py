"""The built-in adapters. Each is a module or package here, and a line in the registry."""

# An adapter is only loaded once the program imports one of the packages beside it, vendored or not.
REGISTRY = {
    "absl": ["absl"],
    "argparse": ["argparse"],
    "click": ["click", "_click", "asyncclick"],
    "cliff": ["cliff"],
    "cyclopts": ["cyclopts"],
    "jsonargparse": ["jsonargparse"],
    "optparse": ["optparse"],
    "traitlets": ["traitlets"],
    "tyro": ["tyro"],
}
