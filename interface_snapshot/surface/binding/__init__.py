"""What a command line means to a described parser."""
