"""Sample command lines, and the search for one that shows a break."""
