"""Plain `generate`, as the contest's oracle calls it: the slow twin that other engines must match."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch

from wilkins_oracle.engines.base import ModelOptions, check_at_start_up
from wilkins_oracle.engines.models.chat import Chat, Reply
from wilkins_oracle.engines.models.devices import load_model
from wilkins_oracle.prompt import MAX_REPLY_TOKENS
from wilkins_shared.cells import Cell, Verdict


class PlainGenerator:
    """Replies to `batch_size` prompts at a time, with any model that transformers can run."""

    def __init__(self, model: Any, chat: Chat, batch_size: int) -> None:
        self._model, self._chat = model, chat
        self.batch_size = batch_size

    def prepare(self, cells: Sequence[Cell]) -> Callable[[], list[Reply]]:
        return partial(self.write, self._chat.encode(cells, join=False), MAX_REPLY_TOKENS)

    def write(self, prompts: list[list[int]], max_tokens: int) -> list[Reply]:
        batches = (prompts[at : at + self.batch_size] for at in range(0, len(prompts), self.batch_size))
        return [reply for batch in batches for reply in self._generate(batch, max_tokens)]

    def _generate(self, prompts: list[list[int]], max_tokens: int) -> list[Reply]:
        width = max(map(len, prompts))
        # The repetition penalty sees padding too, so pad with a token that the prompt holds anyway.
        padded = [prompt[:1] * (width - len(prompt)) + prompt for prompt in prompts]
        mask = [[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts]
        output = self._model.generate(
            input_ids=torch.tensor(padded, device=self._model.device),
            attention_mask=torch.tensor(mask, device=self._model.device),
            max_new_tokens=max_tokens,
            do_sample=False,
            num_beams=1,
            use_cache=True,  # SmolLM3's config turns it off
            pad_token_id=self._chat.tokenizer.eos_token_id,
            output_logits=True,
            return_dict_in_generate=True,
        )
        tokens = output.sequences[:, width:].tolist()
        scores = output.logits[0][:, self._chat.labels]
        best = torch.stack([step.amax(dim=1) for step in output.logits], dim=1)
        finite = torch.cat([best, scores], dim=1).isfinite().all(dim=1)
        return list(map(Reply, tokens, scores.tolist(), finite.tolist()))


class ReferenceEngine:
    """One cell at a time, like the contest's oracle, unless `batch_size` says otherwise."""

    def __init__(self, options: ModelOptions, batch_size: int = 1) -> None:
        self._chat = Chat(options)
        model, dtype = load_model(self._chat.checkpoint, options)
        self._generator = PlainGenerator(model, self._chat, batch_size)
        self.identity = self._chat.identity("reference", dtype)
        self.batch_size = batch_size
        check_at_start_up(self)

    def answer(self, cells: Sequence[Cell]) -> list[Verdict]:
        return self._chat.verdicts(cells, self._generator.prepare(cells)())

    def close(self) -> None:
        vars(self).pop("_generator", None)
        torch.cuda.empty_cache()
