"""What a check found, as a few lines to paste into a bug report."""

import platform
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import PackageNotFoundError, version

from wilkins_oracle.check.agreement import Agreement
from wilkins_oracle.check.speed import Speed

PACKAGES = ("wilkins", "torch", "transformers", "triton", "vllm")


def _software() -> str:
    found = [f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"]
    for package in PACKAGES:
        with suppress(PackageNotFoundError):
            found.append(f"{package} {version(package)}")
    return ", ".join(found)


@dataclass(frozen=True)
class Report:
    engine: str
    model: str
    random_weights: bool
    dtype: str | None
    device: str | None  # None if the model is not in this process
    batch_size: int
    against_generate: Agreement | None
    singly_and_in_batches: Agreement
    speed: Speed
    notices: list[str] = field(default_factory=list)
    software: str = field(default_factory=_software)

    @property
    def passed(self) -> bool:
        return self.singly_and_in_batches.holds and (not self.against_generate or self.against_generate.holds)

    def __str__(self) -> str:
        speed = self.speed
        idle = f"{speed.idle_share:.1%} of the time it had no batch"
        if self.device and speed.gpu_idle_share is not None:
            idle += f", and {speed.gpu_idle_share:.0%} of the time the GPU ran nothing"
        lines = {
            "Software": self.software,
            "Engine": f"{self.engine}, in batches of {self.batch_size:,}",
            "Model": ", ".join(filter(None, [self.model, self.dtype])),
            "Device": self.device,
            "Notices": " ".join(self.notices),
            "Plain generate": self.against_generate or "not compared, since the weights are not loaded here",
            "Singly and batched": self.singly_and_in_batches,
            "Speed": f"{speed.cells_per_second:,.1f} cells a second, over {speed.cells:,} cells",
            "Engine idle": idle,
            "Official table": f"an estimated {_duration(speed.official_table_seconds)} for 1,472 × 559 cells",
            "Result": "passed" if self.passed else "FAILED: the differences are more than rounding explains",
        }
        return "\n".join(f"{name + ':':<20}{value}" for name, value in lines.items() if value)


def _duration(seconds: float) -> str:
    return f"{seconds / 60:.1f} minutes" if seconds < 7200 else f"{seconds / 3600:.1f} hours"
