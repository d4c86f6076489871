"""Chat models that write free text, for players who ask their own questions.

Each is called with messages, the most tokens to write, a temperature and a time limit in seconds.
"""

from pathlib import Path

import httpx

from wilkins_shared.errors import EngineFailure, InvalidInput, needs_extra

WEIGHT_FILES = ("*.safetensors", "*.json", "*.jinja", "*.txt", "*.model", "LICENSE*")


class LocalChat:
    """Imports its packages only when it is built, so that an exported agent survives their absence."""

    def __init__(self, model: str, dtype: str = "auto") -> None:
        with needs_extra("transformers"):
            import torch
            from transformers import AutoModelForCausalLM, AutoTokenizer
            from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()  # Kaggle closes stderr after each move, and loading can outlast one
        device = "cuda" if torch.cuda.is_available() else "cpu"
        if dtype == "auto" and device == "cuda" and not torch.cuda.is_bf16_supported(False):
            dtype = "float16"  # a T4
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(model)
            self.model = AutoModelForCausalLM.from_pretrained(model, dtype=dtype).to(device).eval()
            self.encode([{"role": "user", "content": "Hello"}])
        except Exception as error:  # the loaders raise many kinds
            raise _unloadable(model, error) from error

    def encode(self, messages: list[dict[str, str]]) -> list[int]:
        text = self.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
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
            **sampling,
        )
        return self.tokenizer.decode(tokens[0, prompt.shape[1] :], skip_special_tokens=True)


class RemoteChat:
    """A model behind an OpenAI-compatible URL, given with or without its /v1."""

    def __init__(self, url: str, model: str, api_key: str | None = None) -> None:
        base = url.rstrip("/").removesuffix("/chat/completions")
        self.url = f"{base if '/v1' in base else base + '/v1'}/chat/completions"
        self.model = model
        self._headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}

    def __call__(
        self, messages: list[dict[str, str]], max_tokens: int, temperature: float, seconds: float
    ) -> str:
        body = {
            "model": self.model,
            "messages": messages,
            "max_tokens": max_tokens,
            "temperature": temperature,
        }
        try:
            response = httpx.post(self.url, json=body, headers=self._headers, timeout=seconds)
            if not response.is_success:
                raise EngineFailure(f"{self.url} replied {response.status_code}: {response.text[:200]!r}")
            return str(response.json()["choices"][0]["message"]["content"] or "")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise EngineFailure(f"Cannot reach {self.url}: {error}") from error
        except (ValueError, LookupError, TypeError) as error:
            raise EngineFailure(f"{self.url} did not reply with a chat completion.") from error


def model_files(model: str) -> list[Path]:
    """What `LocalChat` needs to load `model` with no network. A Hugging Face name is downloaded."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        with needs_extra("transformers"):
            from huggingface_hub import snapshot_download

        try:
            folder = Path(snapshot_download(model, allow_patterns=list(WEIGHT_FILES), ignore_patterns="*/*"))
        except Exception as error:
            raise _unloadable(model, error) from error
    files = sorted({path for pattern in WEIGHT_FILES for path in folder.glob(pattern)})
    if folder / "config.json" not in files or not any(path.suffix == ".safetensors" for path in files):
        raise InvalidInput(f"The model {model!r} needs a config.json and .safetensors weights.")
    return files


def _unloadable(model: str, error: Exception) -> InvalidInput:
    return InvalidInput(f"The model {model!r} cannot be loaded: {' '.join(str(error).split())[:400]}")
