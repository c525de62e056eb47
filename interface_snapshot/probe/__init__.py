"""Runs in the target's interpreter (Python 3.9+), so it imports only the standard library and itself."""
