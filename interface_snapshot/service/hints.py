"""Advice that needs the previous revision."""

from interface_snapshot.service.edition import Edition
from interface_snapshot.usage.lines import hints


def command_hint(edition: Edition, previous: Edition | None, path: str) -> str:
    """Advice for a path that reaches no command."""
    if previous and previous.surface.resolve(path):
        return "The previous revision had this command; see list_changes."
    return hints.command_hint(edition.surface, path)
