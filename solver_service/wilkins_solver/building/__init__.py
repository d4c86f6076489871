"""Fills a table from an oracle: every cell, or only those that matter."""
