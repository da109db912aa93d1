"""Takes an author's own words out of HTML, Markdown or plain text, and measures the rest."""

import html
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from lxml import etree

from schemas.records import Markup

_TAG = re.compile(r"</(?:p|a|b|i|em|div|span|strong|blockquote|pre|code|li)>|<(?:p|br ?/?)>|<img ", re.I)
_BLOCKS = frozenset(
    {"p", "br", "div", "li", "tr", "td", "th", "dt", "dd", "hr", "aside", "blockquote", "pre", "details"}
    | {f"h{level}" for level in range(1, 7)}
)
_SET_ASIDE_BY_TAG = {
    **dict.fromkeys(["blockquote", "quote"], "quoted"),
    **dict.fromkeys(["pre", "code", "ecode", "tt"], "code"),
    **dict.fromkeys(["script", "style", "svg", "noscript", "template", "iframe", "title"], "other"),
}
_SET_ASIDE_BY_CLASS = {
    **dict.fromkeys(["quote", "bbCodeBlock--quote", "bbCodeQuote", "ipsQuote"], "quoted"),
    **dict.fromkeys(["code", "codebox", "bbCodeBlock--code"], "code"),
    **dict.fromkeys(["sig", "signature", "message-signature", "onebox", "meta"], "other"),
}
_BBCODE = re.compile(r"\[(/?)(quote|code)(?:[= ][^\[\]\n]{0,200})?\]", re.I)
_ADDRESS = re.compile(r"https?://")
_FENCE = re.compile(r" {0,3}(```|~~~)[^`]{0,100}$")
_ITEM = re.compile(r"\s{0,40}(?:[-*+]|\d{1,3}[.)])\s")
_QUOTE = re.compile(r" {0,3}(?:>|&gt;)(?![!:_.<])")  # not a spoiler or a face
_INLINE_CODE = re.compile(r"`{1,3}([^`\n]{1,500})`{1,3}")
_LINK = re.compile(r"(!?)\[([^\[\]\n]{0,300})\]\((?:[^()\n]|\([^()\n]{0,100}\)){1,1000}\)")
_DECORATION = re.compile(r"\\([^\w\s]|_)|(\*{1,3}|~~)(?=[^\s*])([^*~\n]{1,500})(?<=[^\s\\])\2|>!|!<")
_GAP = "[...]"  # stands where code was taken out of a sentence
_ENTITY = re.compile(r"&#?\w{1,10};")


@dataclass(slots=True)
class Body:
    text: str = ""
    quoted: int = 0
    code: int = 0
    links: int = 0
    images: int = 0
    keeps_code: bool = False


def guess_markup(texts: Iterable[str]) -> Markup:
    """A thread's markup, judged as a whole: one post that talks about tags does not make it HTML."""
    tagged = [_TAG.search(text) is not None and "`" not in text for text in texts if text]
    return "html" if 3 * sum(tagged) >= max(len(tagged), 1) else "markdown"


def read_body(text: str, markup: Markup, keep_code: bool = False) -> Body:
    body = Body(keeps_code=keep_code)
    if markup == "html":
        text = _read_html(text, body)
    else:
        body.links = len(_ADDRESS.findall(text)) if "://" in text else 0
    if "[/" in text:
        text = _read_bbcode(text, body)
    if markup == "markdown":
        text = _read_markdown(text, body)
    elif ">" in text:
        text = _drop_quoted_lines(text, body)
    body.text = text
    return body


