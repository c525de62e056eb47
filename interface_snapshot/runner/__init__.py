"""Run command lines at one revision, and return their outcomes."""
