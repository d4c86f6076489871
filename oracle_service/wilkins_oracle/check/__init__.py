"""`wilkins oracle check`: tries an engine on this machine, and reports what it finds."""
