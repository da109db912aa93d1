"""What is cleaned out of a review, in order."""

import re

from pipeline.text.rules import COMMON_RULES, ENTITIES, Rule

_ATTRIBUTES = r"(?:\s[^<>=]{0,40}=[^<>]{0,1000})?\s?/?>"


def _redecode(match: re.Match[str]) -> str:
    try:
        return match[0].encode("cp1252").decode("utf-8")
    except UnicodeError:
        return match[0]


REVIEW_RULES = (
    # Only real tag names: owners also write "<20 mpg" and "<sigh>".
    Rule("html_breaks", rf"(?i)</?(?:br|p|div|li|ul|ol|tr|h[1-6]|blockquote){_ATTRIBUTES}", "\n\n", ("<",)),
    Rule("html_cells", rf"(?i)</?(?:table|tbody|td|th|img|hr){_ATTRIBUTES}", " ", ("<",)),
    Rule("html_tags", rf"(?i)</?(?:a|b|i|u|em|strong|span|font|small|sub|sup){_ATTRIBUTES}", "", ("<",)),
    ENTITIES,
    Rule("misread_utf8", r"â€[™œ“”˜¦]|[ÃÂ][\xa0-\xbf]", _redecode, ("â€", "Ã", "Â")),
    *COMMON_RULES,
    Rule(
        "lost_apostrophes",
        r"[?\ufffd`](?<=[A-Za-z].)(?=(?:s|t|m|d|ll|re|ve)\b)",
        "'",
        ("?", "\ufffd", "`"),
    ),
    Rule("escaped_quotes", r"\\(['\"])", r"\1", ("\\",)),
)
