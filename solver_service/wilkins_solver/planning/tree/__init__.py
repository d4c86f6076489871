"""The search that compiles a problem into a tree of moves."""
