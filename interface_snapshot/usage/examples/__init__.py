"""The examples of a policy: how they are judged, and how they are suggested."""
