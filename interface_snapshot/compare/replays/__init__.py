"""Ask both real parsers what no declaration can say.

`samples` makes the lines from the `words` of the reference, `comparison` judges their outcomes, and `findings` words
what they show.
"""
