"""The words of a heading that count. They settle only what the cells leave open."""

import re

from wilkins_shared.tables.asking import is_yes_no_question, unit_of
from wilkins_shared.tables.reading.cells import ITEM_HEADINGS, plain_spelling


class Nouns:
    """Tells whether a short heading ends in one of some nouns, or holds one `anywhere`."""

    def __init__(self, nouns: str, anywhere: bool = False) -> None:
        self._noun = re.compile(rf"({'|'.join(nouns.split())})s?")
        self._looked_at = slice(0 if anywhere else -1, None)

    def __call__(self, heading: str) -> bool:
        words = _words(re.sub(r"[(\[].*", "", heading))
        is_label = len(words) <= 3 and not is_yes_no_question(heading)
        return is_label and any(map(self._noun.fullmatch, words[self._looked_at]))


_NAME = "name nom nombre nome naam nazwa název"
names_items = Nouns(
    f"{_NAME} item animal species taxon taxa concept exemplar word noun object entity thing title label "
    "target disease diagnosis prognosis disorder condition fault cause problem person pokemon pokémon plant "
    "tree bird breed mineral element country product model tool fruit espèce especie"
)
names_names = Nouns(rf"\w*name {_NAME} latin scientific vernacular synonym", anywhere=True)
names_questions = Nouns(
    "question feature attribute property predicate trait character characteristic descriptor variable "
    "symptom sign",
    anywhere=True,
)
names_signs = Nouns("sign symptom tag keyword ingredient finding clue", anywhere=True)
names_descriptions = Nouns("description remedy fix solution advice")
names_a_measure = Nouns(
    "height weight length width mass size diameter depth thickness radius area volume price distance "
    "density wingspan duration speed ratio"
)
_UNIT = re.compile(
    r"([kcmµμn]?m|[kmµμ]?g|[mcd]?l|m?s|ft|in|inch|inches|lbs?|oz|t|ha|met(er|re)s|kilograms|grams|usd|eur)"
    r"[²³23]?(/\w+)?|[%$€£]|°[cf]"
)
_SERIAL = re.compile(
    r"|#|no|nr|index|row|unnamed 0|(.+ )?(id|uuid|sku)|(catalog|catalogue|serial|accession|pokedex|record)"
    r" ?(number|no|nr|num|code)?"
)


def _words(heading: str) -> list[str]:
    """`commonName_2` is "common", "name" and "2"."""
    return re.findall(r"[^\W\d_]+|\d+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower())


def names_labels(heading: str) -> bool:
    """Numbers under such a heading have no order."""
    last = heading.lower().replace("_", " ").removesuffix(".").rpartition(" ")[2]
    return last in ("class", "type", "category", "group", "kind", "code", "family")


def names_notes(heading: str) -> bool:
    return heading.lower().rstrip("s.") in ("note", "remark", "comment")


def names_serials(heading: str, leads: bool = False) -> bool:
    """Before the names, "part number" is a serial. After them, "atomic number" is not."""
    words = _words(heading)
    is_numbering = leads and words[-1:] in (["number"], ["no"], ["nr"], ["num"], ["ref"])
    return (is_numbering or bool(_SERIAL.fullmatch(" ".join(words)))) and not is_yes_no_question(heading)


def is_item_heading(heading: str) -> bool:
    return plain_spelling(heading) in ITEM_HEADINGS


def has_a_unit(heading: str) -> bool:
    return bool(_UNIT.fullmatch(unit_of(heading.lower()))) and not is_yes_no_question(heading)


def series_stem(heading: str) -> str:
    """What `sign_1`, `Sign 2` and `3rd sign` have in common."""
    ordinals = {"st", "nd", "rd", "th", "first", "second", "third", "fourth", "fifth", "#"}
    return " ".join(word for word in _words(heading) if not word.isdigit() and word not in ordinals)
