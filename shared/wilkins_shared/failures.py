"""What went wrong in someone's solution, and where, in words that they can act on."""

import sysconfig
import traceback
from pathlib import Path
from types import FrameType
from typing import NamedTuple

MESSAGE_LENGTH = 300
OUR_PACKAGES = ("wilkins", "wilkins_shared", "wilkins_oracle", "wilkins_solver")
PACKAGE_OF = {"sklearn": "scikit-learn", "cv2": "opencv-python", "PIL": "pillow", "yaml": "pyyaml"}


class TimeUp(BaseException):
    """Raised inside a solution that has run out of time. `except Exception` lets it through."""


class Failure(NamedTuple):
    message: str
    place: str | None = None  # FILE:LINE
    timed_out: bool = False

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        message = f"{type(error).__name__}: {error}"[:MESSAGE_LENGTH] + advice_on(error)
        return cls(message, place_among(list(traceback.walk_tb(error.__traceback__))))

    @classmethod
    def time_up(cls, seconds: float, place: str | None) -> "Failure":
        return cls(f"Stopped at the time limit of {seconds:g} s", place, timed_out=True)

    def __str__(self) -> str:
        return f"{self.message} ({self.place})" if self.place else self.message


class Attempt(NamedTuple):
    """How one call of a solution went."""

    seconds: float  # without the time that it waited for answers
    failure: Failure | None = None


def advice_on(error: BaseException | None) -> str:
    """A sentence to append to the error's own message, or nothing."""
    if isinstance(error, SyntaxError) and (error.text or "").lstrip().startswith(("!", "%")):
        return ". Only a notebook can run a line that starts with ! or %: remove it."
    if not (isinstance(error, ModuleNotFoundError) and error.name):
        return ""
    if error.name in ("google", "google.colab"):
        return ". If that is google.colab, it exists only on Colab: remove the lines that use it."
    module = error.name.partition(".")[0]
    return f". Install it with: pip install {PACKAGE_OF.get(module, module)}"


def place_of(frame: FrameType | None) -> str | None:
    """Where the solution's own code stands, in the stack that ends at `frame`."""
    return place_among(list(traceback.walk_stack(frame))[::-1]) if frame else None


def place_among(frames: list[tuple[FrameType, int]]) -> str | None:
    """The innermost line that belongs neither to Wilkins nor to a library."""
    libraries = [sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")]
    for frame, line in reversed(frames):
        file, package = frame.f_code.co_filename, str(frame.f_globals.get("__name__")).partition(".")[0]
        is_library = file.startswith("<frozen") or any(map(Path(file).is_relative_to, libraries))
        if package not in OUR_PACKAGES and not is_library:
            return f"{file}:{line}"
    return None
