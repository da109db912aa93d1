"""Splits a run of non-space characters into tokens, in the manner of the English Web Treebank."""

import re
import unicodedata
from functools import lru_cache


def _any_of(words: str) -> str:
    return "|".join(sorted(words.split(), key=len, reverse=True))


# These keep their full stop and never end a sentence.
TITLES = "mr mrs ms prof sen gov col sgt capt vs approx cf"
# These keep their full stop, and end a sentence when a word such as "The" follows.
_SHORT_FORMS = "etc inc corp co ltd jr sr bros dept ave blvd jan feb apr aug sep sept oct nov dec"
# The same, but only when written like a title: a car may be an LT, or love to rev.
_CAPITALISED = "Dr Rep Gen Lt Rev St Mt Ft"
_PREFIXES = "anti bi co counter de ex inter intra mid mis multi neo non post pre pro re semi sub tri un vice"
_FUSED = {
    word.replace("|", ""): word.index("|")
    for word in [
        *("can|not", "gon|na", "wan|na", "got|ta", "i|m", "i|ve", "that|s", "they|re", "you|re", "a|lot"),
        *(f"{verb}|nt" for verb in ("do", "does", "did", "ca", "wo", "is", "was", "are", "were", "ai")),
        *(f"{verb}|nt" for verb in ("has", "have", "had", "could", "would", "should")),
    ]
}
_UNITS = "mpg mph kph kmh rpm rpms hp mi miles mile km kms lb lbs kg ft yr yrs year years months gal am pm"

_LETTER = r"[^\W\d_]"
_WORD = r"[^\W_]\w*"
_APOSTROPHE = "['’`´]"
_CLITIC = rf"{_APOSTROPHE}(?:s|m|d|ll|re|ve)\b"
_EMOJI = r"[\u2600-\u27bf\U0001f000-\U0001faff][\ufe0f\U0001f3fb-\U0001f3ff]*"

# The first alternative that matches wins, and the last matches anything, so the tokens cover the input.
# An alternative that can fail after a long scan is bounded, or a later one consumes what it scanned.
_TOKEN = re.compile(
    rf"""
      (?:https?://|www\.)[^<>"]*[^<>".,;:!?)\]']
    | (?<![\w.+-])[\w.+-]{{1,64}}@[\w-]{{1,63}}(?:\.[a-z]{{2,24}}){{1,4}}\b
    | {_WORD}\.(?-i:com|org|net|edu|gov)\b
    | (?:{_any_of(TITLES + " " + _SHORT_FORMS)})\.(?!\.)
    | (?-i:{_any_of(_CAPITALISED)})\.(?!\.)
    | (?:[a-z]\.){{2,6}}(?!\.) | (?:[a-z]\.){{1,5}}[a-z]\b | ph\.d\.
    | ^(?-i:[A-HJ-Z])\.$                                    # an initial
    | {_LETTER}{{1,8}}?(?=n{_APOSTROPHE}t\b) | n{_APOSTROPHE}t\b
    | (?<=[\w.]){_CLITIC} | ^{_CLITIC}$
    | ^{_APOSTROPHE}\d\ds?\b                                # '07
    | \d{{1,9}}(?:[.,]\d{{1,3}}){{0,3}}k?(?=(?:{_any_of(_UNITS)})\b)   # 35|mpg
    | \d{{3}}-(?:\d{{3}}-)?\d{{4}}\b
    | (?:\d+|(?<![\w.!?)])(?=\.\d))(?:[.,:/]\d+)+{_LETTER}{{0,2}}\b   # 2.4L, 24,500, 10/20/14
    | [a-z]{{1,3}}-\d{{1,4}}[a-z]{{0,2}}\b(?<![a-z]{{3}}-\d{{4}}) | (?-i:[A-Z]{{2,3}})-[a-z]\b | cr-v\b
    | (?<!-)(?:{_any_of(_PREFIXES)}|[b-z])-{_WORD}
    | [a-z]/[a-z]\b | w/ | [a-z]{{1,2}}&[a-z]{{1,2}}\b      # a/c, AT&T
    | {_WORD}(?:(?!{_CLITIC}){_APOSTROPHE}{_LETTER}+)?
    | [:;=]-?[()DP](?![\w(]) | <3\b
    | \.{{2,}}(?![!?]) | [.!?]+
    | [\U0001f1e6-\U0001f1ff]{{2}} | {_EMOJI}(?:\u200d{_EMOJI})*
    | -+ | \*+ | _+ | =+ | \++ | \$+ | ~+ | \#+ | <+ | >+ | '' | ``
    | .
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_KEEP_STOP = frozenset(f"{TITLES} {_SHORT_FORMS} {_CAPITALISED}".lower().split())


def split_chunk(chunk: str) -> tuple[str, ...]:
    """Tokens that, joined, give the chunk back."""
    if chunk.isalpha():
        cut = _FUSED.get(chunk.lower())
        return (chunk[:cut], chunk[cut:]) if cut else (chunk,)
    word = chunk[:-1]
    if chunk[-1] in ".,!?:;)" and len(word) > 1 and word.isalpha() and word.lower() not in _KEEP_STOP:
        return (*split_chunk(word), chunk[-1])
    return _split_remembered(chunk) if len(chunk) < 32 else _split_by_pattern(chunk)


def _as_letter(character: str) -> str:
    """An accent or vowel sign that is a character of its own belongs to its word; `re` takes it for none."""
    is_sign = unicodedata.category(character) in ("Mn", "Mc") and character != "\ufe0f"  # as in an emoji
    return "ª" if is_sign else character


def _split_by_pattern(chunk: str) -> tuple[str, ...]:
    tokens: list[str] = []
    for match in _TOKEN.finditer(chunk if chunk.isascii() else "".join(map(_as_letter, chunk))):
        token = chunk[match.start() : match.end()]
        tokens += split_chunk(token) if token.isalpha() else (token,)
    return tuple(tokens)


_split_remembered = lru_cache(maxsize=2**16)(_split_by_pattern)
