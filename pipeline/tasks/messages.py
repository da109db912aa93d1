"""Luigi's log, with our own errors as their message and no traceback."""

import logging
import os
import re

_OUR_TRACEBACK = re.compile(
    r"Traceback \(most recent call last\):.*^(?:crawlers|crf|pipeline|schemas)\.[\w.]+: ",
    re.DOTALL | re.MULTILINE,
)


def _shorten(record: logging.LogRecord) -> bool:
    text = record.getMessage()
    if record.exc_info:
        text += "\n" + logging.Formatter().formatException(record.exc_info)
    short, count = _OUR_TRACEBACK.subn("Error: ", text)
    if count and not os.environ.get("CHAINTREE_DEBUG"):
        record.msg, record.args, record.exc_info = short, None, None
    return True


def hide_tracebacks() -> None:
    logging.getLogger("luigi-interface").addFilter(_shorten)
