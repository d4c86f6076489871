"""Structured logs: one JSON object a line, on stderr."""

import json
import logging
from datetime import UTC, datetime
from typing import Any

_logger = logging.getLogger("wilkins")


def log_event(event: str, level: int = logging.INFO, **fields: Any) -> None:
    """A plain log, such as a command's, shows only the message."""
    _logger.log(level, fields.get("message", event), extra={"fields": {"event": event, **fields}})


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    _logger.setLevel(logging.INFO)


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)
