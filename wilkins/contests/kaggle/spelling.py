"""Exact answers to questions about how the keyword is written, which models get wrong."""

import operator
import re
import string
from collections.abc import Callable

from wilkins.contests.kaggle.game import same_keyword

SUBJECT = r"(?:it|(?:the|your|its) (?:secret )?(?:key ?word|word|name|answer|thing)(?:'s name)?)"
PLACES = {
    "first": 0,
    "1st": 0,
    "second": 1,
    "2nd": 1,
    "third": 2,
    "3rd": 2,
    "fourth": 3,
    "fifth": 4,
    "last": -1,
}
NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "no more than|at most|or (?:fewer|less)": operator.le,
    "no (?:fewer|less) than|at least|or more": operator.ge,
    "more than|longer than|greater than|over": operator.gt,
    "fewer than|less than|shorter than|under": operator.lt,
}


def answer_by_rule(keyword: str, question: str) -> bool | None:
    """None if the question is about the thing, and not about its name."""
    keyword, text = keyword.lower(), re.sub("[“”]", '"', question.lower().strip())
    if '"' not in text:  # between double quotes, every character belongs to the word
        text = re.sub("[\\u2018’`]", "'", text)
    negation = re.compile(rf"^((?:does|is) {SUBJECT}) not\b")
    text, negated = negation.subn(r"\1", text)
    for rule in (_order, _letter_at, _affix, _length, _contains, _listed):
        if (answer := rule(keyword, text)) is not None:
            return answer != bool(negated)
    return None


def _order(keyword: str, text: str) -> bool | None:
    relation = re.search(
        r"\b(?:(precedes?|before|(?:earlier|smaller|less|lower) than)|follows?|after|(?:later|greater) than) "
        r"(?:the (word|letter) )?(.+)",
        text,
        re.DOTALL,
    )
    if not relation or not re.search(r"alphabet|lexicograph|dictionary|sort(?:ing|ed) order", text):
        return None
    rest = relation[3]
    quoted = re.match(r'"(.*)"|\'(.*)\'', rest, re.DOTALL)
    bare = re.split(r" (?:in (?:the |an? )?)?(?:alphabet|lexicograph|dictionary|sort)|\?", rest)[0]
    if not quoted and bare.partition(" ")[0] == "the":
        return None
    pivot = quoted[0][1:-1] if quoted else bare
    if re.search(r"first letter|(?:start|begin)s? with", text[: relation.start()]):
        keyword = keyword[:1]
    return keyword < pivot if relation[1] else keyword > pivot


def _letters(text: str) -> list[str]:
    """The letters that a phrase names: one, a list, a range or a class. Empty if it says anything else."""
    text = re.sub(r"\bin the (?:english )?alphabet\b|\binclusive\b", "", text.partition("?")[0] or text)
    if kind := re.fullmatch(r"\W*(?:a )?(?:letter that is a )?(?:(vowel)|consonant)\W*(?:\(.*\))?\W*", text):
        return [letter for letter in string.ascii_lowercase if (letter in "aeiou") == bool(kind[1])]
    if half := re.search(r"(?:(first)|second|last) half of the alphabet", text):
        return list(string.ascii_lowercase[:13] if half[1] else string.ascii_lowercase[13:])
    filler = (
        r"\b(?:any|one|all|both|of|the|these|following|in|list|range|letters?|characters?|either|from|or)\b"
    )
    text = re.sub(filler, " ", re.sub(r"\ban? (?=letter|\W?[a-z]\W*$)", "", text))
    span = r"\W*(?:between\W+([a-z])\W+and|([a-z])\W*(?:-|–|\bto\b|\bthrough\b))\W*([a-z])\W*"
    if ends := re.fullmatch(span, text):
        return [letter for letter in string.ascii_lowercase if (ends[1] or ends[2]) <= letter <= ends[3]]
    words = [word for word in re.findall(r"\w+", text) if word != "and"]
    return words if all(len(word) == 1 for word in words) else []


