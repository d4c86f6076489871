"""The solver: builds a table from an oracle, and plays games with it."""
