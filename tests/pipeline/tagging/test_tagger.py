import numpy as np
import pytest
from scipy import sparse

import crf
from pipeline.tagging import network
from pipeline.tagging.corpus import Corpus, read_corpus
from pipeline.tagging.features import describe
from pipeline.tagging.network_training import Batch, gradients
from pipeline.tagging.scoring import Comparison
from pipeline.tagging.settings import TaggerSettings
from pipeline.tagging.tagger import SHIPPED_TAGGER, Tagger
from pipeline.tagging.training import fit_tagger
from pipeline.text.tokens import Tokens, tokenise
from schemas.errors import ChaintreeError


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("Gas mileage is great", "NN NN VBZ JJ"),
        ("Nice ride", "JJ NN"),
        ("Nice ride 👍", "JJ NN NFP"),
        ("GAS MILEAGE IS GREAT", "NN NN VBZ JJ"),
        ("I don’t like the Camry’s seats.", "PRP VBP RB VB DT NNP POS NNS ."),
        ("Smooth transmission.", "JJ NN ."),
    ],
)
def test_the_shipped_tagger_reads_reviews(text, tags):
    assert Tagger.load().tag_sentences(tokenise([text])) == [tags.split()]


@pytest.mark.parametrize(
    ("words", "tags"),
    [
        ("`` We paid € 9 -LRB- twice -RRB- .", "`` PRP VBD $ CD -LRB- RB -RRB- ."),
        ("He added : “ It is over .", "PRP VBD : `` PRP VBZ RB ."),
        ("She died in Oslo . [ 9 ]", "PRP VBD IN NNP . -LRB- CD -RRB-"),
    ],
)
def test_the_shipped_tagger_reads_the_marks_of_news_and_encyclopedias(words, tags):
    assert Tagger.load().tag_sentences(Tokens.from_sentences([words.split()])) == [tags.split()]


def test_the_shipped_tagger_is_accurate_and_small(shared):
    corpus = read_corpus([shared / "data/pos/en_ewt-ud-test.conllu.gz"])
    predicted = Tagger.load().tag_sentences(Tokens.from_sentences(corpus.words))
    assert Comparison(corpus.tags, predicted).accuracy >= 0.95
    assert SHIPPED_TAGGER.stat().st_size <= 6_500_000


def test_the_networks_scores_follow_its_formula(monkeypatch):
    monkeypatch.setattr(network, "_MEMO_ROWS", 12)  # so that it is emptied on the way
    monkeypatch.setattr(network, "_STRETCH", 2)
    tagger, tokens = Tagger.load(), tokenise(["Skipped.", "Brakes squeal.", 'THE "NEW" DOOR RATTLES a lot'])
    description, weights = describe(tokens, tagger.lexicon), tagger.network.weights
    words = tagger.network.embed(description, tagger.lexicon)
    embedded = tagger.network.index.matrix(*network.type_attributes(description)) @ weights["embeddings"]
    projected = network.type_vectors(description, tagger.lexicon) @ weights["projection"]
    assert words == pytest.approx(embedded + projected, abs=1e-4)
    bounds, only = tokens.sentence_bounds[1:], np.array([0, 2, 3, 4, 5, 8, 10])
    scores = np.zeros((11, len(tagger.labels)), np.float32)
    network.Adviser(tagger.network, description, words).add(scores, bounds, only)

    padded = [np.pad(words[ids], [(2, 2), (0, 0)]) for ids in np.split(description.tokens.ids, bounds[:-1])]
    windows = np.array([rows[t : t + 5].ravel() for rows in padded for t in range(len(rows) - 4)])
    hidden = windows @ weights["window"] + weights["places"][network.place_rows(description)].sum(axis=0)
    expected = np.maximum(hidden, 0) @ weights["output"] + weights["bias"]
    assert scores[only] == pytest.approx(expected[2:][only], abs=1e-3)
    assert not np.delete(scores, only, axis=0).any()


def test_a_text_gets_the_same_tags_in_any_batch(monkeypatch):
    texts = ["Brakes squeal.", 'THE "NEW" DOOR RATTLES', "Rides like new, shifts hard " * 60, "Well done"]
    apart = np.concatenate([Tagger.load().tag(tokenise([text])) for text in texts])
    monkeypatch.setattr("pipeline.text.windows._BLOCK", 5)
    assert np.array_equal(Tagger.load().tag(tokenise(texts)), apart)


def test_the_networks_gradients_match_finite_differences():
    random = np.random.default_rng(0)
    shapes = {
        "embeddings": (4, 3),
        "projection": (2, 3),
        "window": (15, 6),
        "places": (2, 6),
        "output": (6, 3),
    }
    weights = {name: random.normal(size=shape) / 2 for name, shape in (shapes | {"bias": 3}).items()}
    features, vectors, places, word_mask, hidden_mask = (random.random((5, size)) for size in (4, 2, 2, 3, 6))
    slots, gold = np.array([2, 3, 4, 7, 8]), np.array([0, 2, -1, 1, 1])

    def loss():
        words = (features @ weights["embeddings"] + vectors @ weights["projection"]) * word_mask
        at, total = dict(zip(slots, words, strict=True)), 0
        for token in np.flatnonzero(gold >= 0):
            window = np.concatenate([at.get(slots[token] + offset, np.zeros(3)) for offset in range(-2, 3)])
            hidden = np.maximum(window @ weights["window"] + places[token] @ weights["places"], 0)
            scores = hidden * hidden_mask[token] @ weights["output"] + weights["bias"]
            total += np.log(np.exp(scores).sum()) - scores[gold[token]]
        return total

    batch = Batch(sparse.csr_array(features), vectors, places, slots, gold, word_mask, hidden_mask, None)
    exact = gradients(weights, batch._replace(luck=np.zeros(5)), small_error=0)
    draws = [gradients(weights, batch._replace(luck=np.full(5, luck / 400)), 1.0) for luck in range(400)]
    for name, slopes in exact.items():
        assert np.mean([draw[name] for draw in draws], axis=0) == pytest.approx(slopes, abs=0.03)
        for place in np.ndindex(slopes.shape):
            before = loss()
            weights[name][place] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(slopes[place], abs=1e-4)


def test_the_paper_preset_has_only_the_published_weights(workspace):
    workspace.preset = "paper"
    corpus = Corpus([["Nice", "ride"], ["We", "ride"]], [["JJ", "NN"], ["PRP", "VBP"]], ["a", "b"])
    tagger = fit_tagger(corpus, workspace.settings(TaggerSettings))
    names, weights = tagger.index.names(), tagger.model.state_weights()
    assert {(names[feature], tagger.labels[tag]) for feature, tag in np.argwhere(weights)} == {
        ("word[0]=Nice", "JJ"),
        ("word[0]=ride", "NN"),
        ("word[0]=We", "PRP"),
        ("word[0]=ride", "VBP"),
    }
    assert set(tagger.model.transition_features_) == {("JJ", "NN"), ("PRP", "VBP")}
    assert tagger.network is None
    assert (tagger.model.c2, tagger.model.num_memories, tagger.model.start_stop) == (0.05, 10, True)


def test_a_file_that_is_no_tagger_is_refused(tmp_path):
    path = tmp_path / "model.crf"
    crf.ChainCRF().fit([[{"a": 1}]], [["A"]]).save(path)
    with pytest.raises(ChaintreeError, match="no tagger"):
        Tagger.load(path)
    path.write_bytes(SHIPPED_TAGGER.read_bytes()[:5000])
    with pytest.raises(ChaintreeError, match="Cannot open"):
        Tagger.load(path)
