"""Confinement on Linux: Landlock, a seccomp filter for what Landlock leaves open, and namespaces where allowed."""
