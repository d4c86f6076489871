"""How people answer, how to play with them, and what to learn from their games."""
