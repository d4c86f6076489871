"""Greedy replies to many prompts at once: grow the token tree, compute what is new, pick the next tokens."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import torch

from wilkins_oracle.engines.models.chat import Chat, Reply
from wilkins_oracle.engines.models.devices import free_bytes, is_out_of_memory
from wilkins_oracle.engines.tree.decoder import BRANCH_BLOCK, TreeDecoder
from wilkins_oracle.engines.tree.token_tree import Nodes, TokenTree
from wilkins_oracle.prompt import MAX_REPLY_TOKENS
from wilkins_shared.cells import Cell
from wilkins_shared.errors import EngineFailure

CPU_PASS_NODES = 512  # larger passes fall out of the processor's cache
GPU_PASS_NODES = 8192
MOST_STEM_NODES = 32768  # enough for the contest's 1,472 animals
HEAD_ROWS = 256  # a row of logits is as wide as the vocabulary


class TreeGenerator:
    def __init__(
        self, model: Any, chat: Chat, stem_gigabytes: float | None = None, borrowed: bool = False
    ) -> None:
        self._chat = chat
        self.decoder = decoder = TreeDecoder(model, chat.context, borrowed)
        self._labels = decoder.tensor(np.array(chat.labels))
        # Of the free memory, a quarter each goes to a pass and to stems, and an eighth to scratch.
        free = free_bytes(decoder.device)
        most = CPU_PASS_NODES if decoder.device.type == "cpu" else GPU_PASS_NODES
        self.pass_nodes = max(BRANCH_BLOCK, min(most, free // 4 // decoder.working_bytes))
        stem_room = min(MOST_STEM_NODES, free // 4 // decoder.slot_bytes)
        self.tree = TokenTree(
            stem_room=stem_room if stem_gigabytes is None else int(stem_gigabytes * 1e9 / decoder.slot_bytes),
            scratch_room=max(chat.context, min(16 * most, free // 8 // decoder.slot_bytes)),
        )
        decoder.reserve(self.tree.capacity)
        self.nodes_computed = 0

    def replies(self, cells: Sequence[Cell]) -> list[Reply]:
        prompts = self._chat.encode(cells)
        items = list(dict.fromkeys(item for item, _ in cells))
        openings = dict(zip(items, self._chat.encode([(item, "") for item in items]), strict=True))
        stems = [openings[item] for item, _ in cells]
        while True:
            try:
                return self._generate(prompts, stems)
            except BaseException as error:
                self.tree.clear()  # some of its nodes were never computed
                if not is_out_of_memory(error):
                    raise
                if self.pass_nodes <= BRANCH_BLOCK:
                    raise EngineFailure(
                        f"There is too little free memory on {self.decoder.device}."
                    ) from error
            self.pass_nodes = max(BRANCH_BLOCK, self.pass_nodes // 2)
            torch.cuda.empty_cache()

    @torch.inference_mode()
    def _generate(self, prompts: list[list[int]], stems: list[list[int]]) -> list[Reply]:
        replies: dict[int, Reply] = {}
        for tips in self._waves(prompts, stems):
            while tips:
                steps = self._next_tokens(list(tips.values()))
                for cell, tip in tips.items():
                    replies[cell] = replies[cell].followed_by(steps[tip]) if cell in replies else steps[tip]
                tips = {
                    cell: self.tree.extend(steps[tip].tokens, tip)
                    for cell, tip in tips.items()
                    if not self._chat.settled(replies[cell].tokens)
                }
        if not all(reply.finite for reply in replies.values()):
            self.tree.clear()  # NaN in memory would spread to later calls
        return [replies[cell] for cell in range(len(prompts))]

    def _waves(self, prompts: list[list[int]], stems: list[list[int]]) -> Iterator[dict[int, int]]:
        """Add as many prompts as fit to the tree, like beside like, and yield each one's last node."""
        tips: dict[int, int] = {}
        for cell in sorted(range(len(prompts)), key=prompts.__getitem__):
            prompt = prompts[cell]
            if self.tree.room < len(prompt) + MAX_REPLY_TOKENS * (len(tips) + 1):
                yield tips
                tips = {}
                self.tree.make_room()
            pairs = zip(prompt, stems[cell], strict=False)
            shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
            stem = self.tree.extend(prompt[:shared])
            self.tree.keep(stem)
            tips[cell] = self.tree.extend(prompt[shared:], stem)
        yield tips

    def _next_tokens(self, tips: list[int]) -> dict[int, Reply]:
        """The one-token reply that follows each tip."""
        # Memory holds keys and values but no final states, so a tip seen before is computed again.
        nodes = np.array(list(dict.fromkeys(self.tree.take_fresh() + tips)))
        self.nodes_computed += len(nodes)
        passes = -(-len(nodes) // self.pass_nodes)
        size = -(-len(nodes) // (passes * BRANCH_BLOCK)) * BRANCH_BLOCK
        is_tip = np.isin(nodes, tips)
        states = torch.cat(
            [
                self.decoder.run(self.tree, nodes[at : at + size], np.flatnonzero(is_tip[at : at + size]))
                for at in range(0, len(nodes), size)
            ]
        )
        ordered, rows = nodes[is_tip], min(HEAD_ROWS, self.pass_nodes)
        steps: list[Reply] = []
        for at in range(0, len(ordered), rows):
            steps += self._choose(states[at : at + rows], ordered[at : at + rows])
        return dict(zip(ordered.tolist(), steps, strict=True))

    def _choose(self, states: torch.Tensor, tips: Nodes) -> list[Reply]:
        logits = self.decoder.head(states).float()
        label_scores = logits[:, self._labels]
        if (penalty := self._chat.checkpoint.repetition_penalty) != 1:
            seen = self.decoder.tensor(self.tree.tokens[self.tree.paths(tips)])
            scores = logits.gather(1, seen)
            logits.scatter_(1, seen, torch.where(scores < 0, scores * penalty, scores / penalty))
        best, tokens = logits.max(dim=1, keepdim=True)
        finite = torch.cat([best, label_scores], dim=1).isfinite().all(dim=1)
        return list(map(Reply, tokens.tolist(), label_scores.tolist(), finite.tolist()))
