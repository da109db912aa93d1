"""Shows a ranking to people at a terminal."""

import sys
import textwrap
from typing import Any

from pipeline.terminal import counted, inert

_WIDTH, _INDENT, _MOST_CHARACTERS = 100, " " * 5, 400


def print_ranking(thread: dict[str, Any], order: str, top: int) -> None:
    """Posts with no words to show are passed over."""
    comments = thread["comments"][1:]
    best = sorted((comment for comment in comments if comment["text"]), key=lambda comment: -comment[order])[
        :top
    ]
    title = " ".join((thread["title"] or f"Thread {thread['thread_id']}").split())
    lines = [f"{title} (best {len(best):,} of {counted(len(comments), 'comment')}, by {order})", ""]
    for place, comment in enumerate(best, 1):
        facts = [
            f"{min(max(comment['probability'], 0.01), 0.99):.0%} likely good",  # never rounded to a certainty
            f"merit {comment['merit']:+.1f}",
            comment.get("class"),
        ]
        facts += [comment["author"], comment["url"] or f"id {comment['id']}"]
        text = " ".join(comment["text"].split())
        text = text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS].rsplit(" ", 1)[0] + " …"
        lines.append(f"{place:>3}. " + " ".join(" · ".join(filter(None, facts)).split()))
        for paragraph in (text, f"({'; '.join(comment['reasons'])})"):
            lines.append(textwrap.fill(paragraph, _WIDTH, initial_indent=_INDENT, subsequent_indent=_INDENT))
        lines.append("")
    sys.stdout.write(inert("\n".join(lines)) + "\n")
