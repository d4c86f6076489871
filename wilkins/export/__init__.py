"""Single files that run without Wilkins, generated from its own modules."""
