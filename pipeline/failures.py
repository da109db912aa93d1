"""What to tell a user about an exception."""

import errno

from schemas.errors import ChaintreeError

_NEXT_STEPS = {
    errno.ENOSPC: "Free some space (`chaintree gc` removes old artifacts) and run again.",
    errno.EDQUOT: "Free some space (`chaintree gc` removes old artifacts) and run again.",
    errno.EACCES: "Check its permissions, or choose another place.",
    errno.EROFS: "Choose a place that can be written to.",
    errno.ENOENT: "Check the path.",
}


def explain(error: BaseException) -> str:
    # crf imports no sibling, so its errors cannot share our base class.
    if isinstance(error, ChaintreeError) or type(error).__module__.startswith("crf."):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        place = f": {error.filename}" if error.filename else ""
        return f"{error.strerror}{place}. {_NEXT_STEPS.get(error.errno or 0, '')}".rstrip()
    if isinstance(error, MemoryError):
        return "Out of memory. Close other programs, or run again with --workers 1."
    cause = f"{type(error).__name__}: {error}".rstrip(".")
    return f"{cause}. Run again with CHAINTREE_DEBUG=1 to see where it arose."
