"""What a program's values are: observing them, and writing them down the same way on every run and machine."""
