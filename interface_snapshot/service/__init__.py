"""Answer agents' queries about a CLI."""
