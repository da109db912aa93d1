"""Opinions in raw text, with no database."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from pipeline.opinions.hybrid import add_hybrid_tags
from pipeline.opinions.model import OpinionModel
from pipeline.opinions.passage import Passage
from pipeline.opinions.reading import read_passage
from pipeline.opinions.rows import Row, opinion_rows
from pipeline.opinions.vocabulary import Vocabulary
from pipeline.text.settings import CleanSettings

_BATCH_CHARACTERS = 1_500_000


@dataclass(frozen=True)
class OpinionFinder:
    model: OpinionModel = field(default_factory=OpinionModel.load)
    vocabulary: Vocabulary = field(default_factory=Vocabulary.load)
    cleaning: CleanSettings = field(default_factory=CleanSettings)

    def rows(self, texts: Iterable[str], tags: bool = False) -> Iterator[Row]:
        """A row for each text, in order."""
        for batch, passage in self.passages(texts):
            rows = opinion_rows(self.model, passage, batch)
            if tags:
                add_hybrid_tags(rows, passage.tokens)
            yield from rows

    def passages(self, texts: Iterable[str]) -> Iterator[tuple[list[str], Passage]]:
        for batch in _batches(texts):
            yield batch, read_passage(batch, self.vocabulary, self.model.words, self.cleaning)


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, characters = [], 0
    for text in texts:
        batch.append(text)
        characters += len(text) + 1
        if characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
