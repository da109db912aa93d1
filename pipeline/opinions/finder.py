"""Opinions in raw text, with no database."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from crf.options import count_threads
from pipeline.opinions.hybrid import add_hybrid_tags
from pipeline.opinions.model import OpinionModel
from pipeline.opinions.passage import Passage
from pipeline.opinions.reading import read_passage
from pipeline.opinions.rows import Row, opinion_rows
from pipeline.opinions.vocabulary import Vocabulary
from pipeline.text.settings import CleanSettings

_BATCH_CHARACTERS = 1_500_000
_MOST_THREADS = 3  # more would only wait for the part of the work that holds the GIL


@dataclass(frozen=True)
class OpinionFinder:
    model: OpinionModel = field(default_factory=OpinionModel.load)
    vocabulary: Vocabulary = field(default_factory=Vocabulary.load)
    cleaning: CleanSettings = field(default_factory=CleanSettings)

    def rows(self, texts: Iterable[str], tags: bool = False) -> Iterator[Row]:
        """A row for each text, in order."""
        threads = min(count_threads(-1), _MOST_THREADS)
        running: deque[Future[list[Row]]] = deque()
        with ThreadPoolExecutor(threads) as pool:
            for batch in batches(texts):
                running.append(pool.submit(self._batch_rows, batch, tags))
                if len(running) > threads:
                    yield from running.popleft().result()
            while running:
                yield from running.popleft().result()

    def read(self, texts: Sequence[str]) -> Passage:
        return read_passage(texts, self.vocabulary, self.model.words, self.cleaning)

    def _batch_rows(self, texts: Sequence[str], tags: bool) -> list[Row]:
        passage = self.read(texts)
        rows = opinion_rows(self.model, passage, texts)
        if tags:
            add_hybrid_tags(rows, passage.tokens)
        return rows


def batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, characters = [], 0
    for text in texts:
        batch.append(text)
        characters += len(text) + 1
        if characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
