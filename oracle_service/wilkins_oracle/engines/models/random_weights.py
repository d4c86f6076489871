"""Makes a chat model with random weights, so that an engine can be tried and timed with no download."""

import gc
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.models.devices import choose_device, choose_dtype, free_bytes
from wilkins_oracle.prompt import CONTEST_TEMPLATE
from wilkins_shared.errors import InvalidInput, StorageFailure

QWEN_3B_WEIGHTS = 3.4e9  # with a head of its own
QWEN_3B_SHAPE = {
    "hidden_size": 2048,
    "intermediate_size": 11008,
    "num_hidden_layers": 36,
    "num_attention_heads": 16,
    "num_key_value_heads": 2,
    "vocab_size": 151936,
}
TINY_SHAPE = {
    "hidden_size": 128,
    "intermediate_size": 192,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
}
SYSTEM_TURN = (
    "<|im_start|>system\nYou are a model with random weights, made to be timed. "
    "You are a helpful assistant.<|im_end|>\n"
)
CHAT_TEMPLATE = SYSTEM_TURN + (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
LABEL_WORDS = ["Yes", "yes", "No", "no"]


def train_tokenizer(texts: Sequence[str]) -> Any:
    """Byte-level BPE in which, as nearly in Qwen's, each word of `texts` is one token, and token 0 is "!"."""
    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    bpe.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), show_progress=False)
    bpe.train_from_iterator([*texts, *LABEL_WORDS, CONTEST_TEMPLATE, SYSTEM_TURN, "user\nassistant"], trainer)
    bpe.add_special_tokens(["<|endoftext|>", "<|im_start|>", "<|im_end|>"])
    bpe.add_tokens(["<tool_call>"])
    return PreTrainedTokenizerFast(
        tokenizer_object=bpe,
        eos_token="<|im_end|>",
        pad_token="<|endoftext|>",
        chat_template=CHAT_TEMPLATE,
        model_input_names=["input_ids", "attention_mask"],
    )


def check_room_for_qwen(options: ModelOptions) -> None:
    """Running out of main memory would get some process killed, with no message."""
    device = choose_device(options.device)
    needed = 1.2 * QWEN_3B_WEIGHTS * getattr(torch, choose_dtype(options.dtype, device)).itemsize
    if needed > (free := free_bytes(device)):
        raise InvalidInput(
            f"A model of Qwen2.5-3B's size needs {needed / 1e9:.0f} GB of memory on {device}, which has "
            f"{free / 1e9:.0f} free. Name a smaller one with --model."
        )


def write_qwen_stand_in(folder: Path, texts: Sequence[str], options: ModelOptions) -> None:
    """A model in Qwen2.5-3B's shape, which is as much work to run."""
    try:
        write_random_model(folder, texts, shape=QWEN_3B_SHAPE, device=str(choose_device(options.device)))
    except (OSError, SafetensorError) as error:
        advice = "They take 7 GB, and TMPDIR chooses where they go."
        raise StorageFailure(f"Cannot write the random weights in {folder}: {error}. {advice}") from error
    gc.collect()
    torch.cuda.empty_cache()


def write_random_model(
    folder: Path,
    texts: Sequence[str],
    *,
    family: str = "qwen2",
    shape: dict[str, Any] = TINY_SHAPE,
    favoured: Sequence[str] = LABEL_WORDS,
    device: str = "cpu",
    **generation: Any,
) -> Path:
    """A chat model that mostly writes the `favoured` words. Like Qwen's, its config asks for sampling."""
    tokenizer = train_tokenizer(texts)
    ends = {"eos_token_id": tokenizer.eos_token_id, "bos_token_id": None, "pad_token_id": None}
    sizes = {"vocab_size": len(tokenizer), "initializer_range": shape["hidden_size"] ** -0.5} | shape
    torch.manual_seed(0)
    with torch.device(device), torch.no_grad():
        config = AutoConfig.for_model(family, tie_word_embeddings=False, **sizes, **ends)
        model = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
        _favour(model, [tokenizer.encode(word)[0] for word in favoured])
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    sampling = {"do_sample": True, "temperature": 0.7, "top_k": 20, "repetition_penalty": 1.05}
    (folder / "generation_config.json").write_text(json.dumps(ends | sampling | generation))
    return folder


def _favour(model: Any, tokens: list[int]) -> None:
    """Feature 0 is the same in every token, and no layer reads or writes it, so it biases the head."""
    for name, weights in model.named_parameters():
        if weights.ndim == 1:
            weights.add_(torch.randn_like(weights), alpha=0.1)
        elif "o_proj" in name or "down_proj" in name:
            weights[0] = 0
        else:
            weights[:, 0] = 0
        if "q_proj" in name:
            weights *= 3  # sharp attention, so that replies depend on the whole prompt
    model.get_input_embeddings().weight[:, 0] = 0.1
    model.get_output_embeddings().weight[tokens, 0] = 28 * model.config.num_hidden_layers
