import pytest

from wilkins.players.replies import move_in

THINGS = ["cow", "Mt. Everest", "love", "The Mona Lisa"]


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
        ("What colour is it?", None),
        ("I cannot play this game.", None),
        ("", None),
    ],
)
def test_a_reply_holds_one_move(reply, move):
    assert move_in(reply, THINGS) == move
