"""The one comparison of outcomes: what two runs of a reference promise, and how a candidate departs from that."""
