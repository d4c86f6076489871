"""Finds the questions and the guesses in whatever a model wrote."""

import re
from collections.abc import Iterator, Sequence

from wilkins_shared.guesses import is_same_thing

GUESS_WORDS = 4

# A yes/no question is a clause that opens with one of these verbs.
_OPENING = re.compile(
    r"(?:^|[.!:;)–—]|\s-|(?P<comma>,))[^\w,]*(?:\d+\W+)?(?:(?:so|then|and|now)\W+)?(?P<verb>"
    r"(?:is|are|was|were|does|do|did|can|could|has|have|would|will|might|should|must)(?:n?'t)?) ",
    re.IGNORECASE,
)
_ANNOUNCEMENT = re.compile(
    r"\b(?:(?P<plain>(?:guess(?: \d+)?|final answer)(?: is\b)? ?:|my guess is\b)|guess\b|answer\b)"
    r"(?: is\b| would be\b)?[\s:]*(?:that )?(?=(?P<rest>.+))",
    re.IGNORECASE,
)
_SUBJECT = r"(?:it|this|(?:the|your) (?:secret )?(?:keyword|thing|item|object|word|answer))"
_NAMING = re.compile(
    rf"(?:I think )?(?:is {_SUBJECT}|could {_SUBJECT} be|are you thinking of|{_SUBJECT} is|it's) ",
    re.IGNORECASE,
)
_AFTERTHOUGHT = re.compile(r"[.!?,;] | \(| [-–—] | (?:because|since) ")


def questions_in(reply: str) -> list[str]:
    """The whole yes/no questions in a model's reply."""
    return [question for _, question in _placed_questions(_plain_text(reply))]


def candidates_in(reply: str) -> list[str]:
    """The short names in a model's reply, without numbering, markup or articles."""
    listing = re.split(r":|\b(?:could|might|may) be\b", reply.lower())[-1]
    pieces = (re.sub(r"^\W*(?:\d+[.)])?\W*|\W+$", "", piece) for piece in re.split(r"[,;\n]| or ", listing))
    names = (re.sub(r"^(?:(?:and|is it|it is|an?|the) )+", "", piece) for piece in pieces)
    return [name for name in names if re.search(r"[^\W\d]", name) and len(name.split()) <= GUESS_WORDS]


def move_in(reply: str, things: Sequence[str]) -> tuple[str, str] | None:
    """The kind and text of a reply's first move. "Is it a fork?" is a guess if the fork is among `things`."""
    reply = _plain_text(reply)
    place, question = next(_placed_questions(reply), (len(reply), None))
    for found in _ANNOUNCEMENT.finditer(reply):
        if found.start() < place and (thing := _thing_named(found["rest"], things)):
            return "guess", thing
        if found["plain"] and not question:
            return "guess", _name_in(_AFTERTHOUGHT.split(found["rest"])[0])
    if question:
        thing = _thing_named(question, things, is_whole=True)
        return ("guess", thing) if thing else ("ask", question)
    sentences = (part for line in reply.splitlines() for part in (line, *re.split(r"[.!] ", line)))
    named = {_thing_named(sentence, things, is_whole=True) for sentence in sentences} - {None}
    return ("guess", str(named.pop())) if len(named) == 1 else None


def _plain_text(reply: str) -> str:
    return re.sub(r"[*`]", "", reply).replace("’", "'")


def _placed_questions(reply: str) -> Iterator[tuple[int, str]]:
    """A full stop may belong to the question, as in "1.5", so it is the verb that marks where one begins."""
    for line in re.finditer(r"[^?\n]+\?", reply):
        if openings := list(_OPENING.finditer(line[0])):
            sentences = [each for each in openings if not each["comma"]]
            start = (sentences[-1] if sentences else openings[0]).start("verb")
            yield line.start() + start, line[0][start].upper() + line[0][start + 1 :]


def _thing_named(text: str, things: Sequence[str], is_whole: bool = False) -> str | None:
    """A name may hold a full stop, as "Mt. Everest" does, so the longest beginning is tried first."""
    ends = [] if is_whole else [found.start() for found in _AFTERTHOUGHT.finditer(text)]
    names = (_name_in(text[:end]) for end in (len(text), *reversed(ends)))
    return next((thing for name in names for thing in things if is_same_thing(name, thing)), None)


def _name_in(text: str) -> str:
    name = text[naming.end() :] if (naming := _NAMING.match(text)) else text
    return re.sub(r"[^\w+#)]+$", "", name).lstrip(' "') or text
