"""What every adapter runs on: the program, its processes, and the walk that describes its commands."""
