"""Rebuilds the shipped tagger and its lexicon: python -m pipeline.tagging.rebuild DATA_FOLDER"""

from collections.abc import Iterator
from pathlib import Path

import click

from crawlers.files.tables import read_table
from crawlers.files.text import read_lines
from crawlers.reading import read_path
from pipeline.reviews.rules import REVIEW_RULES
from pipeline.tagging.corpus import Corpus, read_corpus
from pipeline.tagging.settings import TaggerSettings
from pipeline.tagging.tagger import SHIPPED_TAGGER
from pipeline.tagging.training import fit_tagger
from pipeline.terminal import progress
from pipeline.text.rules import Cleaner, Rule
from pipeline.text.settings import CleanSettings
from pipeline.text.tokens import Tokens, tokenise
from pipeline.text.word_statistics import build_lexicon

_TREEBANK = ("pos/en_ewt-ud-train.conllu.gz", "pos/en_ewt-ud-dev.conllu.gz")
_OWN_SENTENCES = SHIPPED_TAGGER.with_name("tagger-sentences.txt")
_SETTINGS = TaggerSettings(max_iterations=30, network_epochs=24)  # the default, with more patience
_TEXTS_AT_ONCE = 20_000
_NOT_PROSE = (
    Rule("code", r"(?s)<pre>.{0,20000}?</pre>", hints=("<pre>",)),
    Rule("markup", r"<[^<>]{1,1000}>|\]\([^)]{0,1000}\)|[*_>]+"),
    Rule("split_negation", r"n 't\b", "n't", ("n 't",)),
)


def _raw_texts(data: Path) -> Iterator[str]:
    for row in read_table(data / "reviews/opinrank-cars.csv.gz"):
        yield from (row["text"], row["favorite"])
    for path in sorted(data.glob("threads/*.jsonl.gz")):
        yield from (row.get("text", "") for row in read_table(path))
    for batch in read_path(data / "threads/slashdot-bc3"):
        yield from (comment.text or "" for comment in batch.comments)
    for path in sorted([*data.glob("opinions/dmaste/*/train.txt"), *data.glob("opinions/asote/*/train.txt")]):
        yield from (line.partition("####")[0] for line in read_lines(path))


def _unlabelled_text(data: Path) -> Iterator[Tokens]:
    """Only words are read from here, and none from a test part of a tagged set."""
    cleaner = Cleaner((*REVIEW_RULES, *_NOT_PROSE), CleanSettings())
    texts = list(map(cleaner.clean, dict.fromkeys(_raw_texts(data))))
    for first in range(0, len(texts), _TEXTS_AT_ONCE):
        yield tokenise(texts[first : first + _TEXTS_AT_ONCE])
    for name in (*_TREEBANK, "pos/conll2000-train.txt.gz"):
        yield Tokens.from_sentences(read_corpus([data / name]).words)


def _tagged_sentences(data: Path) -> Corpus:
    corpus = read_corpus([data / name for name in _TREEBANK])
    for line in read_lines(_OWN_SENTENCES):
        if not line.startswith("#"):
            pairs = [token.rsplit("/", 1) for token in line.split()]
            corpus.words.append([word for word, _ in pairs])
            corpus.tags.append([tag for _, tag in pairs])
            corpus.documents.append(_OWN_SENTENCES.name)
    return corpus


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), default=SHIPPED_TAGGER)
def rebuild(data: Path, output: Path) -> None:
    lexicon = build_lexicon(_unlabelled_text(data))
    with progress("Training the tagger", 1) as advance:
        fit_tagger(_tagged_sentences(data), _SETTINGS, lexicon, advance).save(output)
    click.echo(output)


if __name__ == "__main__":
    rebuild()
