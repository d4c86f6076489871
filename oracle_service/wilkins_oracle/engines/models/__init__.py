"""What engines need of a model: its files, device, chat template, tokens or server."""
