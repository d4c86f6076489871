"""Adapters from other contests to the one planner."""
