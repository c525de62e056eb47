"""`init`: the files that a repository needs to adopt the gate."""
