"""The engine with Wilkins's own decoder, for a processor or a GPU."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from wilkins_oracle.engines.base import PLAIN_CELLS, ModelOptions, check_at_start_up
from wilkins_oracle.engines.models.chat import Chat
from wilkins_oracle.engines.models.devices import cells_per_call, load_model
from wilkins_oracle.engines.reference import PlainGenerator
from wilkins_oracle.engines.tree.decoder import TreeDecoder, why_not_llama_shaped
from wilkins_oracle.engines.tree.generator import TreeGenerator
from wilkins_oracle.engines.tree.projections import Projection, best_projection
from wilkins_oracle.engines.tree.token_tree import TokenTree, padded
from wilkins_oracle.engines.tree.tuning import runs_kernels, tune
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
        self.notices: list[str] = []
        self.generator = self._best_generator(model, options)
        check_at_start_up(self)

    def _best_generator(self, model: Any, options: ModelOptions) -> TreeGenerator | PlainGenerator:
        chat = self._chat
        reason = why_not_llama_shaped(model.config, chat.context)
        if settings := chat.checkpoint.generate_only_settings:
            reason = f"it sets {', '.join(settings)}"
        if reason:
            self.notices.append(f"{chat.checkpoint.name} needs plain generate, which is slow: {reason}.")
            return PlainGenerator(model, chat, self.batch_size)
        self.batch_size = cells_per_call(chat.checkpoint.config, model.device)
        return TreeGenerator(self._best_decoder(model, options), chat, options.prefix_memory)

    def _best_decoder(self, model: Any, options: ModelOptions) -> TreeDecoder:
        may_tune = runs_kernels(model.device) and not options.plain_layers
        projection = (
            Projection if may_tune or self._is_borrowed else best_projection(model.device, model.dtype)
        )
        decoder = TreeDecoder(model, self._chat.context, projection, self._is_borrowed)
        sample = TokenTree(padded(sorted(self._chat.encode(PLAIN_CELLS[:3]))))
        if may_tune and (reason := tune(decoder, sample, self._is_borrowed)):
            self.notices.append(f"The decoder uses its plain layers, which are slower: {reason}.")
        return decoder

    def answer(self, cells: Sequence[Cell]) -> list[Verdict]:
        return self.prepare(cells)()

    def prepare(self, cells: Sequence[Cell]) -> Callable[[], list[Verdict]]:
        generate = self.generator.prepare(cells)
        return lambda: self._chat.verdicts(cells, generate())

    def write(self, prompts: Sequence[str], max_tokens: int) -> list[str]:
        replies = self.generator.write(self._chat.encode_messages(prompts, max_tokens), max_tokens)
        return [self._chat.written(reply) for reply in replies]

    def close(self) -> None:
        vars(self).pop("generator", None)
        torch.cuda.empty_cache()
