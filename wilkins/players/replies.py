"""Finds the questions and the guesses in whatever a model wrote."""

import re
from collections.abc import Sequence

from wilkins_shared.guesses import is_same_thing

GUESS_WORDS = 4
QUESTION_FORM = re.compile(
    r"\b(?:is|are|was|were|does|do|did|can|could|has|have|would|will|might)\b[^?.:\n]+\?", re.IGNORECASE
)
OPEN_QUESTION = re.compile(r"\b(?:what|which|who|where|when|why|how)\b[^?.:\n]*$", re.IGNORECASE)

_ANNOUNCED = re.compile(r"\b(?:(?:guess|final answer)(?: is\b ?:?| ?:)|I guess )\s*([^\s:].*)", re.IGNORECASE)
_SUBJECT = r"(?:it|this|(?:the|your) (?:secret )?(?:keyword|thing|item|object|word|answer))"
_NAMING = re.compile(
    rf"(?:I think )?(?:is {_SUBJECT}|could {_SUBJECT} be|are you thinking of|{_SUBJECT} is|it's) ",
    re.IGNORECASE,
)


def questions_in(reply: str) -> list[str]:
    """The whole yes/no questions in a model's reply."""
    found = [m[0] for m in QUESTION_FORM.finditer(reply) if not OPEN_QUESTION.search(reply[: m.start()])]
    return [text[0].upper() + text[1:] for text in found]


def candidates_in(reply: str) -> list[str]:
    """The short names in a model's reply, without numbering, markup or articles."""
    listing = re.split(r":|\b(?:could|might|may) be\b", reply.lower())[-1]
    pieces = (re.sub(r"^\W*(?:\d+[.)])?\W*|\W+$", "", piece) for piece in re.split(r"[,;\n]| or ", listing))
    names = (re.sub(r"^(?:(?:and|is it|it is|an?|the) )+", "", piece) for piece in pieces)
    return [name for name in names if re.search(r"[^\W\d]", name) and len(name.split()) <= GUESS_WORDS]


def move_in(reply: str, things: Sequence[str]) -> tuple[str, str] | None:
    """The kind and text of a reply's first move. "Is it a fork?" is a guess if the fork is among `things`."""
    for line in re.sub(r"[*`]", "", reply).splitlines():
        line = re.sub(r"^\s*(?:[-\d]+[.):]?\s)?\s*", "", line)
        announced, questions = _ANNOUNCED.search(line), questions_in(line)
        said = announced[1] if announced else line
        # A name may hold a full stop, as "Mt. Everest" does, so the whole line is tried before its parts.
        for text in (said, *([] if announced else questions[:1]), re.split(r"[.!?,] | \(", said)[0]):
            if thing := _thing_named(text, things):
                return "guess", thing
        if announced:
            return "guess", _name_in(said)
        if questions:
            return "ask", questions[0]
    return None


def _thing_named(text: str, things: Sequence[str]) -> str | None:
    name = _name_in(text)
    return next((thing for thing in things if is_same_thing(name, thing)), None)


def _name_in(text: str) -> str:
    name = text[naming.end() :] if (naming := _NAMING.match(text)) else text
    return name.strip(' ."!?') or text
