"""Confinement: the operating system keeps a revision's code from acting on the machine."""
