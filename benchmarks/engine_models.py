"""Converts a model for llama.cpp, for the engines' benchmarks and tests."""

import json
from pathlib import Path

from transformers import AutoModelForCausalLM, AutoTokenizer

SPLITTERS = {"llama": "smollm", "smollm3": "llama-bpe"}  # llama.cpp's names for how text is cut into words


def write_gguf(model_name: str, path: Path, precision: str = "F32") -> Path:
    """A copy of SmolLM2 or SmolLM3 for llama.cpp, with matrices in F32, Q8_0 or Q4_0. It needs `gguf`."""
    import gguf

    model = AutoModelForCausalLM.from_pretrained(model_name, dtype="auto")
    config, tokenizer = model.config, AutoTokenizer.from_pretrained(model_name)
    writer = gguf.GGUFWriter(path, config.model_type)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(SPLITTERS[config.model_type])
    writer.add_add_bos_token(False)
    writer.add_token_list(tokenizer.convert_ids_to_tokens(range(config.vocab_size)))
    writer.add_token_merges(
        list(map(" ".join, json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]))
    )
    controls = {token for token, added in tokenizer.added_tokens_decoder.items() if added.special}
    kinds = ("CONTROL" if token in controls else "NORMAL" for token in range(config.vocab_size))
    writer.add_token_types([gguf.TokenType[kind] for kind in kinds])
    writer.add_chat_template(tokenizer.chat_template)
    writer.add_eos_token_id(tokenizer.eos_token_id)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    head_size = model.model.layers[0].self_attn.head_dim
    for name, weights in model.named_parameters():
        if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates neighbouring features, not halves
            weights = weights.unflatten(0, (-1, 2, head_size // 2)).transpose(1, 2).flatten(0, 2)
        kind = gguf.GGMLQuantizationType[precision if weights.ndim > 1 else "F32"]
        packed = gguf.quants.quantize(weights.detach().float().numpy(), kind)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), packed, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
