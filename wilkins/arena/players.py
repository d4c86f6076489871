"""The two ways in which a model plays: alone, or writing a table for the planner."""

import hashlib
import logging
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cache, partial
from pathlib import Path
from typing import Protocol

from wilkins.arena.entrants import Entrant
from wilkins.arena.predicting import predicted_table
from wilkins.arena.record import TURNS
from wilkins.players.model import Clue, Messages, ModelPlayer
from wilkins.players.served import PLAIN_QUESTIONS, served_model
from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.models.chat_api import ChatApi
from wilkins_oracle.engines.models.server import Refused
from wilkins_oracle.metrics import OracleMetrics
from wilkins_oracle.prompt import GENERAL_TEMPLATE
from wilkins_oracle.service import open_oracle
from wilkins_oracle.settings import OracleSettings
from wilkins_shared.errors import EngineFailure, UnknownCell
from wilkins_shared.game import Interactor, Rules
from wilkins_shared.tables.names import MAX_NAME_LENGTH
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Table
from wilkins_solver.building.suggesting.journal import Journal
from wilkins_solver.building.suggesting.suggestion import CELLS_PER_ITEM, LEAST_CELLS
from wilkins_solver.evaluation.games import Progress
from wilkins_solver.solver import Solver

REPLY_SECONDS = 600.0
# How far one model's answers are taken to lie from another's.
NOISE, MARGIN_NOISE = 0.1, 1.0

log = logging.getLogger(__name__)


class Player(Protocol):
    """Its moves depend only on the list and on the game in hand, so games can be played in any order."""

    identity: str  # all that decides how it plays

    def prepare(self, on_progress: Progress) -> None: ...

    def play(self, interactor: Interactor) -> Iterator[Clue]: ...


class ModelAlone:
    def __init__(self, entrant: Entrant, things: list[str], sees_list: bool, resources: ExitStack) -> None:
        api, served = served_model(entrant.model, entrant.url, entrant.api_key, REPLY_SECONDS)
        resources.enter_context(closing(api.server))
        self.identity = f"{served}, {'shown' if sees_list else 'not shown'} the list"

        player = ModelPlayer(partial(_reply, api))
        self._move = cache(lambda clues: player.move(clues, things, sees_list))  # games share their openings

    def prepare(self, on_progress: Progress) -> None:
        """It needs nothing."""

    def play(self, interactor: Interactor) -> Iterator[Clue]:
        clues: tuple[Clue, ...] = ()
        while len(clues) < TURNS and not interactor.is_done():
            kind, text, _ = self._move(clues)
            clues += (_played(interactor, kind, text[:MAX_NAME_LENGTH]),)
            yield clues[-1]


class ModelWithPlanner:
    """Its model proposes questions and predicts their answers. It sees only its own games' answers."""

    def __init__(
        self, entrant: Entrant, things: list[str], cells: int | None, folder: Path, resources: ExitStack
    ) -> None:
        model = ModelOptions(
            entrant.model, template=GENERAL_TEMPLATE, url=entrant.url, api_key=entrant.api_key
        )
        scratch = Path(resources.enter_context(tempfile.TemporaryDirectory()))
        pools = Pools.of(things, ["is it a thing?"])
        settings = OracleSettings("chat", pools, scratch, model=model, engine_timeout=REPLY_SECONDS)
        self._model = open_oracle(settings, OracleMetrics(), resources).oracle
        self._name, self._things = entrant.name, things
        self._cells = cells or max(CELLS_PER_ITEM * len(things), LEAST_CELLS)
        info = self._model.info()
        self.identity = f"{info.revision or info.model}, with up to {self._cells:,} cells"
        self._path = (
            folder / f"predictions-{hashlib.sha256(ascii(entrant.name).encode()).hexdigest()[:8]}.npz"
        )
        self._solver: Solver | None = None

    def prepare(self, on_progress: Progress) -> None:
        """The table is saved only when it is whole. Until then the journal has all that was paid for."""
        if not self._path.exists():
            journal = Journal(self._path.with_suffix(".journal"), self._model.info().oracle_id, self._things)
            if table := predicted_table(self._things, self._model, journal, self._cells, on_progress):
                table.save(self._path)
        if self._path.exists():
            self._solver = Solver(Table.load(self._path), NOISE, MARGIN_NOISE, rules=Rules(TURNS))
        else:
            log.warning("%s has no question that divides the list, so it can only guess.", self._name)

    def play(self, interactor: Interactor) -> Iterator[Clue]:
        if self._solver:
            yield from map(Clue._make, self._solver.solve(interactor).history)
        else:
            yield from (
                _played(interactor, "guess", each) for each in self._things if not interactor.is_done()
            )


def _reply(api: ChatApi, messages: Messages, tokens: int, temperature: float) -> str:
    """A host may withhold one reply, which loses the turn. A server that gives none at all has failed."""
    try:
        text = api.write(messages, tokens, temperature).text
    except Refused as refusal:
        if "context" in refusal.message.lower():  # its window is too small, which is not the model's doing
            raise
        log.warning("%s loses a turn. %s", api.model, refusal)
        text = ""
    if not text.strip() and not api.ask(PLAIN_QUESTIONS[0]).text.strip():
        raise EngineFailure(f"{api.server.name} gives empty replies.")
    return text


def _played(interactor: Interactor, kind: str, text: str) -> Clue:
    if kind == "pass":
        return Clue(kind, text)
    try:
        return Clue(kind, text, interactor.ask(text) if kind == "ask" else interactor.guess(text))
    except UnknownCell:  # the judge cannot take it, and the model would only ask it again
        return Clue("pass", text)
