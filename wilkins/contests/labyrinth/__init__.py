"""The Noisy Oracle Labyrinth: fit how probes respond, then compile a policy graph."""
