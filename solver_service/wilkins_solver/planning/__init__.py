"""One planner for every game: arrays in, moves out. Nothing here reads a file or a clock."""
