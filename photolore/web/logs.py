"""Logs on standard error, for people or for machines."""

import logging
from datetime import UTC, datetime

import msgspec

from photolore.errors import UsageError


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        # A file name that is not UTF-8 must not cost the line.
        printable = {name: text.encode(errors="replace").decode() for name, text in entry.items()}
        return msgspec.json.encode(printable).decode()


def configure_logging(format: str) -> None:
    """Log as "text", or as "json" with an object a line. Libraries log only their warnings."""
    formatters = {
        "text": logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"),
        "json": _JsonFormatter(),
    }
    if format not in formatters:
        raise UsageError(f"there is no log format {format!r}; choose text or json")
    handler = logging.StreamHandler()
    handler.setFormatter(formatters[format])
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("photolore").setLevel(logging.INFO)
    logging.captureWarnings(True)
