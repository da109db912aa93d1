"""The shipped tagger's accuracy and speed beside NLTK's, and the time that huge tokens take.

python -m benchmarks.tagging [WEIGHTS.json]

NLTK's perceptron is trained on EWT here and Punkt is untrained, since NLTK's own models need a download.
A file, if given, keeps the perceptron's weights for the next run.
"""

import random
import sys
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

from nltk.tag.perceptron import PerceptronTagger
from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

from benchmarks.measuring import SHARED, timed
from crawlers.files.tables import read_table
from pipeline.jsonl import read_json, write_json
from pipeline.reviews.rules import REVIEW_RULES
from pipeline.tagging.corpus import UNLABELLED, Corpus, read_corpus, read_sentences
from pipeline.tagging.scoring import Comparison
from pipeline.tagging.tagger import Tagger
from pipeline.terminal import print_table
from pipeline.text.rules import Cleaner
from pipeline.text.settings import CleanSettings
from pipeline.text.tokens import Tokens, tokenise

EWT = {part: SHARED / f"data/pos/en_ewt-ud-{part}.conllu.gz" for part in ("train", "dev", "test")}
NLTK_TEXTS = 100  # reviews; its rate does not depend on the amount
AWKWARD = ["a", "1.", "a@", "a.a@", "<a", "<b>", "&a", "www.", "http://.", "a?", "a'", "’", "Ã", "\\", "\0"]


def nltk_perceptron(kept: Path | None) -> PerceptronTagger:
    if kept and kept.exists():
        return PerceptronTagger.decode_json_obj(read_json(kept))
    perceptron = PerceptronTagger(load=False)
    corpus = read_corpus([EWT["train"]])
    random.seed(0)
    perceptron.train([list(zip(*pair, strict=True)) for pair in zip(corpus.words, corpus.tags, strict=True)])
    if kept:
        write_json(kept, perceptron.encode_json_obj())
    return perceptron


def news() -> Corpus:
    """CoNLL-2000's tags are machine-made, and treat "to" and punctuation otherwise than EWT does."""
    corpus = read_corpus([SHARED / "data/pos/conll2000-test.txt.gz"], column="2")
    for words, tags in zip(corpus.words, corpus.tags, strict=True):
        tags[:] = [
            tag if word[0].isalnum() and tag != "TO" else UNLABELLED
            for word, tag in zip(words, tags, strict=True)
        ]
    return corpus


def accuracy(tagger: Tagger, perceptron: PerceptronTagger) -> None:
    rows = []
    for name, corpus in [
        ("EWT's test part", read_corpus([EWT["test"]])),
        ("its reviews", read_corpus([EWT["test"]], only="reviews-")),
        ("news, words only", news()),
    ]:
        ours = tagger.tag_sentences(Tokens.from_sentences(corpus.words))
        theirs = [[tag for _, tag in perceptron.tag(words)] for words in corpus.words]
        scores = (100 * Comparison(corpus.tags, tags).accuracy for tags in (ours, theirs))
        rows.append({"text": name, **dict(zip(("chaintree", "NLTK"), scores, strict=True))})
    print_table(rows, "Accuracy")


def speed(tagger: Tagger, perceptron: PerceptronTagger) -> None:
    splitter, tokeniser = PunktSentenceTokenizer(), NLTKWordTokenizer()
    reviews = (row["text"] for row in read_table(SHARED / "data/reviews/opinrank-cars.csv.gz"))
    web = (sentence.comments["text"] for sentence in read_sentences(EWT["train"]))
    tagger.tag(tokenise(list(islice(reviews, 100))))  # loads the compiled loops

    def ours(texts: list[str]) -> None:
        for first in range(0, len(texts), 2500):
            tagger.tag_sentences(tokenise(texts[first : first + 2500]))

    def theirs(texts: list[str]) -> None:
        for text in texts:
            for sentence in splitter.tokenize(text):
                perceptron.tag(tokeniser.tokenize(sentence))

    def rate(work: Callable[[list[str]], None], texts: list[str]) -> float:
        seconds = timed(partial(work, texts))[0]
        return len(tokenise(texts).ids) / seconds

    rows = []
    for name, source, size in [
        ("reviews", reviews, 100),
        ("sentences of EWT", web, 2000),
        ("reviews", reviews, 2500),
        ("reviews", reviews, 10_000),
    ]:
        # No input is seen twice, so that nothing is remembered from the run before.
        inputs = [list(islice(source, size)) for _ in range(3)]
        sample = NLTK_TEXTS * (6 if source is web else 1)
        rates = [(rate(ours, texts), rate(theirs, texts[:sample])) for texts in inputs]
        fast, slow = (round(median(column)) for column in zip(*rates, strict=True))
        rows.append({"input": f"{size:,} {name}", "chaintree": fast, "NLTK": slow, "times": fast / slow})
    print_table(rows, "Tokens a second, from raw text to tags")


def huge_tokens() -> None:
    """A pattern that took quadratic time would need hours."""
    steps = {rule.name: Cleaner([rule], CleanSettings()).clean for rule in REVIEW_RULES}
    steps["tokens"] = lambda text: tokenise([text])
    rows = []
    for name, step in steps.items():
        times = {unit: timed(partial(step, unit * (2**20 // len(unit))))[0] for unit in AWKWARD}
        slowest = max(times, key=times.__getitem__)
        rows.append({"step": name, "slowest on": ascii(slowest), "seconds": times[slowest]})
    print_table(rows, "A token of a million characters")


if __name__ == "__main__":
    rivals = Tagger.load(), nltk_perceptron(Path(sys.argv[1]) if sys.argv[1:] else None)
    accuracy(*rivals)
    speed(*rivals)
    huge_tokens()
