"""Table → rows → file. A sheet states the type of each column, so it is read back without a guess."""
