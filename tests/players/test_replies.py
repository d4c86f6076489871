import pytest

from wilkins.players.replies import move_in

THINGS = ["cow", "Mt. Everest", "love", "The Mona Lisa", "$1 bill"]


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("Is it alive?", ("ask", "Is it alive?")),
        ("Good, that helps.\n3. **Does it moo?**\nGuess: cow", ("ask", "Does it moo?")),
        ("Question 2: is it bigger than a cow?", ("ask", "Is it bigger than a cow?")),
        ("Is it a toaster?", ("ask", "Is it a toaster?")),
        ("Is it a cow?", ("guess", "cow")),
        ("Aha! Is the keyword love?", ("guess", "love")),
        ("Is it Mt. Everest?", ("guess", "Mt. Everest")),
        ("Guess: Mt. Everest", ("guess", "Mt. Everest")),
        ("**Guess:** cows. They moo.", ("guess", "cow")),
        ("Guess: a cow (it moos)", ("guess", "cow")),
        ("My final guess is the Mona Lisa!", ("guess", "The Mona Lisa")),
        ("Guess: a toaster.", ("guess", "a toaster")),
        ("Guess:\ncow", ("guess", "cow")),
        ("The answer is no. Is it red?", ("ask", "Is it red?")),
        ("It's a cow.", ("guess", "cow")),
        ("Love", ("guess", "love")),
        *[
            (question, ("ask", question))
            for question in (
                "Is it a tool (e.g., a hammer)?",
                "Is it bigger than 1.5 meters?",
                "Is it found in the U.S.?",
                "Should it be kept cold?",
                "Isn't it metal?",
                "Is it a cow, or a bull?",
            )
        ],
        *[
            (f"{preamble} is it metal?", ("ask", "Is it metal?"))
            for preamble in (
                "Given that it is not alive,",
                "When I think of what is left,",
                "I guess I need more information.",
                "My last guess is wrong. So",
                "Before I guess:",
                "Can't be sure yet.",
                "What remains:\n- cow\n- love\n",
                "Cow, love and others remain.",
            )
        ],
        *[
            (reply, ("guess", "cow"))
            for reply in (
                "Guess: cow 🐄",
                "Guess: cow - it moos",
                "Guess 1: a cow because it moos. Am I right?",
                "Guess: cow. Is that right?",
                "My guess is that it's a cow.",
                "I see. It’s a cow!",
                "The answer is: cow",
                "I'll guess a cow.",
                "Okay, is it a cow?",
            )
        ],
        ("Is it a $1 bill?", ("guess", "$1 bill")),
        ('Guess: "$1 bill"', ("guess", "$1 bill")),
        ("Guess: cow bell", ("guess", "cow bell")),
        ("It is one of these:\n- cow\n- love", None),
        ("What colour is it?", None),
        ("I cannot play this game.", None),
        ("", None),
    ],
)
def test_a_reply_holds_one_move(reply, move):
    assert move_in(reply, THINGS) == move
