"""One copy of a model's weights, for an oracle and for the solutions that borrow it in other processes."""

from pathlib import Path
from typing import Any, NamedTuple

import torch
from transformers import AutoTokenizer

from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.models.checkpoint import Checkpoint
from wilkins_oracle.engines.models.devices import load_model
from wilkins_oracle.engines.models.weights import loading
from wilkins_shared.errors import StorageFailure


class Loan(NamedTuple):
    """Goes through a multiprocessing pipe, in which torch sends a GPU's tensors as handles to them."""

    source: Any  # the model if it is on a GPU, and else its file
    tokenizer: Any

    @classmethod
    def of(cls, options: ModelOptions, folder: Path) -> "Loan":
        """On a processor, the model goes into a file in `folder`, for every process to map."""
        checkpoint, file = Checkpoint(options), folder / "model.pt"
        with loading(checkpoint.name):
            tokenizer = AutoTokenizer.from_pretrained(checkpoint.source, revision=checkpoint.commit)
        model, _ = load_model(checkpoint, options)
        if model.device.type != "cpu":
            return cls(model, tokenizer)
        try:
            torch.save(model, file)
        except (OSError, RuntimeError) as error:
            raise StorageFailure(
                f"The model cannot be written to {folder}, from where solutions borrow it: {error}. "
                "Set TMPDIR to a folder with room for it."
            ) from error
        return cls(file, tokenizer)

    def model(self) -> Any:
        """The mapping is private, so a borrower that changes the weights changes only its own."""
        if isinstance(self.source, Path):
            return torch.load(self.source, mmap=True, weights_only=False)
        return self.source
