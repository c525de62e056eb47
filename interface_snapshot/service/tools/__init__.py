"""The tools, and the paging that they share. The docstring of a tool's argument struct describes it to agents."""
