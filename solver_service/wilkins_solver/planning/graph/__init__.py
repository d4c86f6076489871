"""A policy graph in which similar beliefs share a node, for games too deep for a tree to fit a node limit."""
