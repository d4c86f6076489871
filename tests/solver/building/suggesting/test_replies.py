"""What is asked of a model, and what is made of its text."""

import random

import pytest

from wilkins_shared.wire import MAX_PROMPT_LENGTH
from wilkins_solver.building.suggesting.prompts import prompts_for
from wilkins_solver.building.suggesting.replies import MOST_CHARACTERS, ReplyReader

SHOWN = ["canoe", "bus", "Lion (Panthera leo)", "C++"]
READER = ReplyReader([*SHOWN, "fish"])


@pytest.mark.parametrize(
    ("reply", "questions"),
    [
        (
            "Sure, here are some:\n\n1. Does it float?\n2) is it red?\n3. Can it be",
            ["Does it float?", "Is it red?"],
        ),
        (
            '- **Is it red?** (yes)\r\n* "Can it fly?" Has it wings?',
            ["Is it red?", "Can it fly?", "Has it wings?"],
        ),
        ("Question 1: Does the engine start?", ["Does the engine start?"]),
        ("Does it have a tail?\nDoes it usually have tails?\nDOES IT HAVE A TAIL?", ["Does it have a tail?"]),
        ("Is it big or small?\nWhat colour is it?\nHow big is it?\nIt is red.", []),
        ("Is it alive or not?\nIs it heavy (over 1 kg)?", ["Is it alive?", "Is it heavy?"]),
        ("Is it a fruit, does it have seeds, and can it be eaten?", ["Is it a fruit?"]),
        ("Is it a lion?\nIs it a type of fish?\nIs it longer than buses?\nIs it like C++?", []),
        ("Does its name start with B?\nWould you like more?\nDoes it have ...?\nIs it?", []),
        ("Does it eat fish?\nIs it busy?", ["Does it eat fish?", "Is it busy?"]),
        (
            "Does the bus have wheels?\nIs a canoe made of wood?",
            ["Does it have wheels?", "Is it made of wood?"],
        ),
        ("Is it <b>red</b>?\nIs it \x1b[2J red?\nIs it =SUM(A1)?\nIs it " + "very " * 20 + "long?", []),
        ("", []),
    ],
)
def test_only_questions_that_a_key_could_use_are_read(reply, questions):
    assert READER.questions(reply, SHOWN) == questions


def test_any_text_gives_short_printable_questions():
    pieces = [
        "Is it",
        "does it",
        "red",
        "bus",
        "big",
        "?",
        "?",
        "\n",
        "1.",
        "\t",
        "\0",
        "\u202e",
        "é",
        "(",
        ")",
        "*",
        ",",
    ]
    rng = random.Random(0)
    found = [
        text for _ in range(1500) for text in READER.questions(" ".join(rng.choices(pieces, k=30)), SHOWN)
    ]
    assert len(found) > 30
    for text in found:
        assert (
            text.isprintable() and text.index("?") == len(text) - 1 <= MOST_CHARACTERS and "bus" not in text
        )


@pytest.mark.parametrize("size", [2, 3, 5, 40, 500])
def test_each_attempt_has_new_prompts_that_the_oracle_takes(size):
    group = [f"{number} {'x' * 990}" for number in range(size)]
    prompts = [prompt for attempt in range(1, 5) for prompt in prompts_for(group, attempt)]
    assert len({prompt.text for prompt in prompts}) == len(prompts)
    for text, shown in prompts:
        assert len(text) <= MAX_PROMPT_LENGTH and len(shown) > 1 and all(name[:9] in text for name in shown)
