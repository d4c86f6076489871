"""The command's model, under the names by which the organisers' Interactor shares its own."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar


class Borrowing:
    """Fetches the model when it is first wanted, and counts its work. Without a local one, all is None."""

    current: ClassVar["Borrowing"]

    def __init__(self, model_name: str | None, fetch_loan: Callable[[], Any]) -> None:
        self.model_name, self._fetch_loan = model_name, fetch_loan
        self.passes = self.tokens = 0

    @cached_property
    def _loan(self) -> Any:
        return self._fetch_loan() if self.model_name else None

    @cached_property
    def model(self) -> Any:
        if self._loan is None:
            return None
        model = self._loan.model()
        model.get_input_embeddings().register_forward_pre_hook(_count)  # every way into a model passes here
        return model

    @property
    def tokenizer(self) -> Any:
        return None if self._loan is None else self._loan.tokenizer


def _count(_: object, inputs: tuple[Any, ...]) -> None:
    Borrowing.current.passes += 1
    Borrowing.current.tokens += inputs[0].numel()


class _Borrowed:
    """Reads as a class attribute, and may be assigned to as one."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name.removeprefix("_")

    def __get__(self, *_: object) -> Any:
        return getattr(Borrowing.current, self._name)


class SharesModel:
    _model, _tokenizer, _model_name = _Borrowed(), _Borrowed(), _Borrowed()

    @classmethod
    def _ensure_llm(cls, model_name: str | None = None) -> None:
        """The command's options choose the model, and it is there when it is wanted."""
