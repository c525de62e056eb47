"""Parse options, call one function, print."""
