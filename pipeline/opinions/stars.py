"""What stars teach: the tone of words and word pairs, and which way each word leans."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from pipeline.opinions.passage import Passage, Words
from pipeline.opinions.reading import read_passage
from pipeline.opinions.scorer import Scorer, summed_rows
from pipeline.opinions.settings import MODELS
from pipeline.opinions.tone import TONE_TEMPLATES, Tone, damping, tone_views
from pipeline.opinions.vocabulary import Vocabulary
from pipeline.tagging.tagger import Tagger

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_LEANINGS = (-0.7, -0.4, -0.15, 0.1, 0.22, 0.35)
_FEWEST_REVIEWS = 8


def learn_from_stars(
    starred: Sequence[str], stars: np.ndarray, unstarred: Sequence[str], vocabulary: Vocabulary
) -> tuple[Words, Scorer]:
    """Self-training in halves: the tone of a review's odd sentences labels its even ones, and the reverse.

    A model that labelled the very words it then learned from would only copy itself.
    """
    lexicon = Tagger.load().lexicon
    assert lexicon, "the shipped tagger has one"
    words, stars = Words(lexicon, _listed_signs()), stars - stars.mean()
    teacher = _fit_tone(read_passage(starred, vocabulary, words), stars, np.ones(len(stars)), 3.0, 2)
    split = [sentences for sentences in map(_SENTENCE_END.split, unstarred) if len(sentences) > 2]
    halves = [" ".join(sentences[side::2]) for sentences in split for side in (0, 1)]
    passage = read_passage([*halves, *starred], vocabulary, words)
    guesses = Tone.of(passage, teacher).texts[: len(halves)].reshape(-1, 2)[:, ::-1].ravel()
    scores = np.append((guesses - guesses.mean()) * stars.std() / guesses.std(), stars)
    tone = _fit_tone(passage, scores, np.repeat([1.0, 2.0], [len(halves), len(stars)]), 12.0, 6)
    return words._replace(signs=_add_leanings(words.signs, passage, scores / stars.std())), tone


def _listed_signs() -> dict[str, str]:
    lines = (MODELS / "opinions-words.txt").read_text(encoding="utf-8").splitlines()
    return {word: f"{line[0]}?" for line in lines if line[0] in "+-" for word in line.split()[1:]}


def _fit_tone(
    passage: Passage, scores: np.ndarray, weights: np.ndarray, penalty: float, min_count: int
) -> Scorer:
    """Ridge regression from each text's words to its score."""
    bounds = passage.tokens.token_bounds

    def learn(matrix: sparse.csr_array) -> np.ndarray:
        texts = sparse.diags_array(damping(np.diff(bounds)) * np.sqrt(weights)) @ summed_rows(matrix, bounds)
        return lsqr(texts, scores * np.sqrt(weights), damp=penalty**0.5, iter_lim=60)[0][:, None]

    return Scorer.fit(TONE_TEMPLATES, tone_views(passage), learn, min_count, smallest=0.015)


def _add_leanings(signs: Mapping[str, str], passage: Passage, scores: np.ndarray) -> dict[str, str]:
    """A word leans as the texts that use it, unnegated, score."""
    words, codes = np.unique(passage.lower, return_inverse=True)
    uses = np.unique((codes[passage.tokens.ids] * len(scores) + passage.text)[~passage.negated])
    used, texts = np.divmod(uses, len(scores))
    counts = np.bincount(used, minlength=len(words))
    grades = np.searchsorted(_LEANINGS, np.bincount(used, scores[texts], len(words)) / (counts + 10))
    common = (counts >= _FEWEST_REVIEWS) & np.char.isalpha(words)
    leanings = dict(zip(words[common].tolist(), grades[common].tolist(), strict=True))
    return {
        word: f"{signs.get(word, '?')[0]}{leanings.get(word, '?')}" for word in sorted({*signs, *leanings})
    }
