"""Opinions in raw text, with no database."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from crf.options import count_threads
from pipeline.garbage import rare_collections
from pipeline.opinions.hybrid import add_hybrid_tags
from pipeline.opinions.model import OpinionModel
from pipeline.opinions.passage import Passage
from pipeline.opinions.reading import read_passage, shipped_tagger
from pipeline.opinions.rows import Row, opinion_rows
from pipeline.opinions.vocabulary import Vocabulary
from pipeline.text.settings import CleanSettings

_BATCH_CHARACTERS = 1_500_000
_WORTH_A_THREAD = 100_000  # characters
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
        shipped_tagger()  # or each thread would load its own
        with ThreadPoolExecutor(threads) as pool:
            for batch in _even_batches(texts, threads):
                running.append(pool.submit(self._batch_rows, batch, tags))
                if len(running) > threads:
                    yield from _wait_for(running.popleft())
            while running:
                yield from _wait_for(running.popleft())

    def read(self, texts: Sequence[str]) -> Passage:
        return read_passage(texts, self.vocabulary, self.model.words, self.cleaning)

    def _batch_rows(self, texts: Sequence[str], tags: bool) -> list[Row]:
        passage = self.read(texts)
        rows = opinion_rows(self.model, passage, texts)
        if tags:
            add_hybrid_tags(rows, passage.tokens)
        return rows


def _wait_for(rows: Future[list[Row]]) -> list[Row]:
    """The program's own thresholds hold whenever it is not waiting for us."""
    with rare_collections():
        return rows.result()


def _even_batches(texts: Iterable[str], threads: int) -> Iterator[list[str]]:
    """So that every thread has a share, even of a small file or of the end of a large one."""
    for group in batches(texts, threads * _BATCH_CHARACTERS):
        characters = sum(map(len, group)) + len(group)
        yield from batches(group, characters // min(threads, 1 + characters // _WORTH_A_THREAD))


def batches(texts: Iterable[str], size: int = _BATCH_CHARACTERS) -> Iterator[list[str]]:
    """Each but the last has just over `size` characters."""
    batch, characters = [], 0
    for text in texts:
        batch.append(text)
        characters += len(text) + 1
        if characters > size:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
