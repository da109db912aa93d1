"""Rebuilds the shipped opinion model: python -m benchmarks.opinions_model"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

import crf
from benchmarks import opinions_data as data
from pipeline.opinions.examples import Example, Triplet
from pipeline.opinions.level import fit_level, level_features
from pipeline.opinions.model import OpinionModel
from pipeline.opinions.reading import read_passage
from pipeline.opinions.settings import SHIPPED_MODEL
from pipeline.opinions.stars import learn_from_stars
from pipeline.opinions.tone import Tone
from pipeline.opinions.topics import find_subjects
from pipeline.opinions.training import train_model
from pipeline.opinions.verdicts import find_claims
from pipeline.opinions.vocabulary import Vocabulary
from pipeline.terminal import say

CAR_WEIGHT = 4.0  # a car sentence counts as this many from other products


def with_tone(vocabulary: Vocabulary) -> OpinionModel:
    starred = data.starred()
    texts = [f"{review.title or ''}\n\n{review.text}" for review in starred]
    unstarred = list(dict.fromkeys(row["text"] for row in data.opinrank()))
    words, tone = learn_from_stars(
        texts, np.array([review.rating for review in starred]), unstarred, vocabulary
    )
    return OpinionModel(crf.ChainCRF(), {"tone": tone}, words, *np.zeros((3, 0)))


def as_reviews(sentences: Sequence[Example], size: int = 6) -> list[Example]:
    """Joins sentences of roughly one mood, lest the model learn that only short texts are about cars."""
    signs = {"positive": 1, "negative": -1, "neutral": 0}
    moods = np.sign([sum(signs[triplet.polarity] for triplet in example.triplets) for example in sentences])
    order = np.argsort(moods + np.random.default_rng(0).normal(0, 1.2, len(moods)))
    reviews = []
    for first in range(0, len(order), size):
        text, triplets = "", []
        for example in (sentences[place] for place in order[first : first + size]):
            for aspect, opinion, *labels in example.triplets:
                moved = [span and (span[0] + len(text), span[1] + len(text)) for span in (aspect, opinion)]
                triplets.append(Triplet(*moved, *labels))
            text += f"{example.text}\n\n"
        reviews.append(Example(text, triplets))
    return reviews


def with_spans(model: OpinionModel, vocabulary: Vocabulary) -> OpinionModel:
    products, cars = data.dmaste("train") + data.dmaste("dev"), as_reviews(data.car_sentences())
    weights = np.repeat([1.0, CAR_WEIGHT], [len(products), len(cars)])
    return train_model(model, products + cars, vocabulary, weights)


def calibrated(
    model: OpinionModel, vocabulary: Vocabulary, reviews: Sequence[data.LabelledReview]
) -> OpinionModel:
    """Fits the few numbers that turn opinions into verdicts and a level."""
    passage = read_passage([review.text for review in reviews], vocabulary, model.words)
    tone = Tone.of(passage, model.scorers["tone"])
    found = model.find(passage, tone)
    weights, cuts = fit_level(level_features(passage, found, tone), np.array([r.stars for r in reviews]))
    claims = find_claims(passage, found, find_subjects(passage, found).topical)
    right = [
        reviews[text].topics.get(vocabulary.topics[topic]) == 1 - 2 * side
        for text, topic, side in zip(*claims[:3], strict=True)
    ]
    verdicts = LogisticRegression(fit_intercept=False).fit(claims.features, right)
    return replace(model, level_weights=weights, level_cuts=cuts, verdict_weights=verdicts.coef_[0])


if __name__ == "__main__":
    terms = Vocabulary.load()
    trained = with_spans(with_tone(terms), terms)
    calibrated(trained, terms, data.labelled_cars()).save(SHIPPED_MODEL)
    say(f"Wrote {SHIPPED_MODEL}: {SHIPPED_MODEL.stat().st_size / 1e6:.1f} MB.")