class _HtmlReader:
    """A parser target. It builds no tree, so depth costs nothing."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self.pieces: list[str] = []
        self.aside: str | None = None
        self.depth_aside = 0
        self.line_break = " "  # what one in the source stands for

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self.aside:
            self.depth_aside += 1
            return
        classes = attributes.get("class", "").split() if attributes else []
        kinds = (_SET_ASIDE_BY_CLASS[name] for name in classes if name in _SET_ASIDE_BY_CLASS)
        self.aside = next(kinds, None) or _SET_ASIDE_BY_TAG.get(tag)
        if self.aside == "code" and self.body.keeps_code:
            self.aside = None
            self.line_break = "\n" if tag == "pre" else self.line_break
        self.depth_aside = 1
        if tag in _BLOCKS:
            self.pieces.append("\n")
        elif self.aside == "code":
            self.pieces.append(_GAP)
        if "onebox" in classes or (tag == "a" and "mention" not in classes and "lightbox" not in classes):
            self.body.links += 1
        elif tag == "img" and ("emoji" in classes or "smilie" in classes):
            self.pieces.append(f" {attributes.get('alt', '')} ")
        elif tag in ("img", "video", "iframe"):
            self.body.images += 1

    def end(self, tag: str) -> None:
        if self.aside:
            self.depth_aside -= 1
            if self.depth_aside:
                return
            self.aside = None
        if tag == "pre":
            self.line_break = " "
        if tag in _BLOCKS:
            self.pieces.append("\n")

    def data(self, text: str) -> None:
        if self.aside is None:
            self.pieces.append(text.replace("\n", self.line_break))
        elif self.aside == "quoted":
            self.body.quoted += len(text)
        elif self.aside == "code":
            self.body.code += len(text)

    def close(self) -> str:
        return "".join(self.pieces)


def _read_html(text: str, body: Body) -> str:
    if "<" not in text:
        return _unescape(text)
    parser = etree.HTMLParser(target=_HtmlReader(body), huge_tree=True, encoding="utf-8")
    return etree.fromstring(text.encode(errors="replace"), parser)


def _read_bbcode(text: str, body: Body) -> str:
    """Drops [quote] and [code] blocks, nested or not. One that is never closed stays."""
    kept, kept_up_to, opened_at, depth = [], 0, 0, 0
    for tag in _BBCODE.finditer(text):
        if body.keeps_code and tag[2].lower() == "code":
            continue
        if not tag[1]:
            opened_at = opened_at if depth else tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                kept.append(text[kept_up_to:opened_at])
                kept_up_to = tag.end()
                if tag[2].lower() == "quote":
                    body.quoted += kept_up_to - opened_at
                else:
                    body.code += kept_up_to - opened_at
    return "\n".join([*kept, text[kept_up_to:]])


def _drop_quoted_lines(text: str, body: Body) -> str:
    kept = "\n".join(line for line in text.split("\n") if not _QUOTE.match(line))
    body.quoted += len(text) - len(kept)
    return kept


def _read_markdown(text: str, body: Body) -> str:
    if any(map(text.__contains__, (">", "&gt;", "```", "~~~", "    ", "\t", "#"))):
        text = _drop_markdown_blocks(text, body)
    if "`" in text and not body.keeps_code:
        body.code += sum(map(len, _INLINE_CODE.findall(text)))
        text = _INLINE_CODE.sub(_GAP, text)
    if "](" in text:
        body.images = sum(len(mark) for mark, _ in _LINK.findall(text))
        text = _LINK.sub(lambda link: " " if link[1] else link[2], text)
    is_verbatim = body.keeps_code and (body.code or "`" in text)  # a star in code is no decoration
    if not is_verbatim and ("*" in text or "\\" in text or "~~" in text or ">!" in text):
        text = _DECORATION.sub(lambda marked: marked[1] or marked[3] or "", text)
    return _unescape(text)


def _drop_markdown_blocks(text: str, body: Body) -> str:
    kept = []
    fence, in_list, may_start_code = None, False, True
    for line in text.split("\n"):
        marker = _FENCE.match(line)
        if fence or marker:
            fence = marker[1] if marker and not fence else None if marker and marker[1] == fence else fence
            body.code += len(line)
            kept += [line] * (body.keeps_code and not marker)
        elif not line.strip():
            may_start_code = True
        elif may_start_code and not in_list and line.startswith(("    ", "\t")):
            body.code += len(line)
            kept += [line] * body.keeps_code
        elif _QUOTE.match(line):
            body.quoted += len(line)
        else:
            in_list = _ITEM.match(line) is not None or (in_list and line[0].isspace())
            may_start_code = False
            kept.append(line.lstrip("#") if line.lstrip("#").startswith(" ") else line)
    return "\n".join(kept)


def _unescape(text: str) -> str:
    """Only whole entities: `&copy=2` in an address is none."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
