"""Eight things that three questions tell apart, and mock models that know them."""

import re

from tests.oracle.engines.mock_chat import completion

THINGS = ["anvil", "brick", "candle", "drum", "easel", "<b>flute", "globe", "Mt. Hood"]
QUESTIONS = ["Is it heavy?", "Is it round?", "Is it loud?"]  # one for each bit of a thing's place in the list


def is_so(thing, question):
    bit = [text.lower() for text in QUESTIONS].index(question.lower())
    return bool([name.lower() for name in THINGS].index(thing.lower()) >> bit & 1)


def knowing(body):
    """It answers cells truly, with no to a question of another kind, and proposes the three questions."""
    message = body["messages"][-1]["content"]
    if "Write short yes/no questions" in message:
        return completion("\n".join(QUESTIONS))
    try:
        return completion(
            "Yes." if is_so(*re.search("Thing: (.*)\nQuestion: (.*)", message).groups()) else "No."
        )
    except (AttributeError, ValueError):
        return completion("No.")


def replies_in(body):
    """The judge's replies so far, if the request is for a move."""
    texts = [message["content"] for message in body["messages"] if message["role"] == "user"]
    starts = [at for at, text in enumerate(texts) if "New game" in text]
    return texts[starts[0] + 1 :] if starts else None


def playing(choose):
    """A model that moves as `choose` says, from the replies so far."""
    return lambda body: knowing(body) if replies_in(body) is None else completion(choose(replies_in(body)))


def halving(clues):
    if len(clues) < len(QUESTIONS):
        return QUESTIONS[len(clues)]
    return f"Is it {THINGS[sum((clue == 'Yes.') << bit for bit, clue in enumerate(clues))]}?"


def muddling(clues):
    moves = [
        "Is it heavy?",
        "is it usually heavy?",
        "Guess: an anvil",
        "Guess: anvils",
        "Guess: a kite",
        "Hm.",
    ]
    return moves[min(len(clues), len(moves) - 1)]
