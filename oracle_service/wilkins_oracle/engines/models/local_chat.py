"""A chat model in this process that writes free text, for players who ask their own questions."""

from wilkins_oracle.engines.models.templating import templated
from wilkins_oracle.engines.models.weights import load_weights, loading
from wilkins_shared.errors import needs_extra


class LocalChat:
    """Imports its packages only when it is built, so that an exported agent survives their absence."""

    def __init__(self, model: str, dtype: str = "auto") -> None:
        with needs_extra("transformers"):
            import torch
            from transformers import AutoTokenizer
            from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()  # Kaggle closes stderr after each move, and loading can outlast one
        device = "cuda" if torch.cuda.is_available() else "cpu"
        if dtype == "auto" and device == "cuda" and not torch.cuda.is_bf16_supported(False):
            dtype = "float16"  # a T4
        self.model = load_weights(model, None, device, dtype)
        with loading(model):
            self.tokenizer = AutoTokenizer.from_pretrained(model)
            self.encode([{"role": "user", "content": "Hello"}])

    def encode(self, messages: list[dict[str, str]]) -> list[int]:
        text = templated(self.tokenizer, messages)
        return self.tokenizer(text.encode(errors="replace").decode(), add_special_tokens=False).input_ids

    def __call__(
        self, messages: list[dict[str, str]], max_tokens: int, temperature: float, seconds: float
    ) -> str:
        import torch

        prompt = torch.tensor([self.encode(messages)], device=self.model.device)
        sampling = {"do_sample": True, "temperature": temperature} if temperature else {"do_sample": False}
        tokens = self.model.generate(
            prompt,
            attention_mask=torch.ones_like(prompt),
            max_new_tokens=max_tokens,
            max_time=seconds,
            use_cache=True,
            **sampling,
        )
        return self.tokenizer.decode(tokens[0, prompt.shape[1] :], skip_special_tokens=True)
