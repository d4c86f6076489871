"""Kaggle's "LLM 20 Questions": free-text questions, and a keyword that is in no pool."""
