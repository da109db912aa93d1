"""The published hybrid tags, such as Component-B and Opinion-E-N-Imp, for each token."""

from bisect import bisect_left
from collections.abc import Sequence

from pipeline.opinions.rows import Row
from pipeline.text.tokens import Tokens

_SIGNS = {"positive": "P", "negative": "N", "neutral": "Neu"}


def add_hybrid_tags(rows: Sequence[Row], tokens: Tokens) -> None:
    """Gives each row `tokens` and `tags`. O is background, and a span of one word is a lone B."""
    for row, first, after in zip(rows, tokens.token_bounds, tokens.token_bounds[1:], strict=False):
        starts, ends = tokens.starts[first:after].tolist(), tokens.ends[first:after].tolist()
        tags = ["O"] * len(starts)
        aspects = [
            (o["aspect"], f"{(o['kind'] or 'component').title()}-{{}}")
            for o in row["opinions"]
            if o["aspect"]
        ]
        opinions = [
            (o["opinion"], f"Opinion-{{}}-{_SIGNS[o['polarity']]}-{'Imp' if o['implicit'] else 'Exp'}")
            for o in row["opinions"]
        ]
        for (start, end), tag in opinions + aspects:
            low, high = bisect_left(starts, start), bisect_left(starts, end)
            if set(tags[low:high]) == {"O"}:
                tags[low:high] = map(tag.format, "B" if high - low == 1 else f"B{'M' * (high - low - 2)}E")
        row["tokens"] = [row["text"][start:end] for start, end in zip(starts, ends, strict=True)]
        row["tags"] = tags
