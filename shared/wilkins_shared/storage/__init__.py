"""Databases, ledgers and files that survive a crash."""
