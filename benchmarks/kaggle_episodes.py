"""Runs an exported agent in kaggle-environments 1.18.0, with no help from Wilkins.

pip install --no-deps kaggle-environments==1.18.0
"""

import contextlib
import io
import json
import sys
from collections.abc import Sequence
from os import listdir
from typing import Any
from unittest.mock import MagicMock, patch


def _only_our_game(folder: Any) -> list[str]:
    names = listdir(folder)  # noqa: PTH208  # it stands in for listdir, which pathlib calls
    return ["llm_20_questions"] if "llm_20_questions" in names else names


class Environment:
    def __init__(self) -> None:
        # Only the environment's own sample agents use these. Its other games are slow to import.
        stand_ins = [name for name in ("torch", "transformers", "pandas") if name not in sys.modules]
        sys.modules.update({name: MagicMock() for name in stand_ins})
        with contextlib.redirect_stdout(io.StringIO()), patch("os.listdir", _only_our_game):
            import kaggle_environments
        for name in stand_ins:
            del sys.modules[name]
        self.package = kaggle_environments
        self.game: Any = sys.modules["kaggle_environments.envs.llm_20_questions.llm_20_questions"]

    def keywords(self) -> list[dict[str, Any]]:
        groups = json.loads(self.game.KEYWORDS_JSON)
        return [{**word, "category": group["category"]} for group in groups for word in group["words"]]

    def load(self, path: str) -> Any:
        """The file's agent, as the environment loads it. Given a path, `play` would do so for every seat."""
        return self.package.agent.get_last_callable(self.package.utils.read_file(path), path=path)

    def play(
        self, agents: Sequence[Any], keyword: str, alts: Sequence[str] = (), category: str = "things"
    ) -> dict[str, Any]:
        """One episode. The agents are a guesser and an answerer, then the other team's."""
        self.game.keyword, self.game.alts, self.game.category = keyword, list(alts), category
        environment = self.package.make("llm_20_questions")
        last = environment.run(list(agents))[-1]
        return {
            "rewards": [seat.reward for seat in last],
            "statuses": [seat.status for seat in last],
            "slowest_move": max(log.get("duration", 0) for step in environment.logs for log in step),
        }
