"""Ask the probe to describe a Python program, or to replay command lines through its parsers."""

from interface_snapshot.capture.launching import Launch
from interface_snapshot.capture.probing.describing import Answer, describe
from interface_snapshot.capture.probing.replaying import replay

__all__ = ["Answer", "Launch", "describe", "replay"]
