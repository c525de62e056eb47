"""Record the calls that a test suite makes to the program. This runs inside each Python process of the suite."""
