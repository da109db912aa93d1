"""What the tagger sees of each token."""

from pipeline.text.lexicon import Lexicon
from pipeline.text.tokens import Tokens
from pipeline.text.windows import Attribute
from pipeline.text.words import word_attributes

TEMPLATES = {
    "word": ["word[0]"],
    "context": [
        *(f"lower[{offset}]" for offset in range(-2, 3)),
        *(f"shape[{offset}]" for offset in (-1, 0, 1)),
        *(f"prefix{size}[0]" for size in range(1, 5)),
        *(f"suffix{size}[0]" for size in range(1, 6)),
        *("suffix3[-1]", "suffix3[1]", "lower[-1] lower[0]", "lower[0] lower[1]"),
        *("case[0] capitals[0]", "case[0] suffix1[0]", "case[0] lower[0]", "case[-1] case[0] case[1]"),
        *(f"cluster{count}[{offset}]" for count in (64, 256, 1024) for offset in (-1, 0, 1)),
    ],
}


def describe(tokens: Tokens, lexicon: Lexicon | None) -> dict[str, Attribute]:
    if lexicon is None:
        return {"word": Attribute(tokens.types, tokens.ids)}
    return word_attributes(tokens, lexicon)
