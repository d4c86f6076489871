"""Everything that can answer a cell, behind the protocol in `base`."""
