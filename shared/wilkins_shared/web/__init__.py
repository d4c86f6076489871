"""The web plumbing of both services."""
