"""Has every player play for every thing, unless the record has that game."""

import queue
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

from wilkins.arena.players import Player
from wilkins.arena.record import TURNS, Record
from wilkins.players.model import Clue
from wilkins_shared.client import OracleClient
from wilkins_shared.errors import Conflict
from wilkins_shared.interactors import RemoteInteractor
from wilkins_solver.evaluation.games import Progress


def play_games(
    players: Mapping[str, Player],
    things: Sequence[str],
    judge: OracleClient,
    record: Record,
    workers: int,
    on_progress: Progress,
) -> None:
    """A failure of a server is nobody's lost game: it is raised, and the next run plays that game afresh."""
    games = [(name, thing) for thing in things for name in players]  # so that a stop leaves the players level
    due, judge_id = [game for game in games if game not in record.games], judge.info().oracle_id
    waiting = due[::-1]
    ended: queue.SimpleQueue[tuple[str, str, list[Clue]] | Exception] = queue.SimpleQueue()

    def play(name: str, thing: str) -> list[Clue]:
        game = judge.new_game(thing, TURNS, open=True)
        if game.oracle_id != judge_id:
            raise Conflict(f"The judge at {judge.url} has changed. Bring the earlier one back to go on.")
        return list(players[name].play(RemoteInteractor(judge, game.id)))

    def work() -> None:
        with suppress(IndexError):
            while game := waiting.pop():
                try:
                    ended.put((*game, play(*game)))
                except Exception as error:
                    ended.put(error)

    for _ in range(min(workers, len(due))):  # daemons, so that Ctrl-C need not wait for a model
        threading.Thread(target=work, daemon=True).start()
    try:
        for left in range(len(due), 0, -1):
            on_progress(len(games) - left, len(games))
            if isinstance(outcome := ended.get(), Exception):
                raise outcome
            record.add(*outcome)
        on_progress(len(games), len(games))
    finally:
        waiting.clear()
