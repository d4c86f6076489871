"""Two copies of the model nearly fill a T4, so look for the one that the Interactor has loaded."""

import gc
from typing import Any

from transformers import GenerationMixin


def loaded_model(name: str) -> Any:
    """Search all live objects, so that it does not matter where the model is kept. None if there is none."""
    gc.collect()  # a model that was thrown away must not be found
    models = (each for each in gc.get_objects() if GenerationMixin in type(each).__mro__)
    return next((model for model in models if getattr(model, "name_or_path", None) == name), None)
