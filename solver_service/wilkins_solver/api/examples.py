"""The bodies that /docs offers. Each works as it stands on the bundled animals.

A turn's title names the example that starts its session, in quotes, and says if one answer comes first.
"""

from wilkins_shared.web.reference import Examples

WATER = "does it live in water?"

EXAMPLES: Examples = {
    "solve": {"Find the octopus": {"item": "octopus"}, "Find a random item": {}},
    "solve_batch": {"Two games": {"items": ["octopus", "lion"]}},
    "start_session": {
        "You think": {"person": True, "choices": True},
        "You guess": {"hidden": True},
        "Identify": {"identify": True, "choices": True},
        "One move": {"person": True, "budget": 1},
    },
    "answer": {'In a new "You think" session': {"turn": 1, "answer": "no"}},
    "volunteer": {'In a new "You think" session': {"turn": 1, "question": WATER, "answer": "yes"}},
    "give_up": {'In a new "You guess" session': {"turn": 1}},
    "undo": {'In a "You think" session, after one answer': {"turn": 2}},
    "name_item": {'In a "One move" session, after one answer': {"turn": 2, "item": "octopus"}},
    "move": {
        'Your question, in a new "You guess" session': {"turn": 1, "move": {"kind": "ask", "text": WATER}},
        'The planner\'s move, in a new "You guess" session': {"turn": 1},
    },
}
