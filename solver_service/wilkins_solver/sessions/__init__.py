"""Games played a turn at a time, by a person or by a program that relays the answers."""
