"""Help text as a source: what one printed page declares, whichever framework or author wrote it."""
