"""Run the program up to the parser that reads its line."""
