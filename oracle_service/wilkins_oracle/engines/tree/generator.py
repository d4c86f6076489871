"""Greedy replies to many prompts at once: arrange them as a tree, compute what is new, pick next tokens."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from wilkins_oracle.engines.models.chat import Chat, Reply
from wilkins_oracle.engines.models.devices import free_bytes, is_out_of_memory
from wilkins_oracle.engines.tree.decoder import BRANCH_BLOCK, Pass, TreeDecoder
from wilkins_oracle.engines.tree.stems import Stems
from wilkins_oracle.engines.tree.token_tree import NO_TOKEN, Nodes, Tokens, TokenTree, padded, shared_lengths
from wilkins_oracle.prompt import MAX_REPLY_TOKENS
from wilkins_shared.cells import Cell
from wilkins_shared.errors import EngineFailure

CPU_PASS_NODES = 512  # larger passes fall out of the processor's cache
GPU_PASS_NODES = 8192
MOST_STEM_NODES = 32768  # enough for the contest's 1,472 animals
HEAD_ROWS = 256  # a row of logits is as wide as the vocabulary

IsDone = Callable[[list[int]], bool]  # of a reply's tokens


class Wave(NamedTuple):
    """As many prompts as the memory can hold at once."""

    numbers: Nodes  # their places among all the prompts
    tree: TokenTree
    stem_lengths: Nodes


class TreeGenerator:
    def __init__(self, decoder: TreeDecoder, chat: Chat, stem_gigabytes: float | None = None) -> None:
        self.decoder, self._chat = decoder, chat
        self._labels = decoder.tensor(np.array(chat.labels))
        # Of the free memory, a quarter each goes to a pass and to stems, and an eighth to scratch.
        free = free_bytes(decoder.device)
        most = CPU_PASS_NODES if decoder.device.type == "cpu" else GPU_PASS_NODES
        self.pass_nodes = max(BRANCH_BLOCK, min(most, free // 4 // decoder.working_bytes))
        stem_room = min(MOST_STEM_NODES, free // 4 // decoder.slot_bytes)
        self.stems = Stems(
            stem_room=stem_room if stem_gigabytes is None else int(stem_gigabytes * 1e9 / decoder.slot_bytes),
            scratch_room=max(chat.context, min(16 * most, free // 8 // decoder.slot_bytes)),
        )
        decoder.reserve(self.stems.capacity)
        self.nodes_computed = 0

    def prepare(self, cells: Sequence[Cell]) -> Callable[[], list[Reply]]:
        """Changes nothing, so it may overlap a call."""
        if not cells:
            return list
        prompts = padded(self._chat.encode(cells), MAX_REPLY_TOKENS)
        items: dict[str, int] = {}
        item_of_cell = [items.setdefault(item, len(items)) for item, _ in cells]
        openings = padded(self._chat.encode([(item, "") for item in items]))
        waves = self._waves(prompts, shared_lengths(prompts, openings[item_of_cell]), MAX_REPLY_TOKENS)
        return partial(self._generate, list(waves), self._chat.settled_for(cells))

    def write(self, prompts: list[list[int]], max_tokens: int) -> list[Reply]:
        waves = self._waves(padded(prompts, max_tokens), np.zeros(len(prompts), np.int64), max_tokens)
        return self._generate(list(waves), partial(self._chat.has_ended, max_tokens=max_tokens))

    def _waves(self, prompts: Tokens, stem_lengths: Nodes, max_tokens: int) -> Iterator[Wave]:
        waiting = [np.lexsort(prompts.T[::-1])]
        while waiting:
            numbers = waiting.pop()
            tree = TokenTree(prompts[numbers])
            if tree.size + max_tokens * len(numbers) <= self.stems.scratch_room:
                yield Wave(numbers, tree, stem_lengths[numbers])
            else:
                waiting += np.array_split(numbers, 2)[::-1]

    def _generate(self, waves: list[Wave], is_done: IsDone) -> list[Reply]:
        while True:
            try:
                replies: dict[int, Reply] = {}
                for wave in waves:
                    replies.update(zip(wave.numbers.tolist(), self._grow(wave, is_done), strict=True))
                return [replies[number] for number in range(len(replies))]
            except BaseException as error:
                self.stems.clear()  # some of them were never computed
                if not is_out_of_memory(error):
                    raise
                if self.pass_nodes <= BRANCH_BLOCK:
                    raise EngineFailure(
                        f"There is too little free memory on {self.decoder.device}."
                    ) from error
            self.pass_nodes = max(BRANCH_BLOCK, self.pass_nodes // 2)
            torch.cuda.empty_cache()

    @torch.inference_mode()
    def _grow(self, wave: Wave, is_done: IsDone) -> list[Reply]:
        """Add a token to every open reply, until none is open."""
        tree = wave.tree
        slots, is_fresh, spare = self.stems.place(tree, wave.stem_lengths)
        replies = self._next_tokens(tree, slots, is_fresh)
        open_replies = list(range(len(replies)))
        while rows := [row for row, at in enumerate(open_replies) if not is_done(replies[at].tokens)]:
            open_replies = [open_replies[row] for row in rows]
            prompts, path_slots = tree.prompts[rows], slots[tree.paths[rows]]
            ends = np.arange(len(rows)), tree.lengths[rows]
            prompts[ends] = [replies[at].tokens[-1] for at in open_replies]
            path_slots[ends], spare = np.split(spare, [len(rows)])
            tree = TokenTree(prompts)
            slots = path_slots[tree.rows, tree.positions]
            steps = self._next_tokens(tree, slots, np.zeros(tree.size, np.bool_))
            for at, step in zip(open_replies, steps, strict=True):
                replies[at] = replies[at].followed_by(step)
        if not all(reply.finite for reply in replies):
            self.stems.clear()  # NaN in memory would spread to later calls
        return replies

    def _next_tokens(self, tree: TokenTree, slots: Nodes, is_fresh: NDArray[np.bool_]) -> list[Reply]:
        """The one-token reply that follows each prompt."""
        tips, first_prompts, tip_of_prompt = np.unique(tree.tips, return_index=True, return_inverse=True)
        states = self.decoder.final_states(self._passes(tree, slots, is_fresh, tips))
        tokens, scores, finite = self.choose(states, tree.prompts[first_prompts])
        return list(map(Reply, *(each[tip_of_prompt].tolist() for each in (tokens, scores, finite))))

    def _passes(
        self, tree: TokenTree, slots: Nodes, is_fresh: NDArray[np.bool_], tips: Nodes
    ) -> Iterator[Pass]:
        is_tip = np.zeros(tree.size, np.bool_)
        is_tip[tips] = True
        nodes = np.flatnonzero(is_fresh | is_tip)  # memory holds keys and values, but no final states
        self.nodes_computed += len(nodes)
        count = -(-len(nodes) // self.pass_nodes)
        size = -(-len(nodes) // (count * BRANCH_BLOCK)) * BRANCH_BLOCK
        for part in np.split(nodes, range(size, len(nodes), size)):
            yield Pass.of(tree, slots, part, np.flatnonzero(is_tip[part]))

    def choose(self, states: torch.Tensor, prompts: Tokens) -> list[np.ndarray]:
        """Each row's next token, its labels' scores, and whether all is finite. It waits for the device."""
        seen = self.decoder.tensor(np.where(prompts == NO_TOKEN, prompts[:, :1], prompts)).long()
        rows = min(HEAD_ROWS, self.pass_nodes)
        parts = map(self._choose_part, states.split(rows), seen.split(rows))
        return [torch.cat(column).cpu().numpy() for column in zip(*parts, strict=True)]

    def _choose_part(self, states: torch.Tensor, seen: torch.Tensor) -> tuple[torch.Tensor, ...]:
        logits = self.decoder.head(states).float()
        label_scores = logits[:, self._labels]
        if (penalty := self._chat.checkpoint.repetition_penalty) != 1:
            scores = logits.gather(1, seen)
            logits.scatter_(1, seen, torch.where(scores < 0, scores * penalty, scores / penalty))
        best, tokens = logits.max(dim=1, keepdim=True)
        return tokens, label_scores, torch.cat([best, label_scores], dim=1).isfinite().all(dim=1)
