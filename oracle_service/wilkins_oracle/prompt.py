"""What the model is asked, and how its reply is read: as the contest does for its prompt, else by words."""

import re
from string import Formatter

from wilkins_shared.cells import Cell
from wilkins_shared.errors import InvalidInput

CONTEST_TEMPLATE = (
    "You are answering a question about one specific animal.\n"
    "The animal is: {item}.\n"
    "Answer with a single word, yes or no.\n"
    "Question: {question}"
)
# Stored answers are keyed by the mark and not by this text, so after a release, new wording needs a new mark.
GENERAL_TEMPLATE = (
    "Answer the question about the thing with a single word, yes or no.\nThing: {item}\nQuestion: {question}"
)
GENERAL_MARK = "\nsubject:"  # names are stripped, so none of a user's starts like this
WORDS_MARK = "\nwords:"
TEMPLATE_FIELDS = ("item", "question")
MAX_REPLY_TOKENS = 5

_WORD = re.compile(r"(?<![^\W_])(?:yes|no)(?![^\W_])")
# What shows that such a word is not the answer: "I cannot say yes", "yes or no", "no idea".
_EVASION_BEFORE = re.compile(
    r"(?:\b(?:not|cannot|unable|neither|have|has|there is)\b|n't|there's)[\w '\"*]*$"
)
_EVASION_AFTER = re.compile(r"[ '\"*]*(?:or\b|/|and\W+(?:yes|no)\b|and$)")
_NOUN_AFTER = re.compile(r"[ -](?!(?:i|it|its|they|he|she|an?|the|this|there|but|because|not)\b)\w")
_FIRM_OPENING = re.compile(r"\W*(?:yes|no)[*_]*[.,!]", re.IGNORECASE)


def checked_template(template: str | None) -> str:
    """The contest's template, or a user's own without the marks that an editor leaves on a file."""
    if template is None:
        return CONTEST_TEMPLATE
    template = template.removeprefix("\ufeff").replace("\r\n", "\n").strip()
    advice = "It takes {item} and {question}; write {{ and }} for a brace."
    try:
        fields = [field[1:] for field in Formatter().parse(template) if field[1] is not None]
    except ValueError as error:
        raise InvalidInput(f"The prompt template cannot be read: {error}. {advice}") from error
    for name, spec, conversion in fields:
        if name not in TEMPLATE_FIELDS or spec or conversion:
            written = f"{name}{f'!{conversion}' if conversion else ''}{f':{spec}' if spec else ''}"
            raise InvalidInput(f"The prompt template has the unknown field {{{written}}}. {advice}")
    for name in TEMPLATE_FIELDS:
        if all(field[0] != name for field in fields):
            raise InvalidInput(f"The prompt template lacks {{{name}}}. {advice}")
    return template


def ends_with_question(template: str) -> bool:
    """Whether every {item} comes before the first {question}."""
    fields = [field[1] for field in Formatter().parse(template)]
    return "item" not in fields[fields.index("question") :]


def of_any_subject(item: str) -> str:
    """The item, marked so that its cells get the general prompt and their own place in the store."""
    return GENERAL_MARK + item


def for_reading_by_words(item: str) -> str:
    """The item, marked so that its cells keep their prompt, but are read by words and stored apart."""
    return WORDS_MARK + item


def user_message(template: str, cell: Cell) -> str:
    item, question = cell[0].removeprefix(WORDS_MARK), cell[1]
    if item.startswith(GENERAL_MARK):
        template, item = GENERAL_TEMPLATE, item.removeprefix(GENERAL_MARK)
    return template.format(item=item.strip().lower(), question=question.strip().lower())


def is_read_by_words(template: str, cell: Cell) -> bool:
    return template != CONTEST_TEMPLATE or cell[0].startswith((GENERAL_MARK, WORDS_MARK))


def parse_reply(reply: str) -> bool | None:
    """The contest's rule: whether yes or no comes first among the reply's letters; None if it holds neither.

    So "Not sure" is no and "Its eyes" is yes. More text never changes a result other than None.
    """
    word = re.search("yes|no", re.sub("[^a-z]", "", reply.lower()))
    return None if word is None else word[0] == "yes"


def parse_words(reply: str) -> bool | None:
    """The first yes or no that is a whole word, if it is given as the answer; otherwise None."""
    reply = reply.lower().replace("\u2019", "'").strip()
    if not (word := _WORD.search(reply)):
        return None
    before, after = reply[: word.start()], reply[word.end() :]
    if _EVASION_BEFORE.search(before) or _EVASION_AFTER.match(after):
        return None
    return None if word[0] == "no" and _NOUN_AFTER.match(after) else word[0] == "yes"


def opens_firmly(reply: str) -> bool:
    """Whether a reply begins as "No." does, so that the rest of it need not be waited for."""
    return bool(_FIRM_OPENING.match(reply))
