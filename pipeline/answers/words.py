"""Words as search and the digest see them. The page's copy of these rules is scripts/words.js."""

import re
from typing import NamedTuple

WORD = re.compile(r"[^\W_]+")
QUERY_WORD = re.compile(r"[^\W_]+\*?")
WORD_BUCKETS = 8
LETTERS_A_WORD = 20  # far above the mean of any prose
_ASCII_WORDS = bytes(ord(chr(code).lower()) if chr(code).isalnum() else 32 for code in range(256))


def distinct_words(text: str) -> set[str]:
    if text.isascii():  # The same answer as below, three times as fast.
        return set(text.encode().translate(_ASCII_WORDS).decode().split())
    return set(WORD.findall(text.lower()))


def bucket_of(word: str) -> int:
    """The word index is split by first letter, so that a search loads a small piece of it."""
    return ord(word[0]) % WORD_BUCKETS


class Keyword(NamedTuple):
    """A word of a query. It matches its plural or singular too or, ending in *, any word it begins."""

    typed: str

    @property
    def forms(self) -> list[str]:
        word = self.typed
        singular = [word[:-1]] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else []
        return [word, word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s"), *singular]

    def matches(self, word: str) -> bool:
        return word.startswith(self.typed[:-1]) if self.typed.endswith("*") else word in self.forms


Query = list[list[Keyword]]


def parse_query(text: str) -> Query:
    """Commas part alternatives; a review must hold every word of one of them."""
    alternatives = (QUERY_WORD.findall(piece) for piece in text.lower().split(","))
    return [[Keyword(word) for word in words] for words in alternatives if words]


def has_keyword(query: Query, text: str) -> bool:
    """Whether the text holds any word of the query."""
    lower = text.lower()
    likely = [keyword for keywords in query for keyword in keywords if keyword.typed[:-1] in lower]
    return any(keyword.matches(word) for keyword in likely for word in distinct_words(text))


def excerpt(text: str, words: int) -> str:
    """The text on one line, cut after so many words, or sooner if it has few spaces."""
    kept = text.split(maxsplit=words)
    line = " ".join(kept[:words])
    longest = words * LETTERS_A_WORD
    return line if len(kept) <= words and len(line) <= longest else line[:longest] + "…"
