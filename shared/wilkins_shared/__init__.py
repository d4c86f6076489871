"""What the oracle and the solver both need, and nothing else."""
