"""The published study of the tagger: cross-validation, a held-out test, NLTK beside it, and keywords."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from crf.options import count_threads
from pipeline.studies import plots
from pipeline.studies.page import StudyPage
from pipeline.studies.statistics import folds, summarise
from pipeline.tagging.corpus import UNLABELLED, Corpus
from pipeline.tagging.scoring import Comparison, Tags
from pipeline.tagging.settings import TaggerSettings
from pipeline.tagging.summaries import is_noun_or_adjective, summarise_sentences
from pipeline.tagging.tagger import Tagger
from pipeline.tagging.training import fit_tagger
from pipeline.text.tokens import Tokens
from schemas.errors import ChaintreeError

_TEST_PARTS = 11  # one of which, about 9%, is the test part
_MOST_WORKERS = 8  # each holds a model in training
_WORTH_WORKERS = 200_000  # tokens over all the folds
_PROPER_NOUNS = ("NNP", "NNPS", "PROPN")
_CAPITALISED = [["Gas", "mileage", "is", "great"], ["Nice", "ride"]]

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Design:
    folds: int
    repeats: int
    keywords: tuple[str, ...]

    @property
    def trainings(self) -> int:
        return self.folds * self.repeats + 1


def run_study(
    corpus: Corpus, settings: TaggerSettings, design: Design, folder: Path, advance: Callable[[float], None]
) -> tuple[Path, dict[str, Rows]]:
    """Writes the page. Returns its path, and its main tables by title."""
    tagged = [place for place, tags in enumerate(corpus.tags) if set(tags) != {UNLABELLED}]
    if len(tagged) < (needed := max(_TEST_PARTS, 2 * design.folds)):
        raise ChaintreeError(f"The study needs {needed} tagged sentences, but the corpus has {len(tagged)}.")
    training, test = (corpus.select(np.take(tagged, part)) for part in next(folds(len(tagged), _TEST_PARTS)))
    page = StudyPage(
        folder,
        "Tagging with a linear-chain CRF",
        f"{len(corpus):,} sentences, {sum(map(len, corpus.words)):,} tokens and {len(corpus.labels)} tags; "
        f"{len(test):,} sentences are set aside as the test part. "
        f"Settings: {', '.join(f'{name} = {value}' for name, value in asdict(settings).items())}.",
    )
    validation = _cross_validate(page, training, settings, design, advance)
    tagger = fit_tagger(training, settings, advance=advance)
    ours, theirs = (lambda words: _tag(tagger, words)), _train_nltk(training)
    predicted = {"CRF": ours(test.words), "NLTK": theirs(test.words)}
    _report_test(page, Comparison(test.tags, predicted["CRF"]))
    _report_weights(page, tagger)
    side_by_side = _report_rivals(page, training, test, predicted)
    if any(map(is_noun_or_adjective, tagger.labels)):
        columns = (chain(*_CAPITALISED), chain(*ours(_CAPITALISED)), chain(*theirs(_CAPITALISED)))
        page.table("capitals", "Capitalised common words", _rows(("word", "CRF", "NLTK"), columns))
        page.table(
            "keywords",
            f"Nouns and adjectives around: {', '.join(design.keywords)}",
            _keyword_summaries(corpus, tagger, design.keywords),
            "Each sentence's summary, for every document of the corpus in which a summary has a keyword.",
        )
    return page.write(), {"Cross-validation": validation, "Test part": side_by_side}


def _tag(tagger: Tagger, words: Tags) -> Tags:
    return tagger.tag_sentences(Tokens.from_sentences(words))


def _rows(names: Sequence[str], columns: Sequence[Any]) -> Rows:
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _measure_fold(training: Corpus, held_out: Corpus, settings: TaggerSettings) -> dict[str, float]:
    comparison = Comparison(held_out.tags, _tag(fit_tagger(training, settings, n_jobs=1), held_out.words))
    scores = {"accuracy": comparison.accuracy}
    for kind in ("weighted", "macro"):
        scores |= {f"{kind} {name}": value for name, value in comparison.average(kind).items()}
    return scores | {f"span {name}": value for name, value in comparison.spans().items() if name != "support"}


def _cross_validate(
    page: StudyPage,
    corpus: Corpus,
    settings: TaggerSettings,
    design: Design,
    advance: Callable[[float], None],
) -> Rows:
    large = design.trainings * sum(map(len, corpus.words)) > _WORTH_WORKERS
    workers = Parallel(min(count_threads(-1), _MOST_WORKERS) if large else 1, return_as="generator")
    results = []
    for result in workers(
        delayed(_measure_fold)(corpus.select(training), corpus.select(held_out), settings)
        for training, held_out in folds(len(corpus), design.folds, design.repeats, seed=1)
    ):
        results.append(result)
        advance(1)
    measures = [name for name in results[0] if all(name in result for result in results)]
    summary: Rows = [
        {"measure": name, **summarise([result[name] for result in results])} for name in measures
    ]
    for row in summary:  # with few folds, a t interval can pass what a share can be
        row.update(low=max(row["low"], 0.0), high=min(row["high"], 1.0))
    page.table(
        "validation",
        f"{design.repeats} × {design.folds}-fold cross-validation",
        summary,
        f"Over the {len(results)} results; low and high bound the 95% interval of the mean. Folds share "
        "sentences, so it shows the effect of shuffling, not of another corpus. Weighted averages count each "
        "tag by its tokens, macro averages count all alike, and micro averages equal accuracy.",
    )
    page.figure(
        "folds",
        "Accuracy of each fold",
        plots.histogram(np.array([result["accuracy"] for result in results]), "Accuracy", "Folds", bins=20),
        rows=[
            {"repeat": place // design.folds + 1, "fold": place % design.folds + 1}
            | {name: result[name] for name in measures}
            for place, result in enumerate(results)
        ],
    )
    return summary


def _report_test(page: StudyPage, comparison: Comparison) -> None:
    page.table("test", "The test part", comparison.averages(), f"Accuracy is {comparison.accuracy:.4f}.")
    page.table("tags", "Scores of each tag", comparison.per_tag())
    labels, counts = comparison.labels, comparison.confusion()
    errors = counts - np.diag(counts.diagonal())
    for name, title, matrix in (("confusion", "Confusion matrix", counts), ("errors", "Errors only", errors)):
        rows = _rows(["true \\ predicted", *labels], [labels, *matrix.T.tolist()])
        page.figure(name, title, plots.confusion_matrix(matrix, labels), rows=rows)


def _report_weights(page: StudyPage, tagger: Tagger) -> None:
    model = tagger.model
    parts = (model.state_weights(), model.transitions_, model.start_, model.stop_)
    weights = np.concatenate([part[part != 0] for part in parts])
    page.figure(
        "weights",
        "The CRF's weights",
        plots.histogram(weights, "Weight", "Number of weights", log=True),
        f"{len(weights):,} weights, of which {np.count_nonzero(parts[0]):,} pair a feature with a tag.",
    )


def _train_nltk(corpus: Corpus) -> Callable[[Tags], Tags]:
    from nltk.tag.perceptron import PerceptronTagger

    perceptron = PerceptronTagger(load=False)
    random.seed(0)  # NLTK shuffles with the global generator
    perceptron.train([list(zip(*pair, strict=True)) for pair in zip(corpus.words, corpus.tags, strict=True)])
    return lambda sentences: [[tag for _, tag in perceptron.tag(words)] for words in sentences]


def _report_rivals(page: StudyPage, training: Corpus, test: Corpus, predicted: dict[str, Tags]) -> Rows:
    rows = []
    for name, tags in (predicted | {"Each word's commonest tag": _commonest_tags(training, test)}).items():
        comparison = Comparison(test.tags, tags)
        row = {"tagger": name, "accuracy": comparison.accuracy}
        row |= {f"{kind} f1": comparison.average(kind)["f1"] for kind in ("weighted", "macro")}
        if spans := comparison.spans():
            row["span f1"] = spans["f1"]
        if set(comparison.labels).intersection(_PROPER_NOUNS):
            row["capitals taken for names"] = sum(
                word[0].isupper() and tag in _PROPER_NOUNS and truth not in (*_PROPER_NOUNS, UNLABELLED)
                for word, truth, tag in zip(chain(*test.words), chain(*test.tags), chain(*tags), strict=True)
            )
        rows.append(row)
    note = "NLTK's averaged perceptron is trained on the same sentences, and scored on the same test part."
    page.table("rivals", "Beside NLTK", rows, note)
    example = min(range(len(test)), key=lambda place: abs(len(test.words[place]) - 16))
    columns = [test.words[example], test.tags[example], *(tags[example] for tags in predicted.values())]
    page.table("sentence", "One sentence of the test part", _rows(["word", "true", *predicted], columns))
    return rows


def _commonest_tags(training: Corpus, test: Corpus) -> Tags:
    counts = Counter(zip(chain(*training.words), chain(*training.tags), strict=True))
    best = dict(pair for pair, _ in reversed(counts.most_common()))
    [(fallback, _)] = Counter(chain(*training.tags)).most_common(1)
    return [[best.get(word, fallback) for word in words] for words in test.words]


def _keyword_summaries(corpus: Corpus, tagger: Tagger, keywords: Sequence[str]) -> Rows:
    tokens, wanted = Tokens.from_sentences(corpus.words), {keyword.casefold() for keyword in keywords}
    summaries = summarise_sentences(tokens, tagger.labels, tagger.tag(tokens))
    sentences = list(zip(corpus.documents, summaries, corpus.words, strict=True))
    found = {
        document for document, summary, _ in sentences if wanted.intersection(map(str.casefold, summary))
    }
    return [
        {"document": document, "summary": " ".join(summary), "sentence": " ".join(words)}
        for document, summary, words in sentences
        if summary and document in found
    ]
