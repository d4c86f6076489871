"""Finds the questions that a key could use in whatever a model wrote."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

MOST_WORDS, MOST_CHARACTERS = 14, 120

_VERB = r"(?:is|are|was|were|does|do|did|has|have|can|could|will|would|must|should)"
# It begins a line or a sentence, perhaps after a number or a bullet. One that was cut off has no "?".
_QUESTION = re.compile(
    rf"(?:^|(?<=[?.:!]))[\W\d]{{0,12}}\b({_VERB} [^?.:!\n]+)\?", re.IGNORECASE | re.MULTILINE
)
_SECOND_THOUGHT = re.compile(
    rf"(?:,? and|,) {_VERB} (?:it|its|they|you)\b.*| or not$| \(.*\)$", re.IGNORECASE
)
_PLAIN = re.compile(r"[\w ,'°%-]+")
_UNFIT = re.compile(r"\b(?:or|named?|called|questions?|which|you (?:like|want) (?:me|more))\b", re.IGNORECASE)
_ARTICLE = r"(?:(?:an?|the) )?"
_KIND = re.compile(rf"is (?:it|this) {_ARTICLE}(?:(?:type|kind|sort|species) of )?(.+)", re.IGNORECASE)


@lru_cache(10_000)
def question_key(question: str) -> str:
    """What two wordings of one question have in common."""
    filler = {"a", "an", "the", "typically", "usually", "commonly", "often", "generally"}
    words = re.findall(r"\w+", question.lower())
    return " ".join(word.removesuffix("s") for word in words if word not in filler)


class ReplyReader:
    def __init__(self, items: Iterable[str]) -> None:
        self._names = {question_key(_everyday(item)) for item in items}

    def questions(self, reply: str, shown: Sequence[str]) -> list[str]:
        """The distinct yes/no questions in a reply to a prompt that named the items `shown`."""
        name = "(?:{})(?:e?s)?".format("|".join(re.escape(_everyday(item)) for item in shown))
        found: dict[str, str] = {}
        for text in _candidates(reply):
            text = re.sub(rf"^(is|does|can|has) (?:an?|the) {name} ", r"\1 it ", text, flags=re.IGNORECASE)
            if not self._names_an_item(text, name):
                found.setdefault(question_key(text), f"{text[0].upper()}{text[1:]}?")
        return list(found.values())

    def _names_an_item(self, text: str, shown: str) -> bool:
        """Someone who could answer "Is it a lion?" would need no key. "Does it eat fish?" is fair."""
        if (kind := _KIND.fullmatch(text)) and question_key(kind[1]) in self._names:
            return True
        return bool(re.search(rf"(?<!\w){shown}(?!\w)", text, re.IGNORECASE))


def _candidates(reply: str) -> Iterator[str]:
    reply = re.sub(r'[*_`"“”]', "", reply).replace("\u2019", "'")
    for found in _QUESTION.finditer(reply):
        words = _SECOND_THOUGHT.sub("", found[1]).split()
        text = " ".join(words)
        is_short = 3 <= len(words) <= MOST_WORDS and len(text) <= MOST_CHARACTERS
        if is_short and _PLAIN.fullmatch(text) and not _UNFIT.search(text):
            yield text


def _everyday(item: str) -> str:
    """ "Lion (Panthera leo)" is spoken of as "lion"."""
    return item.partition(" (")[0]
