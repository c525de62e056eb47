"""Confinement on Linux: Landlock, a seccomp filter for what Landlock leaves open, and namespaces where allowed.

Each module asserts its platform, so that a type checker for another one reads no further.
"""
