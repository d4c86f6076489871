"""The short hand-ins, for a student to read and explain. They use nothing else of Wilkins."""