def _fragments(text: str) -> list[str]:
    """Letters, or else the quoted pieces of a word, that a phrase names."""
    text = text.replace("?", " ")
    quoted = re.match(
        r"(?:(?:any|one) of )?(?:the (?:letters|word|prefix|suffix|(?:sub)?string)s? )?[\"']", text
    )
    return _letters(text) or (re.findall(r"[\"'](\w[^\"']*)[\"']", text) if quoted else [])


def _letter_at(keyword: str, text: str) -> bool | None:
    found = re.search(
        rf"\b({'|'.join(PLACES)}) (?:letter|character)(?: (?:of|in) {SUBJECT})?(.+)", text, re.DOTALL
    )
    letters = _letters(found[2].replace("?", " ")) if found else []
    if not found or not letters:
        return None
    return keyword.replace(" ", "")[PLACES[found[1]] :][:1] in letters


def _affix(keyword: str, text: str) -> bool | None:
    found = re.search(r"\b(?:(start|begin)s?|ends?) (?:with|in) (.+)", text, re.DOTALL)
    if not found or not (pieces := tuple(_fragments(found[2]))):
        return None
    return keyword.startswith(pieces) if found[1] else keyword.endswith(pieces)


def _contains(keyword: str, text: str) -> bool | None:
    if re.search(r"(?:key ?word|name) (?:contain|include|have) (?:a |any )?spaces?\W*$", text):
        return " " in keyword
    found = re.search(r"\b(?:contain|include|have|has|is there|is(?= the letter))s? (.+)", text, re.DOTALL)
    if not found:
        return None
    phrase = re.sub(rf" (?:anywhere |somewhere )?in(?:side)? {SUBJECT}\W*$", "", found[1])
    if not (pieces := _fragments(phrase)):
        return None
    needs_all = re.search(r"\b(?:all|both|and)\b", phrase) and not re.search(
        r"\b(?:any|one|between)\b", phrase
    )
    return (all if needs_all else any)(piece in keyword for piece in pieces)


def _length(keyword: str, text: str) -> bool | None:
    text = re.sub(r"\b(?:multiple|several) words", "2 or more words", text.replace("single word", "1 word"))
    for value, word in enumerate(NUMBER_WORDS.split()):
        text = re.sub(rf"\b{word}\b", str(value), text)
    found = re.search(r"\b(?:(\d+) (?:and|to|or) )?(\d+)(?: or \w+)?[ -](letter|character|word)s?\b", text)
    if not found:
        return None
    sizes = {
        "letter": sum(map(str.isalpha, keyword)),
        "character": len(keyword),
        "word": len(keyword.split()),
    }
    size, number = sizes[found[3]], int(found[2])
    if found[1]:
        return int(found[1]) <= size <= number
    compare = next((test for words, test in COMPARISONS.items() if re.search(words, text)), operator.eq)
    return compare(size, number)


def _listed(keyword: str, text: str) -> bool | None:
    found = re.search(rf"\bis {SUBJECT} (.+)", text, re.DOTALL)
    if not found:
        return None
    lead = re.match(
        r"(?:(?:one|any) of|in|on|among)(?: (?:the|these|this|following|list|words|things|items|keywords))*"
        r"(?:\s*[:?\[(]+| (?=[\"'])|(?<=one of) (?!the )(?=.*(?:,| or )))",
        found[1],
    )
    listing = found[1][lead.end() if lead else 0 :]
    names = [re.sub(r"^\W*(?:or )?(?:an? )?", "", name) for name in re.split(r"[,;\n]| or ", listing)]
    if any(same_keyword(keyword, name) for name in (listing, *names) if name):
        return True
    # "Is it a mammal?" names a kind, so only a list or a quotation is closed.
    return False if lead or re.fullmatch(r'"[^"]*"\W*', listing) else None
