"""Plays many model games at once, so that a CPU reads the weights once for a token of every game.

A game is replayed from stored replies until it needs a new one. That also lets a run stop and resume.
"""

import json
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from transformers import AttentionInterface

from wilkins.contests.kaggle.matches import Episode
from wilkins.contests.kaggle.timed_chat import Messages, TimedChat
from wilkins_oracle.engines.models.local_chat import LocalChat
from wilkins_oracle.engines.tree.projections import best_projection


class Unanswered(BaseException):  # an agent would swallow an Exception
    pass


class StoredChat(TimedChat):
    def __init__(self, replies: dict[str, str]) -> None:
        self.replies = replies

    def reply(self, messages: Messages, max_tokens: int, temperature: float, deadline: float) -> str:
        request = json.dumps([messages, max_tokens, temperature])
        if request not in self.replies:
            raise Unanswered(request)
        return self.replies[request]


@dataclass
class Job:
    tokens: list[int]
    prompt_length: int
    temperature: float
    generator: torch.Generator
    cache: torch.Tensor  # [layer, key or value, head, position, channel], with room for the whole reply
    cached: int


class Batcher:
    """Only for models with plain causal attention, such as SmolLM2. It samples as `generate` does."""

    def __init__(self, chat: LocalChat) -> None:
        self.chat = chat
        self.jobs: dict[str, Job] = {}
        self.latest: dict[object, Job] = {}  # each seat's last job, whose cache its next prompt starts with
        AttentionInterface.register("packed", self._attend)
        chat.model.set_attn_implementation("packed")
        projection = best_projection(chat.model.device, chat.model.dtype)
        for layer in chat.model.modules():
            if isinstance(layer, torch.nn.Linear):
                layer.forward = projection(layer)

    def add(self, request: str, seat: int) -> None:
        messages, max_tokens, temperature = json.loads(request)
        tokens, config = self.chat.encode(messages), self.chat.model.config
        shape = (config.num_hidden_layers, 2, config.num_key_value_heads, len(tokens) + max_tokens)
        cache = torch.empty(
            *shape, config.hidden_size // config.num_attention_heads, dtype=self.chat.model.dtype
        )
        donor = max(self.latest.values(), key=lambda job: _shared(job, tokens), default=None)
        shared = _shared(donor, tokens) if donor else 0
        if donor:
            cache[:, :, :, :shared] = donor.cache[:, :, :, :shared]
        generator = torch.Generator().manual_seed(zlib.crc32(request.encode()))
        job = Job(tokens, len(tokens), temperature, generator, cache, shared)
        self.jobs[request] = self.latest[seat, len(messages)] = job

    @torch.inference_mode()
    def step(self) -> dict[str, str]:
        """Write one more token of every job, and return the replies that this ends."""
        spans = [range(job.cached, len(job.tokens)) for job in self.jobs.values()]
        tokens = [token for job in self.jobs.values() for token in job.tokens[job.cached :]]
        logits = self.chat.model(
            torch.tensor([tokens]),
            position_ids=torch.tensor([[position for span in spans for position in span]]),
            logits_to_keep=torch.tensor(list(map(len, spans))).cumsum(0) - 1,
            use_cache=False,
        ).logits[0]
        replies = {}
        for (request, job), scores in zip(list(self.jobs.items()), logits.float(), strict=True):
            job.cached = len(job.tokens)
            job.tokens.append(_choose(scores, job))
            if job.tokens[-1] == self.chat.tokenizer.eos_token_id or len(job.tokens) == job.cache.shape[3]:
                replies[request] = self.chat.tokenizer.decode(
                    job.tokens[job.prompt_length :], skip_special_tokens=True
                )
                del self.jobs[request]
        return replies

    def _attend(
        self,
        module: Any,
        query: torch.Tensor,
        key: torch.Tensor,
        value: torch.Tensor,
        *_: Any,
        **options: Any,
    ) -> tuple[torch.Tensor, None]:
        sizes = [len(job.tokens) - job.cached for job in self.jobs.values()]
        parts = (each[0].split(sizes, dim=1) for each in (query, key, value))
        outputs = []
        for job, queries, *new in zip(self.jobs.values(), *parts, strict=True):
            cache = job.cache[module.layer_idx, :, :, : len(job.tokens)]
            cache[:, :, job.cached :] = torch.stack(new)
            outputs.append(_attention(queries * options["scaling"], cache[0], cache[1]))
        return torch.cat(outputs, dim=1).transpose(0, 1)[None].contiguous(), None


def _attention(queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
    """The queries are the last positions. For so few, this is thrice as quick as torch's fused kernel."""
    new, length = queries.shape[1], keys.shape[1]
    scores = (keys @ queries.reshape(len(keys), -1, keys.shape[2]).mT).mT.reshape(-1, new, length)
    scores[:, :, -new:] += torch.full((new, new), -torch.inf).triu(1)
    return (scores.softmax(-1).view(len(keys), -1, length) @ values).view(queries.shape)


def _shared(job: Job, tokens: list[int]) -> int:
    limit = min(job.cached, len(tokens) - 1)
    return next((at for at in range(limit) if job.tokens[at] != tokens[at]), limit)


def _choose(scores: torch.Tensor, job: Job) -> int:
    if not job.temperature:
        return int(scores.argmax())
    best = scores.topk(50)
    return int(
        best.indices[
            torch.multinomial((best.values / job.temperature).softmax(0), 1, generator=job.generator)
        ]
    )


def play_together(
    games: Sequence[Callable[[], Episode]], batcher: Batcher, replies: dict[str, str], seconds: float
) -> dict[int, Episode]:
    """The games that end within `seconds`, by position. New replies are added to `replies`."""
    ended: dict[int, Episode] = {}
    waiting: dict[int, str] = {}
    stop = time.monotonic() + seconds
    while True:
        for seat, game in enumerate(games):
            if seat not in ended and waiting.get(seat) not in batcher.jobs:
                try:
                    ended[seat] = game()
                except Unanswered as missing:
                    waiting[seat] = missing.args[0]
                    if waiting[seat] not in batcher.jobs:
                        batcher.add(waiting[seat], seat)
        if not batcher.jobs or time.monotonic() > stop:
            return ended
        replies.update(batcher.step())
