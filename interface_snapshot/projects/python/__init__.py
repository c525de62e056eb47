"""Install a revision with uv, as its project is kept: its Python, its indexes and its lock file."""
