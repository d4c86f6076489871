"""Which plan a game gets, and where it comes from."""
