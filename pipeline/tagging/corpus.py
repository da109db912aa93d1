"""Tagged sentences, from CoNLL-U or from a token a line in columns."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from crawlers.files.text import read_lines
from crf import InputError
from crf.readers import Sentence, read_conll
from schemas.errors import ChaintreeError

UNLABELLED = "_"
_CONLLU_COLUMNS = {"upos": 3, "xpos": 4}


@dataclass(frozen=True)
class Corpus:
    words: list[list[str]]
    tags: list[list[str]]
    documents: list[str]  # the name of each sentence's document

    def __len__(self) -> int:
        return len(self.words)

    def select(self, sentences: Iterable[int]) -> "Corpus":
        chosen = list(sentences)
        words, tags = ([column[i] for i in chosen] for column in (self.words, self.tags))
        return Corpus(words, tags, [self.documents[i] for i in chosen])

    @property
    def labels(self) -> list[str]:
        return sorted(set(chain.from_iterable(self.tags)) - {UNLABELLED})


def read_corpus(
    paths: Sequence[Path],
    column: str | None = None,
    only: str | None = None,
    expected: Collection[str] = (),
    encoding: str | None = None,
) -> Corpus:
    """`column` is "upos", "xpos" or a number from 1. Without it, the tags are the column most like
    `expected`, else XPOS, UPOS or the last column. `only` keeps sentences whose id starts so."""
    corpus = Corpus([], [], [])
    for path in paths:
        sentences = read_sentences(path, encoding)
        if only:
            sentences = [s for s in sentences if s.comments.get("sent_id", "").startswith(only)]
        if not sentences:
            which = f" whose sent_id starts with {only!r}" if only else ""
            raise ChaintreeError(
                f"{path} has no sentences{which}. Check the file{' and --only' * bool(only)}."
            )
        place = _tag_column(path, sentences, column, expected)
        corpus.words.extend(words_of(sentences))
        corpus.tags.extend(sentence.column(place) for sentence in sentences)
        corpus.documents.extend(_documents(path, sentences))
    if not corpus.labels:
        raise ChaintreeError(f"{paths[0]} has no tags in that column. Name another with --labels.")
    return corpus


def read_sentences(path: Path, encoding: str | None = None) -> list[Sentence]:
    try:
        return list(read_conll(read_lines(path, encoding)))
    except InputError as error:
        raise ChaintreeError(
            f"{path}, {error}. Give CoNLL-U, or a token a line with an empty line after each sentence."
        ) from error


def words_of(sentences: Sequence[Sentence]) -> list[list[str]]:
    place = _word_column(sentences)
    return [sentence.column(place) for sentence in sentences]


def _documents(path: Path, sentences: Sequence[Sentence]) -> Iterator[str]:
    """Where the file marks no documents, each sentence is one."""
    document = None
    for number, sentence in enumerate(sentences, start=1):
        document = sentence.comments.get("newdoc id", document)
        yield document or sentence.comments.get("sent_id") or f"{path.name}, sentence {number}"


def _word_column(sentences: Sequence[Sentence]) -> int:
    """The second, where the first numbers the tokens."""
    rows = [row for sentence in sentences[:100] for row in sentence.rows]
    return int(2 * sum(len(row) > 2 and row[0].isdigit() for row in rows) > len(rows))


def _tag_column(path: Path, sentences: list[Sentence], column: str | None, expected: Collection[str]) -> int:
    width = len(sentences[0].rows[0])
    possible = range(_word_column(sentences) + 1, width)
    conllu = width == 10 and possible[0] == 2
    if not possible:
        raise ChaintreeError(f"{path} has one column. Put each token's tag after it, past a tab or a space.")
    if column:
        named = _CONLLU_COLUMNS if conllu else {}
        place = int(column) - 1 if column.isdecimal() else named.get(column.lower())
        if place is None or place not in possible:
            choices = ", ".join([*named, *(str(place + 1) for place in possible)])
            raise ChaintreeError(f"{path} has no column of tags {column!r}. Give --labels one of: {choices}.")
        return place
    rows = [row for sentence in sentences[:1000] for row in sentence.rows]
    known = {place: sum(row[place] in expected for row in rows) for place in reversed(possible)}
    if any(known.values()):
        return max(known, key=known.__getitem__)
    if conllu:
        return _CONLLU_COLUMNS["xpos" if any(row[4] != UNLABELLED for row in rows) else "upos"]
    return width - 1
