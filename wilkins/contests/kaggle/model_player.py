"""Asker, guesser and answerer on a chat model alone."""

import re
from itertools import takewhile

from wilkins.contests.kaggle.game import HANDSHAKE, QUESTION_LENGTH, View, keyword_key
from wilkins.contests.kaggle.timed_chat import Messages, TimedChat
from wilkins_oracle.prompt import parse_words

TEMPERATURES = (0.0, 0.8, 1.2)  # of successive tries at one move
QUESTION_TOKENS, GUESS_TOKENS, ANSWER_TOKENS = 24, 16, 2
GUESS_WORDS = 4

BRIEFING = """We are playing Twenty Questions. Find my secret keyword, an everyday thing or a place.
A good question is short, new, takes yes or no, and rules out half of what is left.

Clues:
Is it alive? no
Is it found in a kitchen? yes
"""
ASK = "Ask one new question."
WIDEN = "Three noes in a row: ask one broader question."
START_AFRESH = "Five noes in a row: drop that idea. Ask one very broad question about something else."
GUESS = "Name three things it could be."
# One worked round shows the form of the replies, which small models do not take from instructions.
WORKED_ROUND = (
    BRIEFING + ASK,
    "Is it made of metal?",
    "Is it made of metal? yes\n" + GUESS,
    "fork, frying pan, kettle",
)
ANSWER = "Answer yes or no."
QUESTION_FORM = re.compile(
    r"\b(?:is|are|was|were|does|do|did|can|could|has|have|would|will|might)\b[^?.:\n]+\?", re.IGNORECASE
)
OPEN_QUESTION = re.compile(r"\b(?:what|which|who|where|when|why|how)\b[^?.:\n]*$", re.IGNORECASE)


class ModelPlayer:
    def __init__(self, chat: TimedChat, temperatures: tuple[float, ...] = TEMPERATURES) -> None:
        self.chat = chat
        self.temperatures = temperatures

    def ask(self, view: View) -> str | None:
        noes = len(list(takewhile(lambda reply: not reply[1], reversed(_clues(view)))))
        messages = _conversation(view, START_AFRESH if noes >= 5 else WIDEN if noes >= 3 else ASK)
        asked = set(map(keyword_key, view.questions))
        for temperature in self.temperatures:
            for question in questions_in(
                self.chat.reply(messages, QUESTION_TOKENS, temperature, view.deadline)
            ):
                if keyword_key(question) not in asked:
                    return question
        return None

    def guess(self, view: View) -> str | None:
        messages = _conversation(view, GUESS)
        for temperature in self.temperatures:
            for candidate in candidates_in(
                self.chat.reply(messages, GUESS_TOKENS, temperature, view.deadline)
            ):
                if not view.has_guessed(candidate):
                    return candidate
        return None

    def answer(self, keyword: str, question: str, deadline: float) -> bool | None:
        prompt = f"{ANSWER}\n{about_keyword(question, keyword)}"
        reply = self.chat.reply([{"role": "user", "content": prompt}], ANSWER_TOKENS, 0.0, deadline)
        return parse_words(reply)


def about_keyword(question: str, keyword: str) -> str:
    """Models answer better about the thing by name than about "it"."""
    subject = r"\b(?:the (?:secret )?keyword|it)\b(?!')"
    name = f'the word "{keyword}"' if re.search(r"\b(?:letters?|words?)\b", question) else f"the {keyword}"
    named, changes = re.subn(subject, lambda _: name, question, count=1, flags=re.IGNORECASE)
    return named if changes else f"We are talking about {name}. {question}"


def questions_in(reply: str) -> list[str]:
    """The whole yes/no questions in a model's reply."""
    found = [m[0] for m in QUESTION_FORM.finditer(reply) if not OPEN_QUESTION.search(reply[: m.start()])]
    return [text[0].upper() + text[1:] for text in found if len(text) <= QUESTION_LENGTH]


def candidates_in(reply: str) -> list[str]:
    """The short names in a model's reply, without numbering, markup or articles."""
    listing = re.split(r":|\b(?:could|might|may) be\b", reply.lower())[-1]
    pieces = (re.sub(r"^\W*(?:\d+[.)])?\W*|\W+$", "", piece) for piece in re.split(r"[,;\n]| or ", listing))
    names = (re.sub(r"^(?:(?:and|is it|it is|an?|the) )+", "", piece) for piece in pieces)
    return [name for name in names if re.search(r"[^\W\d]", name) and len(name.split()) <= GUESS_WORDS]


def _clues(view: View) -> list[tuple[str, bool]]:
    return [reply for reply in view.replies if reply[0] != HANDSHAKE]


def _conversation(view: View, request: str) -> Messages:
    """A game's prompts only grow at the end, so a server's prefix cache serves most of each."""
    lines = ["New game, new keyword.", "", "Clues:"]
    for turn, (question, yes) in enumerate(view.replies):
        if question != HANDSHAKE:
            lines.append(f"{question} {'yes' if yes else 'no'}")
        lines += [f"Not {guess}." for guess in view.guesses[turn : turn + 1]]
    texts = [*WORKED_ROUND, "\n".join([*lines, request])]
    return [{"role": ("user", "assistant")[turn % 2], "content": text} for turn, text in enumerate(texts)]
