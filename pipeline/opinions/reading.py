"""From raw text to a passage, as the review stages would make it."""

from collections.abc import Sequence

from pipeline.opinions.passage import Passage, Words
from pipeline.opinions.vocabulary import Vocabulary
from pipeline.reviews.reading import read_reviews
from pipeline.tagging.tagger import Tagger
from pipeline.text.settings import CleanSettings
from pipeline.text.windows import Attribute


def read_passage(
    texts: Sequence[str],
    vocabulary: Vocabulary,
    words: Words,
    cleaning: CleanSettings | None = None,
) -> Passage:
    tokens = read_reviews(texts, cleaning or CleanSettings())
    tagger = Tagger.load()
    return Passage(tokens, Attribute(tagger.labels, tagger.tag(tokens)), vocabulary, words)
