"""Plays one team's games by the contest's rules, without the contest's package."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from wilkins.contests.kaggle.game import (
    GUESS_LENGTH,
    MOVE_SECONDS,
    QUESTION_LENGTH,
    ROUNDS,
    same_keyword,
)

AgentFunction = Callable[[Mapping[str, Any], Mapping[str, Any]], str]
OVERAGE_SECONDS = 300.0
LOSS = -1


@dataclass
class Episode:
    keyword: str
    questions: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)
    reward: int = LOSS
    forfeit: str | None = None  # who broke which rule


class _Forfeit(Exception):
    pass


@dataclass
class _Seat:
    agent: AgentFunction
    role: str
    episode: Episode
    overage: float = OVERAGE_SECONDS

    def move(self, turn: str) -> str:
        obs: dict[str, Any] = {"role": self.role, "turnType": turn, "remainingOverageTime": self.overage}
        obs |= {name: list(getattr(self.episode, name)) for name in ("questions", "answers", "guesses")}
        obs |= {"keyword": self.episode.keyword if self.role == "answerer" else "", "category": ""}
        start = time.monotonic()
        text = self.agent(obs, {"actTimeout": MOVE_SECONDS})
        self.overage -= max(0, time.monotonic() - start - MOVE_SECONDS)
        if self.overage < 0:
            raise _Forfeit(f"The {self.role} ran out of time.")
        if not text or (turn == "answer" and "yes" not in text.lower() and "no" not in text.lower()):
            raise _Forfeit(f"The {self.role} sent {text!r}.")
        return text


def play_episode(
    guesser: AgentFunction, answerer: AgentFunction, keyword: str, alts: Sequence[str] = ()
) -> Episode:
    """`alts` are other names that count as the keyword."""
    episode = Episode(keyword)
    seeker, holder = _Seat(guesser, "guesser", episode), _Seat(answerer, "answerer", episode)
    try:
        for played in range(ROUNDS):
            episode.questions.append(seeker.move("ask")[:QUESTION_LENGTH])
            episode.answers.append("yes" if "yes" in holder.move("answer").lower() else "no")
            episode.guesses.append(seeker.move("guess")[:GUESS_LENGTH])
            if any(same_keyword(episode.guesses[-1], name) for name in (keyword, *alts)):
                episode.reward = ROUNDS - played
                break
    except _Forfeit as error:
        episode.forfeit = str(error)
    return episode


def summarise(episodes: Sequence[Episode]) -> dict[str, float]:
    wins = sum(episode.reward > 0 for episode in episodes)
    return {
        "games": len(episodes),
        "wins": wins,
        "win_rate": wins / len(episodes),
        "mean_reward": sum(episode.reward for episode in episodes) / len(episodes),
        "forfeits": sum(episode.forfeit is not None for episode in episodes),
    }
