"""Trains a tagger from tagged sentences."""

import warnings
from itertools import chain
from pathlib import Path

import numpy as np

import crf
from pipeline.tagging.corpus import Corpus, read_corpus
from pipeline.tagging.features import TEMPLATES, describe
from pipeline.tagging.settings import TaggerSettings
from pipeline.tagging.tagger import Tagger
from pipeline.text.lexicon import Lexicon
from pipeline.text.tokens import Tokens
from pipeline.text.windows import FeatureIndex


def train_tagger(corpus: Path, destination: Path, settings: TaggerSettings) -> dict[str, int]:
    sentences = read_corpus([corpus])
    tagger = fit_tagger(sentences, settings, Tagger.load().lexicon)
    tagger.save(destination / "tagger.crf")
    return {"sentences": len(sentences), "tags": len(tagger.labels), "weights": tagger.model.n_weights_}


def fit_tagger(corpus: Corpus, settings: TaggerSettings, lexicon: Lexicon | None) -> Tagger:
    tokens, labels = Tokens.from_sentences(corpus.words), corpus.labels
    places = {label: place for place, label in enumerate(labels)}
    gold = np.array([places.get(tag, -1) for tag in chain.from_iterable(corpus.tags)], np.int32)
    lexicon = lexicon if settings.features == "context" else None
    attributes = describe(tokens, lexicon)
    index = FeatureIndex.fit(
        TEMPLATES[settings.features], attributes, tokens.sentence_bounds, 2 if lexicon else 1
    )
    options = crf.PUBLISHED if settings.optimiser == "published" else {"start_stop": True}
    model = crf.ChainCRF(
        **options
        | {"c1": settings.c1, "c2": settings.c2, "max_iterations": settings.max_iterations, "labels": labels}
    )
    with warnings.catch_warnings(action="ignore", category=crf.ConvergenceWarning):
        model.fit(crf.Forest(index.matrix(attributes, tokens.sentence_bounds), tokens.sizes), gold)
    return Tagger(model.prune(settings.prune), index, lexicon)
