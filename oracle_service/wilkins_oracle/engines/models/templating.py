"""Applies a model's chat template so that it answers at once, and the same way on every day."""

from datetime import date
from typing import Any

TEMPLATE_DATE = date(2026, 1, 1)  # part of the prompt, and so of the oracle_id


def templated(tokenizer: Any, messages: list[dict[str, str]]) -> str:
    return tokenizer.apply_chat_template(
        messages,
        tokenize=False,
        add_generation_prompt=True,
        enable_thinking=False,
        strftime_now=TEMPLATE_DATE.strftime,
    )
