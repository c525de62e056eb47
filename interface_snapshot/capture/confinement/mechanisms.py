"""Which mechanism confines processes on this machine."""

from interface_snapshot.capture.confinement.bounds import Bounds
from interface_snapshot.capture.confinement.sandbox import Sandbox


def sandbox_for(bounds: Bounds | None) -> Sandbox:
    return Sandbox()


def partial_confinement_note() -> str:
    """The report's note where the operating system cannot enforce the bounds, and "" where it can."""
    return ""
