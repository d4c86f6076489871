"""From a list of items to a table: a model proposes questions, and those that tell items apart are kept."""
