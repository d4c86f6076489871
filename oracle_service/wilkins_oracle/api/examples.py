"""The bodies that /docs offers. Each works as it stands on the bundled animals."""

from wilkins_shared.web.reference import Examples

WATER, FLY = "does it live in water?", "can it fly?"

EXAMPLES: Examples = {
    "ask": {"One cell": {"item": "octopus", "question": WATER}},
    "ask_batch": {
        "Two cells": {"pairs": [{"item": "octopus", "question": WATER}, {"item": "owl", "question": FLY}]}
    },
    "ask_grid": {"Two rows": {"items": ["octopus", "owl"], "questions": [WATER, FLY]}},
    "write": {"One prompt": {"prompts": ["Name three kitchen tools."], "max_tokens": 32}},
    "start_game": {
        "Hide the octopus": {"item": "octopus"},
        "Hide a random item": {},
        "Take free text, about the item that a seed picks": {"open": True, "seed": 7},
    },
    "ask_in_game": {"With the id that POST /games gave": {"question": WATER}},
    "guess_in_game": {"With the id that POST /games gave": {"item": "octopus"}},
}
