"""Asks a model for questions about a group of items.

A small model follows an example better than a rule, and copies its grammar. Replies are greedy, so each
attempt shows another example and other members of the group.
"""

import random
from collections.abc import Sequence
from typing import NamedTuple

from wilkins_shared.tables.names import one_line

REPLY_TOKENS = 48
MOST_CONTRASTED = 4  # a larger group needs a broad question, which a contrast does not bring
MOST_SHOWN = 8
LONGEST_NAME = 200

_TASK = (
    'Write short yes/no questions about a thing, calling it "it". {} Ask about one plain feature at a time.'
)
_HALVING = _TASK.format("Each answer must be yes for about half of the things.")
_CONTRAST = _TASK.format("The answer must be yes for the first things and no for the others.")
_HALVING_EXAMPLES = (
    ("oak, rose, cactus, fern", "Does it have thorns?", "Is it found in forests?", "Does it have flowers?"),
    ("ship, bicycle, plane, raft", "Can it float?", "Is it made of metal?", "Does it have an engine?"),
    ("tennis, chess, rugby, poker", "Is it a sport?", "Does it use a ball?", "Is it played indoors?"),
    ("soup, bread, milk, steak", "Is it a liquid?", "Is it served hot?", "Does it come from an animal?"),
)
_CONTRAST_EXAMPLES = (
    ("rose", "oak", "Does it have thorns?", "Is it red?", "Does it grow in gardens?"),
    ("ship", "bicycle", "Can it float?", "Is it found at sea?", "Does it have an anchor?"),
    ("violin", "trumpet", "Is it made of wood?", "Does it have strings?", "Is it played with a bow?"),
    ("lemon", "cherry", "Is it yellow?", "Does it taste sour?", "Does it have a thick skin?"),
)


class Prompt(NamedTuple):
    text: str
    shown: list[str]  # the items that it names


def prompts_for(group: Sequence[str], attempt: int) -> list[Prompt]:
    """More for a larger group, whose question will cost more cells and lie on more paths."""
    count = min(max(1, len(group) // MOST_SHOWN), len(_HALVING_EXAMPLES))
    return [_prompt(group, attempt * count + number) for number in range(count)]


def _prompt(group: Sequence[str], number: int) -> Prompt:
    shown = random.Random(number // 2).sample(group, len(group))  # in pairs, one the reverse of the other
    shown = shown[:: -1 if number % 2 else 1][:MOST_SHOWN]
    names, example = [one_line(name)[:LONGEST_NAME] for name in shown], number + len(group)
    if len(group) > MOST_CONTRASTED:
        things, *questions = _HALVING_EXAMPLES[example % len(_HALVING_EXAMPLES)]
        parts = _HALVING, f"Things: {things}\n{_numbered(questions)}", f"Things: {', '.join(names)}"
    else:
        yes, no, *questions = _CONTRAST_EXAMPLES[example % len(_CONTRAST_EXAMPLES)]
        first, others = ", ".join(names[: len(names) // 2]), ", ".join(names[len(names) // 2 :])
        parts = (
            _CONTRAST,
            f"Yes for: {yes}\nNo for: {no}\n{_numbered(questions)}",
            f"Yes for: {first}\nNo for: {others}",
        )
    return Prompt("\n\n".join(parts), shown)


def _numbered(lines: Sequence[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))
