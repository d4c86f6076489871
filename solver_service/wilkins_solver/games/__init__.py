"""The game loop, and games that are hosted, relayed or hidden."""
