"""A module for each format. A sheet format gives a Grid, and a key format gives a Table."""
