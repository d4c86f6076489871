"""One run of an arena, from the list to the report. It goes on from whatever its folder holds."""

import json
import random
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from wilkins.arena.entrants import Entrant
from wilkins.arena.players import ModelAlone, ModelWithPlanner, Player
from wilkins.arena.playing import play_games
from wilkins.arena.record import Record, held_record
from wilkins.arena.report import arena_page
from wilkins.arena.review import Worth, review
from wilkins.arena.standings import Entry, Game, Standings
from wilkins_shared.client import OracleClient
from wilkins_shared.storage.files import atomic_write
from wilkins_solver.evaluation.games import Progress
from wilkins_solver.evaluation.results import write_report

REPORT, TRANSCRIPTS = "report.html", "transcripts.json"


@dataclass(frozen=True)
class Arena:
    things: list[str]
    judge: OracleClient
    folder: Path
    games: int | None  # for each player; by default one for every thing
    seed: int
    sees_list: bool  # of a model alone
    cells: int | None  # that Wilkins may have its model predict
    weighs: bool  # each move, for which the judge must answer about other things too
    workers: int
    stage: Callable[[str], AbstractContextManager[Progress]]  # shows the progress of each

    def run(self, entrants: Sequence[Entrant]) -> Standings:
        with held_record(self.folder) as record:
            standings = self._played(entrants, record)
            with atomic_write(self.folder / TRANSCRIPTS) as file:
                file.write(json.dumps(standings.to_dict(), indent=1).encode())
            write_report(self.folder / REPORT, arena_page(standings))
        return standings

    def _played(self, entrants: Sequence[Entrant], record: Record) -> Standings:
        info = self.judge.info()
        judge = f"{info.model} (oracle {info.oracle_id})"
        settings: dict[str, str | list[str]] = {"the list": self.things, "the judge": judge}
        record.check(settings)
        # A larger sample begins with the smaller one, so that its games need not be played again.
        hidden = random.Random(self.seed).sample(self.things, len(self.things))[: self.games]
        with ExitStack() as resources:
            players = {each.name: self._player(each, resources) for each in entrants}
            settings |= {f"the player {name}": player.identity for name, player in players.items()}
            record.check(settings)
            record.settle(settings)
            for name in (each.name for each in entrants if each.plans):
                with self.stage(f"Cells for {name}") as update:
                    players[name].prepare(update)
            with self.stage("Games") as update:
                play_games(players, hidden, self.judge, record, self.workers, update)
        return Standings(judge, len(self.things), self._reviewed(players, hidden, record))

    def _player(self, entrant: Entrant, resources: ExitStack) -> Player:
        if entrant.plans:
            return ModelWithPlanner(entrant, self.things, self.cells, self.folder, resources)
        return ModelAlone(entrant, self.things, self.sees_list, resources)

    def _reviewed(self, players: dict[str, Player], hidden: list[str], record: Record) -> list[Entry]:
        hidden = sorted(hidden, key=self.things.index)
        games = [(thing, record.games[name, thing]) for name in players for thing in hidden]
        worths: list[list[Worth]] = [[] for _ in games]
        if self.weighs:
            with self.stage("Weighing the moves") as update:
                worths = review(games, self.things, self.judge, update)
        played = (Game(*game, worth) for game, worth in zip(games, worths, strict=True))
        return [
            Entry(name, player.identity, list(islice(played, len(hidden))))
            for name, player in players.items()
        ]
