"""Ask the probe to describe a Python program, or to replay command lines through its parsers."""

from interface_snapshot.capture.probing.describing import Answer, describe
from interface_snapshot.capture.probing.replaying import replay
from interface_snapshot.runner.launching import Launch

__all__ = ["Answer", "Launch", "describe", "replay"]
