"""One error tree for the Python API, the command line and both services."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class WilkinsError(Exception):
    """A failure with a stable `code`, an HTTP `status`, and `details` that go into the JSON reply."""

    code = "error"
    status = 500
    retry_after: int | None = None  # seconds

    def __init__(self, message: str, **details: Any) -> None:
        super().__init__(message)
        self.message = message
        self.details = details


class InvalidInput(WilkinsError, ValueError):
    """A file, option or request that cannot be used as it is."""

    code = "invalid_input"
    status = 422


class NotInPool(InvalidInput):
    code = "not_in_pool"


class UnknownCell(InvalidInput):
    """The oracle has no answer for this cell: its table has a blank, or its model declines."""

    code = "unknown_cell"


class CannotWrite(InvalidInput):
    """The oracle's engine only answers cells."""

    code = "cannot_write"


class PromptRefused(InvalidInput):
    """The model's server refuses this prompt and takes others, as a content filter does."""

    code = "prompt_refused"


class TooLarge(InvalidInput):
    code = "too_large"
    status = 413


class Unauthorized(WilkinsError):
    code = "unauthorized"
    status = 401


class NotFound(WilkinsError, LookupError):
    code = "not_found"
    status = 404


class Conflict(WilkinsError, RuntimeError):
    """The request contradicts what is stored."""

    code = "conflict"
    status = 409


class GameOver(Conflict):
    code = "game_over"


class TurnConflict(Conflict):
    code = "turn_conflict"


class ChangedMeanwhile(Conflict):
    """Somebody saved a file after it was read, so writing it would undo their edits."""

    code = "changed_meanwhile"


class Overloaded(WilkinsError):
    code = "overloaded"
    status = 429
    retry_after = 1


class Unavailable(WilkinsError):
    """Something Wilkins depends on failed. Nothing was charged, so the request can be repeated."""

    code = "unavailable"
    status = 503


class NotReady(Unavailable):
    code = "not_ready"
    retry_after = 1


class Stopping(Unavailable):
    code = "stopping"
    retry_after = 1


class EngineFailure(Unavailable):
    """With the detail `lasting`, someone must act before a repeat can work."""

    code = "engine_failure"


class StorageFailure(Unavailable):
    code = "storage_failure"


class OracleFailure(Unavailable):
    code = "oracle_failure"


class NotAnOracle(OracleFailure):
    """The URL is wrong, so waiting will not help."""


class MissingExtra(WilkinsError, ImportError):
    code = "missing_extra"


def may_pass(error: BaseException) -> bool:
    """Whether the same thing may work later, with nobody having mended anything."""
    if not isinstance(error, Unavailable | Overloaded) or isinstance(error, NotAnOracle):
        return False
    return not error.details.get("lasting")


def error_from_code(code: str, message: str, **details: Any) -> WilkinsError | None:
    """The error that a service's reply stands for, if its code is known."""
    kinds = WilkinsError.__subclasses__()
    for kind in kinds:
        if kind.code == code:
            return kind(message, **details)
        kinds.extend(kind.__subclasses__())
    return None


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the import of an optional package, so that its absence names the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f'{error.name} is not installed. In the Wilkins checkout, run: pip install ".[{extra}]"'
        ) from error
