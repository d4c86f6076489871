"""What a heading says about its column or its row. Each function takes a heading as it was written."""

import re

ITEM_HEADINGS = {"item", "items", "animal", "animals", "name", "item name", "animal name"}
PRIOR_HEADINGS = {"prior", "priors"}
COST_HEADINGS = {"cost", "costs"}
TOTAL_HEADINGS = {"total", "totals", "total:", "grand total", "sum"}
# Rows that describe each column, by the names that they go by.
DESCRIBING_ROWS = {
    "type": "type",
    **dict.fromkeys(["question", "wording"], "question"),
    **dict.fromkeys(["labels", "states", "options"], "labels"),
    **dict.fromkeys(["help", "hint"], "help"),
    **dict.fromkeys(["unit", "units"], "unit"),
    "after": "after",
    "part of": "part of",
}
COLUMN_TYPES = ("yes/no", "choice", "number", "picture", "link", "ignore")
RESERVED_NAMES = {*ITEM_HEADINGS, *PRIOR_HEADINGS, *COST_HEADINGS, *TOTAL_HEADINGS, *DESCRIBING_ROWS}


def _any_of(words: str) -> re.Pattern[str]:
    """Matches a heading that is one of `words`, or its plural."""
    return re.compile(rf"({'|'.join(words.split())})s?")


_ITEM = _any_of(
    "name item animal species taxon taxa concept exemplar word noun object entity thing title label target "
    "disease diagnosis prognosis disorder condition fault cause problem character person pokemon pokémon "
    "plant tree bird breed mineral element country product model "
    "nom nombre nome naam nazwa název espèce especie"
)
_QUESTION = _any_of(
    "question feature attribute property properties predicate trait characteristic descriptor variable "
    "criterion criteria symptom sign frage merkmal caractère pregunta"
)
_SIGN = _any_of("sign symptom tag keyword ingredient finding clue")
_VALUE = _any_of("value answer response state rating score weight count frequency freq probability")
_LABEL = _any_of("class type category group kind code family")
_MEASURE = _any_of(
    "height weight length width mass size diameter depth thickness radius area volume price distance "
    "density wingspan duration speed"
)
_UNIT = "[kcmµμn]?m|[kmµμ]?g|[mcd]?l|m?s|ft|in|inch|inches|lbs?|oz|t|ha|met(er|re)s|kilograms|grams|usd|eur"
_WITH_UNIT = re.compile(
    rf".+[(\[] ?(in )?(({_UNIT})[²³23]?(/\w+)?|[%$€£]|°[cf]) ?[)\]]|.+[_ ,](m|[kcm]m|[km]?g|ml|ft|lbs?|oz)"
)
_SERIAL = re.compile(
    r"|#|no|nr|index|row|unnamed 0|(.+ )?(id|uuid|sku)|(catalog|catalogue|serial|accession|pokedex|record)"
    r" ?(number|no|nr|num|code)?"
)
_NUMBERING = re.compile(r"(.+ )?(number|no|nr|num|ref)")
_OPEN_QUESTION = (
    "what|which|where|when|who|how|quel(le)?s?|combien|où|"
    "welche[rs]?|wie|¿?qué|¿?cuál|¿?cuánt[oa]s|quant[ieoa]s?"
)
_YES_NO_QUESTION = re.compile(rf"(?!({_OPEN_QUESTION})\b).*\?|(is|does|can|has)[ _].*")
_NOTE = _any_of("note remark comment description")
_PICTURE = _any_of("picture photo photograph image img pic thumbnail sprite illustration")
_LINK = _any_of("link url website webpage wikipedia wiki")


def _words(heading: str) -> list[str]:
    """`commonName_2` is "common", "name" and "2"."""
    return re.findall(r"[^\W\d_]+|\d+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower())


def _plain(heading: str) -> str:
    return " ".join(heading.replace("\uff1f", "?").lower().split()).removesuffix(".")


def _ends_in(noun: re.Pattern[str], heading: str) -> bool:
    words = _words(heading)
    return 0 < len(words) <= 3 and bool(noun.fullmatch(words[-1])) and not is_yes_no_question(heading)


def _mentions(noun: re.Pattern[str], heading: str) -> bool:
    words = _words(heading)
    return len(words) <= 3 and any(map(noun.fullmatch, words)) and not is_yes_no_question(heading)


def is_yes_no_question(heading: str) -> bool:
    return bool(_YES_NO_QUESTION.fullmatch(_plain(heading)))


def names_items(heading: str) -> bool:
    return _ends_in(_ITEM, heading)


def names_questions(heading: str) -> bool:
    return _mentions(_QUESTION, heading)


def names_signs(heading: str) -> bool:
    return _mentions(_SIGN, heading)


def names_values(heading: str) -> bool:
    return _mentions(_VALUE, heading)


def names_labels(heading: str) -> bool:
    """Numbers under such a heading have no order."""
    last = _plain(heading.replace("_", " ")).rpartition(" ")[2]
    return bool((found := _LABEL.fullmatch(last)) and found[1] == last)


def names_a_measure(heading: str) -> bool:
    return _ends_in(_MEASURE, re.sub(r"[(\[].*", "", heading))


def has_a_unit(heading: str) -> bool:
    return bool(_WITH_UNIT.fullmatch(_plain(heading))) and not is_yes_no_question(heading)


def names_serials(heading: str) -> bool:
    return bool(_SERIAL.fullmatch(" ".join(_words(heading)))) and not is_yes_no_question(heading)


def names_a_numbering(heading: str) -> bool:
    """Such as "part number", which is a serial, but also "atomic number", which is not."""
    return bool(_NUMBERING.fullmatch(" ".join(_words(heading))))


def names_notes(heading: str) -> bool:
    return bool(_NOTE.fullmatch(_plain(heading)))


def names_pictures(heading: str) -> bool:
    return _mentions(_PICTURE, heading)


def names_links(heading: str) -> bool:
    return _mentions(_LINK, heading)


def series_stem(heading: str) -> str:
    """What `sign_1`, `Sign 2` and `3rd sign` have in common."""
    ordinals = {"st", "nd", "rd", "th", "first", "second", "third", "fourth", "fifth", "#"}
    return " ".join(word for word in _words(heading) if not word.isdigit() and word not in ordinals)
