"""What a run of an example promises, and how a later run departs from it."""
