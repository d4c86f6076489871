"""Cells to token ids, and replies to verdicts. Every model engine goes through this one codec."""

import json
import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice, pairwise
from typing import NamedTuple

from transformers import AutoTokenizer

from wilkins_oracle.engines.base import Identity, ModelOptions
from wilkins_oracle.engines.models.checkpoint import Checkpoint
from wilkins_oracle.engines.models.joining import Joiner
from wilkins_oracle.engines.models.templating import templated
from wilkins_oracle.engines.models.weights import loading
from wilkins_oracle.prompt import (
    MAX_REPLY_TOKENS,
    checked_template,
    ends_with_question,
    is_read_by_words,
    opens_firmly,
    parse_reply,
    parse_words,
    user_message,
)
from wilkins_shared.cells import Cell, Verdict
from wilkins_shared.errors import EngineFailure, InvalidInput, TooLarge

MAX_CONTEXT_TOKENS = 1024  # prompt and reply together
MESSAGE_MARK = "WILKINSMESSAGE"
OVERFLOW_ADVICE = "It has probably overflowed: use the dtype bfloat16 or float32."
NOT_FINITE = f"The model's scores are not finite numbers. {OVERFLOW_ADVICE}"


class Reply(NamedTuple):
    tokens: list[int]  # may stop as soon as the answer is settled
    label_scores: list[float]  # of `Chat.labels` as first token, before any penalty; -inf if unknown
    finite: bool = True  # False if any step's scores held NaN or infinity

    def followed_by(self, more: "Reply") -> "Reply":
        return Reply(self.tokens + more.tokens, self.label_scores, self.finite and more.finite)


