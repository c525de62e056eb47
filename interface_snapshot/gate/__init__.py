"""Resolve revisions, read the policy, hand over to the merge-base's checker and run the comparison."""
