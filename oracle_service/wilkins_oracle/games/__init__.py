"""Games that this service hosts."""
