"""The policy file, and what holds without one."""
