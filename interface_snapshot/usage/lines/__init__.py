"""What is wrong with a command line, and how to mend it. `scan` and the query service share this."""
