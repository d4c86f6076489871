"""The IOAI 2026 animal game: its files and its hand-ins."""
