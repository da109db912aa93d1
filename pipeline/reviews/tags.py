"""The predict stage of the published method: tags, and each sentence's nouns and adjectives."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from pipeline.jsonl import read_json, write_json, write_jsonl
from pipeline.tagging.summaries import summarise_sentences
from pipeline.tagging.tagger import Tagger
from pipeline.text.tokens import Tokens
from pipeline.text.windows import Attribute


def tag_reviews(features_dir: Path, tagger: Path, destination: Path) -> dict[str, int]:
    """Write labels.json, tags.npy (a label's place for each token) and summaries.jsonl.

    A review has a summary for each of its sentences, in order; it may be empty.
    """
    tokens, model = Tokens.load(features_dir), Tagger.load(tagger)
    tags = model.tag(tokens)
    write_json(destination / "labels.json", model.labels)
    np.save(destination / "tags.npy", tags.astype(np.int16))

    summaries = summarise_sentences(tokens, model.labels, tags)
    numbers = np.load(features_dir / "numbers.npy").tolist()
    rows = (
        {"number": number, "summaries": summaries[first:last]}
        for number, (first, last) in zip(numbers, pairwise(tokens.text_bounds.tolist()), strict=True)
    )
    return {"reviews": write_jsonl(destination / "summaries.jsonl", rows), "tokens": len(tags)}


def load_tags(tags_dir: Path) -> Attribute:
    return Attribute(read_json(tags_dir / "labels.json"), np.load(tags_dir / "tags.npy").astype(np.int32))
