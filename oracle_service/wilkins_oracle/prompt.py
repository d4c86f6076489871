"""What the model is asked, and how its reply is read. Both follow the contest's own oracle."""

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
GENERAL_MARK = "\nthing:"  # names are stripped, so none of a user's starts like this
TEMPLATE_FIELDS = ("item", "question")
MAX_REPLY_TOKENS = 5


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


def user_message(template: str, cell: Cell) -> str:
    item, question = cell
    if item.startswith(GENERAL_MARK):
        template, item = GENERAL_TEMPLATE, item.removeprefix(GENERAL_MARK)
    return template.format(item=item.strip().lower(), question=question.strip().lower())


def parse_reply(reply: str) -> bool | None:
    """Whether yes or no comes first among the reply's letters; None if it holds neither.

    So "Not sure" is no and "Its eyes" is yes. More text never changes a result other than None.
    """
    word = re.search("yes|no", re.sub("[^a-z]", "", reply.lower()))
    return None if word is None else word[0] == "yes"
