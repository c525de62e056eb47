"""Which commands a report's coverage counts."""

from interface_snapshot.surface.tree import Surface


def commands_to_cover(surface: Surface) -> list[str]:
    """The runnable ones, but for `help`, whose wording promises nothing."""
    commands = surface.commands.values()
    return [
        command.path for command in commands if command.runnable and not (command.parent and command.name == "help")
    ]
