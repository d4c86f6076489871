"""The one game loop. It needs only NumPy, so that an exported solution can carry it."""

from collections.abc import Sequence
from dataclasses import dataclass

from wilkins_shared.errors import InvalidInput, UnknownCell
from wilkins_shared.game import Interactor
from wilkins_shared.tables.table import Table
from wilkins_solver.planning.policy import Policy, choose_move
from wilkins_solver.planning.problem import Move, Problem, Step, is_solved

REPLY_WORDS = {"ask": ("no", "yes"), "guess": ("wrong", "correct")}  # by kind, then outcome


@dataclass(frozen=True)
class PlayedGame:
    solved: bool
    moves: int
    history: tuple[tuple[str, str, str], ...]  # kind, text, reply
    steps: tuple[Step, ...]


def play_game(
    table: Table,
    problem: Problem,
    policy: Policy | None,
    interactor: Interactor,
    steps: Sequence[Step] = (),
) -> PlayedGame:
    """Play on from `steps` until the game ends. The Interactor's budget counts, not the problem's."""
    played = list(steps)
    refused: list[int] = []
    while not interactor.is_done():
        budget = problem.spent(played) + interactor.remaining_budget()
        move = choose_move(problem, policy, played, budget, refused)
        if move is None:
            break
        text = name_of(table, move)
        try:
            reply = interactor.ask(text) if move.kind == "ask" else interactor.guess(text)
        except UnknownCell:  # the oracle has no answer there, and charges nothing for saying so
            if move.kind == "guess":
                raise
            refused.append(move.index)
        else:
            played.append(step_from_reply(move, reply))
    history = [(move.kind, name_of(table, move), REPLY_WORDS[move.kind][reply]) for move, reply in played]
    return PlayedGame(is_solved(played), len(played), tuple(history), tuple(played))


def move_named(table: Table, kind: str, text: str, *, choices: bool = False) -> Move:
    """With `choices`, a trait is a question too."""
    if kind == "ask":
        return Move("ask", (table.askable_pool if choices else table.question_pool).index(text))
    if kind == "guess":
        return Move("guess", table.item_pool.index(text))
    raise InvalidInput(f"A move is 'ask' or 'guess', not {kind!r}.")


def name_of(table: Table, move: Move) -> str:
    return (table.askable_pool if move.kind == "ask" else table.item_pool).names[move.index]


def step_from_reply(move: Move, reply: str) -> Step:
    """Yes and no answer either kind of move; correct and wrong answer a guess."""
    word = str(reply).strip().lower()
    for words in (REPLY_WORDS[move.kind], REPLY_WORDS["ask"]):
        if word in words:
            return Step(move, words.index(word))
    no, yes = REPLY_WORDS[move.kind]
    raise InvalidInput(f"The reply must be {yes!r} or {no!r}, not {reply!r}.")
