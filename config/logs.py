"""Logs as text or as JSON lines, on standard error, and never with a secret."""

import io
import json
import logging
import logging.config
import re
import socket
import sys
import threading
from datetime import UTC, datetime
from typing import Any

from config.apps import OUR_APPS
from config.redaction import redact

UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def logging_settings(form: str, level: str) -> dict[str, Any]:
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"ours": {"()": f"config.logs.{'Json' if form == 'json' else 'Text'}"}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "ours"}},
        # Libraries stay at WARNING: below it they tell each URL and header, which may be private.
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            **{name: {"level": level.upper()} for name in OUR_APPS},
            "django.request": {"level": "ERROR"},  # a 4xx is the caller's mistake
            "httpx": {"level": "WARNING"},
            "_granian": {"handlers": [], "propagate": True},
        },
    }


def configure(settings: dict[str, Any]) -> None:
    """Django's LOGGING_CONFIG. What Python would print by itself goes through the log too."""
    logging.config.dictConfig(settings)
    logging.captureWarnings(True)
    if sys.excepthook is sys.__excepthook__:
        sys.excepthook = log_crash
    if threading.excepthook is threading.__excepthook__:
        threading.excepthook = lambda crash: log_crash(*crash[:3])


def log_crash(*exc_info: Any) -> None:
    if exc_info[0] is not SystemExit:
        logging.getLogger(__name__).critical("JobCache has crashed.", exc_info=exc_info)


class StderrToLog(io.TextIOBase):
    """multiprocessing prints a crash to sys.stderr, past every hook, and then flushes it."""

    text = ""

    def write(self, text: str) -> int:
        self.text += text
        return len(text)

    def flush(self) -> None:
        text, self.text = self.text.strip(), ""
        if text:
            logging.getLogger(__name__).error("%s", text)


class Text(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def formatMessage(self, record: logging.LogRecord) -> str:
        facts = "".join(f" {name}={value}" for name, value in _facts(record).items())
        return super().formatMessage(record) + facts

    def format(self, record: logging.LogRecord) -> str:
        # Scraped text must neither pass for a line of its own nor steer a terminal.
        return UNPRINTABLE.sub(" ", redact(super().format(record))).replace("\n", "\n    ")


class Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "host": socket.gethostname(),
            "pid": record.process,
            "message": redact(record.getMessage()),
        }
        for name, value in _facts(record).items():
            line[name] = value if isinstance(value, int | float) else redact(str(value))
        if record.exc_info:
            line["traceback"] = redact(self.formatException(record.exc_info))
        return json.dumps(line)


def _facts(record: logging.LogRecord) -> dict[str, Any]:
    """What a caller has given as `extra={"facts": {...}}`."""
    return getattr(record, "facts", {})
