"""The engine for a CPU, a T4, and wherever vLLM is absent."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import torch

from wilkins_oracle.engines.base import ModelOptions, check_at_start_up
from wilkins_oracle.engines.models.chat import Chat
from wilkins_oracle.engines.models.devices import cells_per_call, load_model
from wilkins_oracle.engines.reference import PlainGenerator
from wilkins_oracle.engines.tree.decoder import is_llama_shaped
from wilkins_oracle.engines.tree.generator import TreeGenerator
from wilkins_shared.cells import Cell, Verdict

PLAIN_BATCH_SIZE = 16


class TransformersEngine:
    """Gives `generate`'s answers, but computes what prompts share only once.

    `borrowed` is a loaded copy of the model, to use in its own precision and to leave as it is.
    """

    def __init__(self, options: ModelOptions, borrowed: Any = None) -> None:
        self._chat, self._is_borrowed = Chat(options), borrowed is not None
        if self._is_borrowed:
            model, dtype = borrowed, str(borrowed.dtype).removeprefix("torch.")
        else:
            model, dtype = load_model(self._chat.checkpoint, options)
        self.identity = self._chat.identity("transformers", dtype)
        self.batch_size = PLAIN_BATCH_SIZE
        self.generator = self._best_generator(model, options)
        check_at_start_up(self)

    def _best_generator(self, model: Any, options: ModelOptions) -> TreeGenerator | PlainGenerator:
        chat = self._chat
        if not is_llama_shaped(model.config, chat.context) or chat.checkpoint.generate_only_settings:
            logging.getLogger(__name__).warning(
                "%s needs plain generate, which is slow.", chat.checkpoint.name
            )
            return PlainGenerator(model, chat, self.batch_size)
        self.batch_size = cells_per_call(chat.checkpoint.config, model.device)
        return TreeGenerator(model, chat, options.prefix_memory, self._is_borrowed)

    def answer(self, cells: Sequence[Cell]) -> list[Verdict]:
        return self.prepare(cells)()

    def prepare(self, cells: Sequence[Cell]) -> Callable[[], list[Verdict]]:
        generate = self.generator.prepare(cells)
        return lambda: [self._chat.verdict(reply) for reply in generate()]

    def write(self, prompts: Sequence[str], max_tokens: int) -> list[str]:
        replies = self.generator.write(self._chat.encode_messages(prompts, max_tokens), max_tokens)
        return [self._chat.written(reply) for reply in replies]

    def close(self) -> None:
        vars(self).pop("generator", None)
        torch.cuda.empty_cache()
