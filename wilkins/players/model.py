"""The one player that is a chat model and nothing else: it asks, guesses and answers."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from wilkins.players.replies import candidates_in, move_in, questions_in
from wilkins_oracle.prompt import parse_words
from wilkins_shared.tables.names import one_line

Messages = list[dict[str, str]]
Chat = Callable[[Messages, int, float], str]  # messages, most tokens, temperature

TEMPERATURES = (0.0, 0.8, 1.2)  # of successive tries at one move
QUESTION_TOKENS, GUESS_TOKENS, MOVE_TOKENS, ANSWER_TOKENS = 24, 16, 64, 2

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
# Where a turn is a question or a guess, the game is a dialogue, and a worked game comes first.
TURN_RULES = (
    "We are playing Twenty Questions. Find my secret thing in as few turns as you can. In each turn, ask one "
    'short yes/no question that rules out half of what is left, or write "Guess:" and a name. '
    "Never repeat yourself."
)
WORKED_THINGS = ("oak", "fork", "ship", "kettle", "wasp")
WORKED_GAME = "Is it alive?|No.|Is it found in a kitchen?|Yes.|Guess: kettle|Wrong.|Guess: fork"
UNCLEAR = 'That turn is lost. Ask a yes/no question, or write "Guess:" and a name.'
ANSWER = "Answer yes or no."


class Clue(NamedTuple):
    """One turn. The kind is "ask", "guess", or "pass" for a reply that could not be played."""

    kind: str
    text: str
    reply: str = ""


class ModelPlayer:
    def __init__(self, chat: Chat) -> None:
        self._chat = chat

    def questions(self, clues: Sequence[Clue]) -> Iterator[str]:
        """What it would ask, for as long as the caller wants another."""
        answers = [clue.reply for clue in reversed(clues) if clue.kind == "ask"]
        noes = len(list(takewhile("no".__eq__, answers)))
        request = START_AFRESH if noes >= 5 else WIDEN if noes >= 3 else ASK
        for temperature in TEMPERATURES:
            messages = _round(clues, request)
            yield from questions_in(self._chat(messages, QUESTION_TOKENS, temperature))

    def guesses(self, clues: Sequence[Clue]) -> Iterator[str]:
        for temperature in TEMPERATURES:
            messages = _round(clues, GUESS)
            yield from candidates_in(self._chat(messages, GUESS_TOKENS, temperature))

    def move(self, clues: Sequence[Clue], things: Sequence[str], is_shown: bool = True) -> Clue:
        """A question or a guess, as the model first gives it, even if it repeats itself."""
        example, real = (_one_of(names) if is_shown else "" for names in (WORKED_THINGS, things))
        texts = [TURN_RULES + example, *WORKED_GAME.split("|"), f"Correct! New game, new secret thing.{real}"]
        for kind, text, answer in clues:
            texts += [
                f"Guess: {text}" if kind == "guess" else text or "...",
                f"{answer.title()}." if answer else UNCLEAR,
            ]
        reply = self._chat(_dialogue(texts), MOVE_TOKENS, 0.0)
        kind, text = move_in(reply, things) or ("pass", reply)
        return Clue(kind, one_line(text))

    def answer(self, keyword: str, question: str) -> bool | None:
        prompt = f"{ANSWER}\n{about_keyword(question, keyword)}"
        return parse_words(self._chat([{"role": "user", "content": prompt}], ANSWER_TOKENS, 0.0))


def about_keyword(question: str, keyword: str) -> str:
    """Models answer better about the thing by name than about "it"."""
    subject = r"\b(?:the (?:secret )?keyword|it)\b(?!')"
    name = f'the word "{keyword}"' if re.search(r"\b(?:letters?|words?)\b", question) else f"the {keyword}"
    named, changes = re.subn(subject, lambda _: name, question, count=1, flags=re.IGNORECASE)
    return named if changes else f"We are talking about {name}. {question}"


def _round(clues: Sequence[Clue], request: str) -> Messages:
    """A game's prompts only grow at the end, so a server's prefix cache serves most of each."""
    lines = [f"{text} {reply}" if kind == "ask" else f"Not {text}." for kind, text, reply in clues]
    return _dialogue([*WORKED_ROUND, "\n".join(["New game, new keyword.", "", "Clues:", *lines, request])])


def _one_of(things: Sequence[str]) -> str:
    return f" It is one of these: {'; '.join(things)}."


def _dialogue(texts: Sequence[str]) -> Messages:
    return [{"role": ("user", "assistant")[turn % 2], "content": text} for turn, text in enumerate(texts)]
