"""The decoder that computes shared prefixes once."""
