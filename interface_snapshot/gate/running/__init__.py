"""The stages that run lines until exit."""
