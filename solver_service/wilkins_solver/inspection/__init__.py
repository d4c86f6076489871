"""Looks at tables: what is wrong with one, and how two differ."""
