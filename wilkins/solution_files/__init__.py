"""Runs a user's Python file or notebook in a process of its own, where a hang or a crash can be survived."""
