"""The engine that a good engineer would write with transformers alone: the peer for the headline.

The prompt's opening and each item's prefix are computed once and kept. A batch of questions, sorted by
length, takes one forward pass, and the head sees only their last tokens. It has our joined token ids, and
a Wilkins decoder's own weights and matrix library, so a large model need not be in memory twice. It stops at
the first token, and so does less than Wilkins for an odd reply.
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import torch
from torch import Tensor
from transformers import AutoConfig, AutoModelForCausalLM, DynamicCache

from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.models.chat import Chat, Reply
from wilkins_oracle.engines.tree.decoder import TreeDecoder
from wilkins_shared.cells import Cell, Verdict

Memory = list[Tensor]  # for each layer, [key or value, head, position, head size]


def common_start(first: list[int], second: list[int]) -> list[int]:
    return [a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))]


def model_on_weights_of(decoder: TreeDecoder, name: str) -> Any:
    """transformers' own layers, whose projections and norms are the decoder's."""
    config = AutoConfig.from_pretrained(name, use_cache=True)
    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(config, dtype=decoder.dtype).eval()
    body, model.lm_head.forward = model.model, decoder.head
    body.embed_tokens, body.norm = decoder.embedding, decoder.norm
    body.rotary_emb = type(body.rotary_emb)(config).to(decoder.device)
    for layer, ours in zip(body.layers, decoder.plain_layers, strict=True):
        attention, mlp = layer.self_attn, layer.mlp
        layer.input_layernorm, layer.post_attention_layernorm = ours.attention_norm, ours.mlp_norm
        attention.q_norm, attention.k_norm = ours.query_norm, ours.key_norm
        attention.q_proj.forward, attention.k_proj.forward = ours.query, ours.key
        attention.v_proj.forward, attention.o_proj.forward = ours.value, ours.output
        mlp.gate_proj.forward, mlp.up_proj.forward, mlp.down_proj.forward = ours.gate, ours.up, ours.down
    return model


class PrefixPeer:
    def __init__(self, options: ModelOptions, decoder: TreeDecoder) -> None:
        self.chat, self.rows_per_pass = Chat(options), 32
        self.model = model_on_weights_of(decoder, options.model)
        self.opening = common_start(*self.chat.encode([("lion", "why?"), ("eel", "why?")]))
        with torch.inference_mode():
            cache = self.model.model(torch.tensor([self.opening], device=self.model.device)).past_key_values
        self.opening_memory = [torch.stack([layer.keys[0], layer.values[0]]) for layer in cache.layers]
        self.prefixes: dict[str, Memory] = {}

    @torch.inference_mode()
    def answer(self, cells: Sequence[Cell]) -> list[Verdict]:
        self._remember(
            [item for item in dict.fromkeys(item for item, _ in cells) if item not in self.prefixes]
        )
        prompts, memories = self.chat.encode(cells), [self.prefixes[item] for item, _ in cells]
        tails = [ids[memory[0].shape[2] :] for ids, memory in zip(prompts, memories, strict=True)]
        verdicts = {}
        for rows in self._passes(tails):
            states, _ = self._forward([tails[row] for row in rows], [memories[row] for row in rows])
            for row, logits in zip(rows, self.model.lm_head(states).float(), strict=True):
                verdicts[row] = self._verdict(logits, prompts[row])
        return [verdicts[row] for row in range(len(cells))]

    def _remember(self, items: list[str]) -> None:
        one, other = (self.chat.encode([(item, question) for item in items]) for question in ("is", "can"))
        words = [prefix[len(self.opening) :] for prefix in map(common_start, one, other)]
        for rows in self._passes(words):
            _, cache = self._forward([words[row] for row in rows], [self.opening_memory] * len(rows))
            for at, row in enumerate(rows):
                end = len(self.opening) + len(words[row])
                self.prefixes[items[row]] = [
                    torch.stack([layer.keys[at, :, :end], layer.values[at, :, :end]])
                    for layer in cache.layers
                ]

    def _passes(self, tokens: list[list[int]]) -> list[list[int]]:
        by_length = torch.tensor([len(each) for each in tokens]).argsort()
        count = -(-len(tokens) // self.rows_per_pass)
        return [part.tolist() for part in by_length.tensor_split(count)] if count else []

    def _forward(self, tokens: list[list[int]], memories: list[Memory]) -> tuple[Tensor, DynamicCache]:
        """Each row's last state after its memory. Both are padded on the right."""
        device, width = self.model.device, max(map(len, tokens))
        known = torch.tensor([memory[0].shape[2] for memory in memories], device=device)[:, None]
        cache, longest = DynamicCache(), int(known.max())
        for layer, first in enumerate(memories[0]):
            if all(memory is memories[0] for memory in memories):
                both = first[:, None].expand(-1, len(tokens), -1, -1, -1)
            else:
                both = first.new_zeros(2, len(tokens), first.shape[1], longest, first.shape[3])
                for row, memory in enumerate(memories):
                    both[:, row, :, : memory[layer].shape[2]] = memory[layer]
            cache.update(*both, layer)
        places = torch.arange(longest + width, device=device)
        states = self.model.model(
            torch.tensor([each + each[-1:] * (width - len(each)) for each in tokens], device=device),
            attention_mask=(places < known) | (places >= longest),
            position_ids=known + places[:width],
            past_key_values=cache,
        ).last_hidden_state
        return states[range(len(tokens)), [len(each) - 1 for each in tokens]], cache

    def _verdict(self, logits: Tensor, prompt: list[int]) -> Verdict:
        label_scores = logits[self.chat.labels].tolist()
        if (penalty := self.chat.checkpoint.repetition_penalty) != 1:
            logits[prompt] = torch.where(
                logits[prompt] < 0, logits[prompt] * penalty, logits[prompt] / penalty
            )
        return self.chat.verdict(Reply([int(logits.argmax())], label_scores))
