"""The values of parameters: which are accepted, and how a snapshot spells them."""
