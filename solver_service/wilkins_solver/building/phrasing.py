"""Turns a sheet's headings into questions that a model can answer with yes or no."""

import re

from wilkins_shared.tables.asking import words
from wilkins_shared.tables.names import MAX_NAME_LENGTH
from wilkins_shared.tables.traits import Measure, Trait

_QUESTION_MARKS = "?\uff1f"
_OPENINGS = {"has": "does it have", "is": "is it", "can": "can it", "does": "does it"}
_HAS_SUBJECT = re.compile(r"(is|are|was|has|can|does|do) (it|its|they|you|there|the|this)\b.*")
_PAIR = re.compile(r"(.+?) ?(?:: |=) ?(.+)")


def as_question(text: str, trait: Trait | None = None) -> str:
    """How to ask a table's yes/no question, which may be one of those that `trait` stands for."""
    question = _about_trait(text, trait) if trait else _about_heading(text)
    return question if len(question) <= MAX_NAME_LENGTH else text


def _about_trait(text: str, trait: Trait) -> str:
    """Under a sheet's own wording it reads "What shape is a leaf: oval?", which invites an open reply."""
    stem = trait.text.rstrip(_QUESTION_MARKS + ": ") + ": "
    if not text.startswith(stem):
        return text
    value = text.removeprefix(stem).removesuffix("?").replace("≥", "at least")
    if isinstance(trait, Measure) and trait.unit not in value:  # only its heading gave the unit
        value += f" {trait.unit}"
    return f'for "{trait.text}", is the answer "{value}"?'


def _about_heading(text: str) -> str:
    if text[-1] in _QUESTION_MARKS and (" " in text or not text.isascii()):
        return text
    phrase = words(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text.rstrip("?")) or text)
    verb, _, rest = phrase.partition(" ")
    if _HAS_SUBJECT.fullmatch(phrase):
        return f"{phrase}?"
    if verb in _OPENINGS and rest:
        return f"{_OPENINGS[verb]} {rest}?"
    if pair := _PAIR.fullmatch(phrase):
        is_count = pair[2].isdecimal() and pair[1].endswith("s") and not pair[1].endswith("ss")
        return f"does it have {pair[2]} {pair[1]}?" if is_count else f"is its {pair[1]} {pair[2]}?"
    return f'does the feature "{phrase}" apply to it?'  # it may be a noun, a verb or an adjective
