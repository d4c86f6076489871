"""Asking the model. Prompts that begin alike are laid out as a tree, so each beginning is computed once."""

from typing import Any

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

from wilkins.contests.ioai.short.loaded import loaded_model
from wilkins_oracle.engines.models.templating import templated

PROMPT = (  # the organisers' own, to the letter
    "You are answering a question about one specific animal.\nThe animal is: {}.\n"
    "Answer with a single word, yes or no.\nQuestion: {}"
)
MEMORY_BYTES = 1.5e9  # for the beginnings that are kept from one batch to the next


class Asker:
    def __init__(self, name: str) -> None:
        self.tokenizer, self.model = AutoTokenizer.from_pretrained(name), loaded_model(name)
        if self.model is None:
            device, dtype = ("cuda", torch.float16) if torch.cuda.is_available() else ("cpu", torch.float32)
            self.model = AutoModelForCausalLM.from_pretrained(name, dtype=dtype).to(device)
        self.labels = [self.tokenizer.convert_tokens_to_ids(word) for word in ("Yes", "yes", "No", "no")]
        # A node of the tree is the tokens up to some point. Later tokens need only its keys and values.
        self.memory: dict[tuple[int, ...], Any] = {}  # node -> [layer, key or value, head, size]

    def prompts(self, cells: list[tuple[str, str]]) -> list[tuple[int, ...]]:
        chats = [[{"role": "user", "content": PROMPT.format(*cell)}] for cell in cells]
        texts = [templated(self.tokenizer, chat) for chat in chats]
        return [tuple(tokens) for tokens in self.tokenizer(texts, add_special_tokens=False).input_ids]

    @torch.inference_mode()
    def margins(self, cells: list[tuple[str, str]]) -> list[float]:
        """For each (animal, question), the model's score for Yes less its score for No. Above 0 is a yes."""
        prompts, device, dtype = self.prompts(cells), self.model.device, self.model.dtype
        nodes = dict.fromkeys(prompt[:end] for prompt in prompts for end in range(1, len(prompt) + 1))
        old, new = [n for n in nodes if n in self.memory], [n for n in nodes if n not in self.memory]
        place = {node: at for at, node in enumerate(old + new)}
        # The whole tree goes in as one row of tokens. This mask lets each see only itself and its ancestors.
        sees = np.eye(len(place), dtype=bool)
        for node in nodes:
            sees[place[node]] |= sees[place.get(node[:-1], place[node])]
        mask = torch.tensor(np.where(sees[len(old) :], 0, torch.finfo(dtype).min), dtype=dtype, device=device)
        cache = DynamicCache()
        if old:
            for layer, (keys, values) in enumerate(torch.stack([self.memory[n] for n in old], dim=3)):
                cache.update(keys[None], values[None], layer)
        scores = self.model(
            input_ids=torch.tensor([[node[-1] for node in new]], device=device),
            position_ids=torch.tensor([[len(node) - 1 for node in new]], device=device),
            attention_mask=mask[None, None],
            past_key_values=cache,
            logits_to_keep=torch.tensor([place[prompt] - len(old) for prompt in prompts], device=device),
        ).logits[0][:, self.labels]
        if not scores.isfinite().all():
            raise OverflowError(f"The model overflows in {dtype}. Load it in bfloat16 or float32.")
        # Keep what comes before the question, for the next time that these animals are asked about.
        blank = self.prompts([(animal, "") for animal in {animal for animal, _ in cells}])
        keep = list({prompt[:end] for prompt in blank for end in range(len(prompt))}.intersection(new))
        at = [place[node] for node in keep]
        kept = torch.stack([torch.cat([each.keys, each.values])[:, :, at] for each in cache.layers])
        if keep and (len(self.memory) / len(keep) + 1) * kept.nbytes <= MEMORY_BYTES:
            self.memory.update(zip(keep, kept.unbind(3), strict=True))
        return (scores[:, :2].float().amax(1) - scores[:, 2:].float().amax(1)).tolist()
