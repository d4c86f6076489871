"""The oracle: deterministic yes/no answers, and the games that are played on them."""
