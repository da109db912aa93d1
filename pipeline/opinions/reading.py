"""From raw text to a passage, as the review stages would make it."""

from collections.abc import Sequence
from functools import cache

from pipeline.opinions.passage import Passage, Words
from pipeline.opinions.vocabulary import Vocabulary
from pipeline.reviews.reading import read_reviews
from pipeline.tagging.tagger import Tagger
from pipeline.text.settings import CleanSettings
from pipeline.text.windows import Attribute

shipped_tagger = cache(Tagger.load)  # each load reads the whole file, to see whether it has changed


def read_passage(
    texts: Sequence[str],
    vocabulary: Vocabulary,
    words: Words,
    cleaning: CleanSettings | None = None,
) -> Passage:
    tokens = read_reviews(texts, cleaning or CleanSettings())
    tagger = shipped_tagger()
    return Passage(tokens, Attribute(tagger.labels, tagger.tag(tokens, most_threads=1)), vocabulary, words)
