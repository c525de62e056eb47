"""Rules by family, the findings that they give, and witnesses."""
