"""Find the command lines in documents, scripts and CI workflows."""
