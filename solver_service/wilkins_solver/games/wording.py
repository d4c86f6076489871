"""How to speak to a player about a table."""

import re
from collections.abc import Sequence

_ANIMAL_WORDS = re.compile(r"\b(mammal|bird|fish|feathers|fur|hair|eggs|backbone|fins|predator|tail|wings)\b")
_WIDER_THAN_ANIMALS = re.compile(r"^(is it )?(an? )?(animal|alive|living thing|plant|man-?made)\??$")


def subject_of(questions: Sequence[str]) -> str:
    """The word "animal" if the questions take one for granted, and otherwise "thing"."""
    lowered = [question.lower() for question in questions]
    about_animals = len(set(_ANIMAL_WORDS.findall(" ".join(lowered)))) >= 4
    return "animal" if about_animals and not any(map(_WIDER_THAN_ANIMALS.match, lowered)) else "thing"
