"""The ids that a derived Schema gives a command. Records use them when no other Schema is declared."""


def derived_ids(path: str) -> tuple[str, str]:
    """The product id and the tool id: `acme job run` is the tool `job.run` of the product `acme`."""
    root, *words = path.split(" ")
    return root, ".".join(words) or root
