"""Readers for each format that describes a CLI."""