class Chat:
    def __init__(self, options: ModelOptions) -> None:
        self.template = checked_template(options.template)
        self.checkpoint = checkpoint = Checkpoint(options)
        with loading(checkpoint.name):
            self.tokenizer = AutoTokenizer.from_pretrained(checkpoint.source, revision=checkpoint.commit)
            self._opening, self._closing = self._frame()
        positions: int = checkpoint.config.get("max_position_embeddings") or MAX_CONTEXT_TOKENS
        self.context = min(positions, MAX_CONTEXT_TOKENS)
        self._yes_labels = self._single_tokens(["Yes", "yes"])
        self.labels = self._yes_labels + self._single_tokens(["No", "no"])
        self._control_tokens = self._control_token_pattern()
        self._end_tokens = frozenset(checkpoint.end_tokens)
        joiner = Joiner(self.encode_whole)
        can_join = ends_with_question(self.template) and joiner.passes_trial()
        self._encode = joiner.encode if can_join else self.encode_whole

    def identity(self, engine: str, dtype: str | None) -> Identity:
        checkpoint = self.checkpoint
        decoding = {
            "max_new_tokens": MAX_REPLY_TOKENS,
            "repetition_penalty": checkpoint.repetition_penalty,
            **checkpoint.generate_only_settings,
        }
        prompt = self._opening + self.template + self._closing
        return Identity(engine, checkpoint.name, checkpoint.revision, dtype, prompt, json.dumps(decoding))

    def encode(self, cells: Sequence[Cell], *, join: bool = True) -> list[list[int]]:
        """Each cell's prompt, as the model's chat template and tokenizer make it."""
        return self._within_context((self._encode if join else self.encode_whole)(cells), MAX_REPLY_TOKENS)

    def encode_whole(self, cells: Sequence[Cell]) -> list[list[int]]:
        """The plain twin of `encode`, which tokenises every prompt."""
        return self._prompts([user_message(self.template, cell) for cell in cells])

    def encode_messages(self, messages: Sequence[str], max_tokens: int) -> list[list[int]]:
        return self._within_context(self._prompts(messages), max_tokens)

    def has_ended(self, tokens: list[int], max_tokens: int) -> bool:
        return len(tokens) >= max_tokens or tokens[-1] in self._end_tokens

    def reads_words(self, cells: Sequence[Cell]) -> bool:
        return any(is_read_by_words(self.template, cell) for cell in cells)

    def settled_for(self, cells: Sequence[Cell]) -> Callable[[list[int]], bool]:
        """One test for a whole batch: what is settled by words is settled by the contest's rule too."""
        return partial(self.settled, by_words=True) if self.reads_words(cells) else self.settled

    def settled(self, tokens: list[int], by_words: bool = False) -> bool:
        """Whether no further token can change the verdict on this reply."""
        if self.has_ended(tokens, MAX_REPLY_TOKENS):
            return True
        if by_words:  # "No" may go on as "No idea"
            return len(tokens) > 1 and opens_firmly(self._text(tokens))
        return tokens[0] in self.labels or parse_reply(self._text(tokens)) is not None

    def written(self, reply: Reply) -> str:
        if not reply.finite:
            raise EngineFailure(NOT_FINITE)
        return self._text(reply.tokens)

    def verdicts(self, cells: Sequence[Cell], replies: Sequence[Reply]) -> list[Verdict]:
        pairs = zip(cells, replies, strict=True)
        return [self.verdict(reply, is_read_by_words(self.template, cell)) for cell, reply in pairs]

    def verdict(self, reply: Reply, by_words: bool = False) -> Verdict:
        tokens, scores = reply.tokens, reply.label_scores
        if not reply.finite:
            raise EngineFailure(NOT_FINITE)
        if tokens[0] in self.labels and not (by_words and parse_words(self._text(tokens)) is None):
            split = len(self._yes_labels)
            margin = max(scores[:split]) - max(scores[split:])
            return Verdict(tokens[0] in self._yes_labels, margin if math.isfinite(margin) else None)
        text = self._text(tokens)
        if text == "!" * MAX_REPLY_TOKENS:  # Qwen's token 0, which wins when every score is NaN
            raise EngineFailure(f"The model prints only {text!r}. {OVERFLOW_ADVICE}")
        answer = parse_words(text) if by_words else parse_reply(text)
        return Verdict(bool(answer), parsed=answer is not None)

    def _text(self, tokens: list[int]) -> str:
        end = next((at + 1 for at, token in enumerate(tokens) if token in self._end_tokens), None)
        return self.tokenizer.decode(tokens[:end], skip_special_tokens=True)

    def tokenize(self, texts: list[str]) -> list[list[int]]:
        if not texts:
            return []
        # The chat template has already written any BOS token.
        return self.tokenizer(
            texts, add_special_tokens=False, return_attention_mask=False, verbose=False
        ).input_ids

    def _prompts(self, messages: Sequence[str]) -> list[list[int]]:
        pieces = [self._pieces(message) for message in messages]
        encoded = iter(self.tokenize([piece for prompt in pieces for piece in prompt]))
        return [[token for ids in islice(encoded, len(prompt)) for token in ids] for prompt in pieces]

    def _within_context(self, prompts: list[list[int]], max_tokens: int) -> list[list[int]]:
        longest, limit = max(map(len, prompts), default=0), self.context - max_tokens
        if longest > limit:
            raise TooLarge(f"A prompt has {longest} tokens, over the limit of {limit}.", limit=limit)
        return prompts

    def _frame(self) -> tuple[str, str]:
        """What the chat template puts before and after one user message."""
        if not self.tokenizer.chat_template:
            raise InvalidInput(
                f"The model {self.checkpoint.name!r} has no chat template: use an instruct model."
            )
        text = templated(self.tokenizer, [{"role": "user", "content": MESSAGE_MARK}])
        opening, closing = text.split(MESSAGE_MARK)
        return opening, closing

    def _single_tokens(self, words: list[str]) -> list[int]:
        tokens = [ids[0] for ids in self.tokenize(words) if len(ids) == 1]
        if not tokens:
            raise InvalidInput(f"The model {self.checkpoint.name!r} has no single token for {words[0]!r}.")
        return list(dict.fromkeys(tokens))

    def _control_token_pattern(self) -> re.Pattern[str]:
        """Matches wherever a control token starts. Some, like Qwen's <tool_call>, are not marked special."""
        added = self.tokenizer.added_tokens_decoder.values()
        controls = [token.content for token in added if token.special or token.content.startswith(("<", "["))]
        return re.compile(f"(?={'|'.join(map(re.escape, controls))})" if controls else "(?!)")

    def _pieces(self, message: str) -> list[str]:
        """The prompt's text, cut inside each control token that the message spells, so that it stays text."""
        message = message.encode(errors="replace").decode()  # tokenizers refuse a lone surrogate
        text = self._opening + message + self._closing
        cuts = [len(self._opening) + match.start() + 1 for match in self._control_tokens.finditer(message)]
        return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
