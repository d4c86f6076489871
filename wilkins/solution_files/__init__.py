"""Runs a user's `FILE.py:Name` in a process of its own, where a hang or a crash can be survived."""
