"""The features stage of reviews: the XML as columns, from which each model gathers its own windows."""

from pathlib import Path

import numpy as np
from lxml import etree

from pipeline.text.chunks import find_chunks
from pipeline.text.tokens import Tokens, bounds_of


def extract_features(xml_dir: Path, destination: Path) -> dict[str, int]:
    """Write the files of `Tokens.save`, with a text for each review, and the reviews' numbers.npy."""
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True, remove_blank_text=True)
    reviews = etree.fromstring((xml_dir / "reviews.xml").read_bytes(), parser)
    sentences = list(reviews.iter("sentence"))
    words = [sentence.text for sentence in sentences]
    types, ids, *_ = find_chunks(" ".join(words))
    starts, ends = (
        np.fromstring(" ".join([sentence.get(name) for sentence in sentences]), np.int32, len(ids), sep=" ")
        for name in ("starts", "ends")
    )
    sentence_bounds = bounds_of([sentence.count(" ") + 1 for sentence in words])
    Tokens(types, ids, starts, ends, sentence_bounds, bounds_of(list(map(len, reviews)))).save(destination)
    np.save(
        destination / "numbers.npy", np.array([int(review.get("number")) for review in reviews], np.int64)
    )
    return {"reviews": len(reviews), "tokens": len(ids), "types": len(types)}
