"""The BC3 corpus of Slashdot threads. Its files look like XML but are not well formed."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from crawlers.files.options import FileError
from crawlers.files.unpacking import read_bytes
from schemas.records import Batch, Comment, Thread

SITE = "slashdot-bc3"
# The corpus cuts these to ten letters.
_CLASSES = {"Informativ": "Informative", "Interestin": "Interesting", "None": None}
_POST_START = re.compile(r"^[ \t]*<(?:article|comment)>\s{0,20}(?=<id>)", re.M)


def is_bc3(start: bytes) -> bool:
    return bool(re.search(rb"<article>\s*<id>[^<]*ConversationInstances\.owl#", start[:1000]))


def read_bc3(path: Path) -> Batch:
    # It is UTF-8, but the tokenised copy of each text, which is not read, has spaces inside characters.
    text = read_bytes(path).decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    batch = Batch(SITE)
    for block in _POST_START.split(text)[1:]:
        try:
            post = _post(block)
        except (ValueError, OverflowError) as error:
            raise FileError(
                f"{path} has a post that cannot be read ({error}). Get a whole copy of it."
            ) from None
        batch.comments.append(post)
        if post.parent_id is None:
            batch.threads.append(Thread(post.thread_id, post.title, rating_system="slashdot"))
    if not batch.comments:
        raise FileError(
            f"{path} looks like a BC3 file, but holds no article or comment. Get a whole copy of it."
        )
    return batch


def _post(block: str) -> Comment:
    head, _, rest = block.partition("<htmltext>")
    body, closed, tail = rest.partition("</htmltext>")
    if not closed or not ("</comment>" in tail or "</article>" in tail):
        raise ValueError("it is cut short")
    thread_id, id = _ids(_field(head, "id") or "")
    parent = _field(tail.rpartition("</sentencetext>")[2], "parent")
    stamp, score, kind = (_field(head, name) for name in ("datestamp", "modscore", "modclass"))
    return Comment(
        thread_id,
        id,
        parent_id=_ids(parent)[1] if parent else None if id == thread_id else thread_id,
        author=_field(head, "author"),
        created=datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=int(stamp)) if stamp else None,
        title=_field(head, "title"),
        text=body or None,
        score=float(int(score)) if score else None,
        moderation=_CLASSES.get(kind, kind) if kind else None,
        markup="html",
    )


def _field(text: str, name: str) -> str | None:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0].strip() or None


def _ids(address: str) -> tuple[str, str]:
    """The story's id and the post's, from ...#article09_05_27_1446206 or ...#comment09_05_27_1446206.281."""
    found = re.search(r"#(?:article|comment)(\w+)(?:\.(\w+))?", address)
    if not found:
        raise ValueError(f"{address[-60:]!r} is not a post's id")
    return found[1], found[2] or found[1]
