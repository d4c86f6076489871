"""Reads a table in steps: file → grid → layout → sheet → meaning. `reader.py` runs them."""
