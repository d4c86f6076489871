"""Wilkins finds a hidden item in as few questions as possible."""
