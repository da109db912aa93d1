import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.text.sentences import LONGEST_SENTENCE
from pipeline.text.tokens import Tokens, tokenise

AWKWARD = st.text(
    st.sampled_from(list("aB1.,!'’\"-/@:) \n\r\t\xa0é👍\u0301İ")) | st.characters(), max_size=40
)


def split(text):
    return " | ".join(" ".join(words) for words in tokenise([text]).sentences())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Love it.The ride is smooth,quiet", "Love it . | The ride is smooth , quiet"),
        ("I DON'T LIKE IT.IT'S LOUD!!!", "I DO N'T LIKE IT . | IT 'S LOUD !!!"),
        ("It’s fine, can’t complain", "It ’s fine , ca n’t complain"),
        ("the 2.4L 4x4 gets 35mpg", "the 2.4L 4x4 gets 35 mpg"),
        ("22-26 MPG, 24,500 miles, $3.5k", "22 - 26 MPG , 24,500 miles , $ 3.5k"),
        ("My '07 F-150, CR-V and V-6 a/c", "My '07 F-150 , CR-V and V-6 a/c"),
        ("well-built mid-size e-mail", "well - built mid-size e-mail"),
        ("dont buy, I cannot", "do nt buy , I can not"),
        ("Great👍🏽👍 car :)", "Great 👍🏽 👍 car :)"),
        ("👨‍👩‍👧 fits", "👨‍👩‍👧 fits"),
        ("The cafe\u0301’s ডিজেল ❤\ufe0f", "The cafe\u0301 ’s ডিজেল ❤\ufe0f"),
        ("Bought in 2007.It died. so sad", "Bought in 2007 . | It died . | so sad"),
        ('He said "Wow." She left.', 'He said " Wow . " | She left .'),
        ("Mr. Lee of the U.S. Army vs. Ford", "Mr. Lee of the U.S. Army vs. Ford"),
        ("Made in the U.S. It shows", "Made in the U.S. | It shows"),
        ("It loves to rev. The end", "It loves to rev . | The end"),
        ("30 mpg hwy. and 20 city", "30 mpg hwy . and 20 city"),
        ("ok...but slow... Never again", "ok ... but slow ... | Never again"),
        ("see https://a.example/x?y=1.", "see https://a.example/x?y=1 ."),
        ("Pros\r\nGood seats\r\n\r\ncons", "Pros | Good seats | cons"),
        ("a line that\nwraps in the\nCamry", "a line that wraps in the Camry"),
    ],
)
def test_real_reviews_are_split_as_a_reader_would(text, expected):
    assert split(text) == expected


@given(st.lists(AWKWARD, max_size=4))
def test_tokens_are_the_visible_text_at_their_offsets(texts):
    tokens = tokenise(texts)
    assert (tokens.sizes > 0).all()
    for text, first, last in zip(texts, tokens.token_bounds, tokens.token_bounds[1:], strict=False):
        words = [tokens.types[word] for word in tokens.ids[first:last]]
        assert words == [
            text[a:b] for a, b in zip(tokens.starts[first:last], tokens.ends[first:last], strict=True)
        ]
        assert "".join(words) == "".join(text.split())


@given(st.lists(AWKWARD | st.sampled_from(["mi", ". and", '"', "U.S.", "Mr."]), max_size=5))
def test_a_text_is_split_the_same_in_any_batch(texts):
    assert tokenise(texts).sentences() == [words for text in texts for words in tokenise([text]).sentences()]


def test_a_run_on_is_cut_at_pauses_and_loses_nothing():
    tokens = tokenise(["the seats are soft and the ride is quiet on long trips , " * 50])
    assert tokens.sizes.max() <= LONGEST_SENTENCE
    assert tokens.sizes.sum() == 13 * 50
    assert {words[-1] for words in tokens.sentences()} == {","}


def test_ready_tokens_get_offsets_as_if_joined_by_spaces(tmp_path):
    Tokens.from_sentences([["New York", "wins"], ["Yes"]]).save(tmp_path)
    tokens = Tokens.load(tmp_path)
    assert tokens.sentences() == [["New York", "wins"], ["Yes"]]
    assert np.c_[tokens.starts, tokens.ends].tolist() == [[0, 8], [9, 13], [0, 3]]
