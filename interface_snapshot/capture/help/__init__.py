"""Read a program from its help pages."""
