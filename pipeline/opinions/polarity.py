"""Features for whether an opinion praises or complains, and whether it says so outright."""

import numpy as np

from pipeline.opinions.passage import Passage
from pipeline.opinions.scorer import Views, bag, binned, columns, sums
from pipeline.opinions.spans import Spans
from pipeline.opinions.tone import Tone

_TONES = (-2.0, -1.2, -0.7, -0.3, -0.1, 0.1, 0.3, 0.7, 1.2, 2.0)
_BALANCES = (-1.5, -0.5, 0.5, 1.5)

POLARITY_TEMPLATES = {
    "opinion": [
        "balance[0] mood[0]",
        "balance[0] negators[0]",
        "clause_balance[0] balance[0]",
        "sentence_balance[0]",
        "tone[0]",
        "sentence_tone[0]",
        "text_tone[0]",
        "text_tone[0] balance[0]",
        "before[0]",
        "after[0]",
        "first[0]",
        "aspect[0]",
        "aspect[0] last[0]",
        "aspect_sign[0] last[0]",
        "aspect_sign[0] negators[0] balance[0]",
    ],
    "inside": [
        "lower[0]",
        "mood[0] lower[0]",
        "lower[0] lower[1]",
        "mood[0] sign[0] leaning[0]",
        "mood[0] cue[0] sign[0]",
        "mood[0] cluster1024[0]",
    ],
    "around": ["lower[0]"],
}
IMPLICIT_TEMPLATES = {
    "opinion": ["balance[0]", "size[0]", "first[0]", "aspect[0]"],
    "inside": ["lower[0]", "sign[0]", "tag[0]", "cluster256[0]"],
}


def polarity_views(passage: Passage, opinions: Spans, aspects: Spans, tone: Tone) -> Views:
    starts, ends, _ = opinions
    at, attributes = passage.at, passage.attributes
    # "No problems" is praise, and "not comfortable" a complaint.
    signs = np.where(passage.negated, -passage.sign, passage.sign)
    around = np.maximum(starts - 6, passage.first[starts]), np.minimum(ends + 4, passage.last[starts])
    head = np.where(aspects.ends > aspects.starts, aspects.ends - 1, -1)
    bounds = passage.tokens.sentence_bounds
    inside = ("lower", "mood", "sign", "leaning", "cue", "tag", "cluster256", "cluster1024")
    return {
        "opinion": columns(
            balance=binned(sums(signs, starts, ends), _BALANCES),
            clause_balance=binned(sums(signs, *around), _BALANCES),
            sentence_balance=binned(
                sums(signs, bounds[:-1], bounds[1:])[passage.sentence[starts]], _BALANCES
            ),
            negators=binned(sums(passage.negator, starts, ends), (1, 2)),
            mood=at("mood", starts),
            size=binned(ends - starts, (2, 3, 4, 6)),
            tone=binned(sums(tone.tokens, starts, ends), _TONES),
            sentence_tone=binned(tone.sentences[passage.sentence[starts]], _TONES),
            text_tone=binned(tone.texts[passage.text[starts]], _TONES),
            before=at("lower", starts - 1, starts),
            after=at("lower", ends, starts),
            first=at("lower", starts),
            last=at("lower", ends - 1),
            aspect=at("lower", head, starts),
            aspect_sign=at("sign", head, starts),
        ),
        "inside": bag(starts, ends, **{name: attributes[name] for name in inside}),
        "around": bag(*around, lower=attributes["lower"]),
    }
