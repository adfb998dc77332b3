"""Logs go to stderr, as one JSON object a line unless a person is watching."""

import logging
import os
import sys

import structlog
from structlog.typing import Processor

from grader.errors import BellmarkError

CHATTY_LIBRARIES = ("alembic", "celery", "kombu", "matplotlib", "numba", "uvicorn")


def configure_logging() -> None:
    level = os.environ.get("BELLMARK_LOG_LEVEL", "info").upper()
    if level not in logging.getLevelNamesMapping():
        raise BellmarkError("BELLMARK_LOG_LEVEL must be debug, info, warning or error.")
    renderer: Processor = (
        structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer()
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[
                structlog.processors.TimeStamper(fmt="iso"),
                structlog.stdlib.add_log_level,
                structlog.stdlib.add_logger_name,
                structlog.stdlib.ExtraAdder(),
                structlog.processors.format_exc_info,  # without local variables, which may hold a token
            ],
            processor=renderer,
        )
    )
    logging.basicConfig(level=level, handlers=[handler], force=True)
    sys.excepthook = lambda _kind, error, _trace: logging.critical("the process failed", exc_info=error)
    logging.captureWarnings(True)
    for name in CHATTY_LIBRARIES:
        logging.getLogger(name).setLevel(logging.WARNING)
