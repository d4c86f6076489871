"""From a table to a problem: how a reply follows from a cell."""
