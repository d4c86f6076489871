"""Whether a guess in free text names a thing. Only its spelling counts, so no model can be talked round."""

import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

ARTICLES = ("a", "an", "the")
SIBILANTS = ("s", "x", "z", "ch", "sh")


def is_same_thing(guess: str, thing: str) -> bool:
    """Apart from case, articles, punctuation, spaces and plurals: "An Octopus." names the octopus."""
    one, other = _words(guess), _words(thing)
    return "".join(one) == "".join(other) or _is_plural(one, of=other) or _is_plural(other, of=one)


@lru_cache(10_000)
def _words(name: str) -> tuple[str, ...]:
    """The last word is never an article, as in "vitamin A". A name of nothing but punctuation keeps it."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    words = "".join(each for each in folded if not unicodedata.category(each).startswith("P")).split()
    *first, last = words or [folded.strip()]
    return *(word for word in first if word not in ARTICLES), last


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
    if len(word) < 2 or not (word.isascii() and word.isalpha()):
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
