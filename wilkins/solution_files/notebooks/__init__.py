"""Takes from a notebook what its solution needs: cells → statements → selection."""
