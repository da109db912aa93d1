"""A thread's digest as Markdown, in which what people wrote stays text."""

import re
from urllib.parse import quote

from pipeline.answers.digest import byline, title_of
from pipeline.answers.links import web_address
from pipeline.answers.payloads import Row
from pipeline.terminal import inert

# Punctuation that can open markup, a bare link or a mention; then what can open a list.
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#@]|:(?=//)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?=\s|$)")


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(inert(text).split()))


def digest_markdown(thread: Row, entries: list[Row]) -> str:
    blocks = [f"## {_linked(title_of(thread), thread.get('url'))}"]
    for place, entry in enumerate(entries, 1):
        comment = thread["comments"][entry["position"]]
        blocks.append(f"**{place}.** {_linked(byline(comment), comment.get('url'))}")
        if entry["parent_text"]:
            blocks.append(f"> {escaped(entry['parent_text'])}")
        blocks.append(escaped(entry["text"]))
    return "\n\n".join(blocks) + "\n"


def _linked(text: str, url: str | None) -> str:
    address = web_address(url)
    return f"[{escaped(text)}]({quote(address, safe=':/?#&=%+,;@')})" if address else escaped(text)
