"""Whether a guess in free text names a thing. Only its spelling counts, so no model can be talked round."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

ARTICLES = ("a", "an", "the")
SIBILANTS = ("s", "x", "z", "ch", "sh")
_LATIN_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_MARK = re.compile(r"(?!(?<=\d)\.\d|(?<=\w)#)[^\w\s]|_")  # but not those of 1.5 and C#


def is_same_thing(guess: str, thing: str) -> bool:
    """Apart from case, accents, articles, punctuation, spaces and plurals: "An Octopus." is the octopus."""
    one, other = _words(guess), _words(thing)
    return "".join(one) == "".join(other) or _is_plural(one, of=other) or _is_plural(other, of=one)


@lru_cache(10_000)
def _words(name: str) -> tuple[str, ...]:
    """The last word is never an article, as in "vitamin A". A name of nothing but punctuation keeps it."""
    folded = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", name).casefold())
    words = _MARK.sub(_instead_of, folded).split()
    *first, last = words or [folded.strip()]
    return *(word for word in first if word not in ARTICLES), last


def _instead_of(mark: re.Match[str]) -> str:
    kind = unicodedata.category(mark[0])
    if kind == "Pd":  # a dash
        return " "
    if mark[0] == "&":
        return " and "
    return "" if kind[0] == "P" or mark[0] == "`" else mark[0]


def _is_plural(words: tuple[str, ...], of: tuple[str, ...]) -> bool:
    """Each word may be the one that changes, as in "pigs in blankets"."""
    whole, beginnings = "".join(words), {""}
    for word in of:
        longer = (start + form for start in beginnings for form in _forms(word))
        beginnings = set(filter(whole.startswith, longer))
        if not beginnings:
            return False
    return whole in beginnings


@lru_cache(10_000)
def _forms(word: str) -> frozenset[str]:
    """The word, and whatever people take for its plural, such as "fishes" and "octopi"."""
    if len(word) < 2 or not (word.isascii() and word.isalnum() and not word.isdigit()):
        return frozenset([word])
    regular = word + ("es" if word.endswith(SIBILANTS) else "s")
    latin = word.removesuffix("us") + "i" if len(word) > 4 and word.endswith("us") else word
    forms = frozenset([word, regular, latin, *(plural(word) for plural in _plural_rules())])
    return forms - {word + "s"} if word.endswith("s") else forms


@cache
def _plural_rules() -> list[Callable[[str], str]]:
    import inflect  # it takes seconds, and only open games need it

    modern, classical = inflect.engine(), inflect.engine()
    classical.classical()
    return [modern.plural_noun, classical.plural_noun]
