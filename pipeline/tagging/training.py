"""Trains a tagger from tagged sentences."""

import warnings
from collections.abc import Callable
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import crf
from pipeline.tagging.corpus import UNLABELLED, Corpus, read_corpus
from pipeline.tagging.features import TEMPLATES, describe
from pipeline.tagging.network_training import fit_network
from pipeline.tagging.settings import TaggerSettings
from pipeline.tagging.tagger import Tagger
from pipeline.text.lexicon import Lexicon
from pipeline.text.tokens import Tokens
from pipeline.text.windows import FeatureIndex
from schemas.errors import ChaintreeError

_MOST_TAGS = 500
_SMALL_CORPUS = 20_000  # tokens; below this, even a feature seen once is worth keeping


def train_tagger(corpus: Path, destination: Path, settings: TaggerSettings) -> dict[str, int]:
    """The train stage of reviews: writes tagger.crf."""
    sentences = read_corpus([corpus])
    tagger = fit_tagger(sentences, settings)
    tagger.save(destination / "tagger.crf")
    return {"sentences": len(sentences), "tags": len(tagger.labels), "weights": tagger.model.n_weights_}


def fit_tagger(
    corpus: Corpus,
    settings: TaggerSettings,
    lexicon: Lexicon | None = None,
    advance: Callable[[float], None] = lambda share: None,
    n_jobs: int = -1,
) -> Tagger:
    """The lexicon is the shipped one unless given. `advance` is told each share of the work done."""
    tokens, labels = Tokens.from_sentences(corpus.words), corpus.labels
    if len(labels) > _MOST_TAGS:
        raise ChaintreeError(
            f"There are {len(labels):,} tags, such as {labels[-1]!r}, and the limit is {_MOST_TAGS}. "
            "If that is the wrong column, name the right one with --labels."
        )
    if len(labels) == 1:
        raise ChaintreeError(
            f"The only tag is {labels[0]!r}. A corpus has a token a line, with its tag in the last column "
            "or in the one that --labels names."
        )
    places = {label: place for place, label in enumerate(labels)}
    gold = np.array([places.get(tag, -1) for tag in chain.from_iterable(corpus.tags)], np.int32)
    lexicon = (lexicon or Tagger.load().lexicon) if settings.features == "context" else None
    description = describe(tokens, lexicon)
    min_count = 2 if lexicon and len(gold) > _SMALL_CORPUS else 1
    index = FeatureIndex.fit(
        TEMPLATES[settings.features], description.attributes, tokens.sentence_bounds, min_count
    )
    # Named columns are dropped with their last weight, and the names say which are left.
    forest = crf.Forest(
        index.matrix(description.attributes, tokens.sentence_bounds),
        tokens.sizes,
        names=list(map(str, range(len(index)))),
    )
    share = 0.5 if lexicon and settings.network_epochs else 1.0
    model = crf.ChainCRF(**_options(corpus, settings), labels=labels, n_jobs=n_jobs)
    try:
        # The cap on iterations is a setting; reaching it is no fault.
        with warnings.catch_warnings(action="ignore", category=crf.ConvergenceWarning):
            model.fit(forest, gold, callback=lambda _: advance(share / settings.max_iterations))
    except crf.InputError as error:
        raise ChaintreeError(
            f"Cannot train the tagger: {error}. Check --labels and [tagger_training]."
        ) from error
    kept = np.zeros(len(index), bool)
    kept[list(map(int, model.prune(settings.prune).attributes_))] = True
    network = None
    if lexicon and settings.network_epochs:
        with threadpool_limits(1):  # its matrices are too small to share out
            network = fit_network(
                description, lexicon, gold, settings.network_epochs, lambda done: advance(done / 2)
            )
    return Tagger(model, index.select(kept), lexicon, network)


def _options(corpus: Corpus, settings: TaggerSettings) -> dict[str, Any]:
    own = {"c1": settings.c1, "c2": settings.c2, "max_iterations": settings.max_iterations}
    if settings.optimiser == "published":
        return crf.PUBLISHED | own
    constraints = "BIO" if _is_strict_bio(corpus) else None
    return own | {"start_stop": True, "all_possible_transitions": True, "constraints": constraints}


def _is_strict_bio(corpus: Corpus) -> bool:
    """Whether the labels are B-, I- and O, with every I- continuing a span."""
    if not all(label == "O" or label[:2] in ("B-", "I-") for label in corpus.labels):
        return False
    return all(
        before[2:] == tag[2:] or before == UNLABELLED
        for tags in corpus.tags
        for before, tag in pairwise(["O", *tags])
        if tag.startswith("I-")
    )
