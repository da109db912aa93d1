import pytest

from pipeline.opinions.examples import parse_markup, parse_triplet_line, read_labelled_lines
from pipeline.opinions.settings import MODELS
from schemas.errors import ChaintreeError


def in_words(example):
    text = example.text
    return [(t.aspect and text[slice(*t.aspect)], text[slice(*t.opinion)], *t[2:]) for t in example.triplets]


def test_markup_names_aspects_by_number():
    example = parse_markup("{+1,2 Great} [ride] and [seats], but {-~0 towed twice}.")
    assert example.text == "Great ride and seats, but towed twice."
    assert in_words(example) == [
        ("ride", "Great", "positive", False),
        ("seats", "Great", "positive", False),
        (None, "towed twice", "negative", True),
    ]


def test_a_corpus_line_has_its_clitics_joined():
    example = parse_triplet_line(
        "I don 't like the lid . Meh####[([5], [1, 3], 'NEG'), ([-1], [7], 'NEU')]####Home"
    )
    assert example.text == "I don't like the lid . Meh"
    assert in_words(example) == [("lid", "don't like", "negative", None), (None, "Meh", "neutral", None)]


@pytest.mark.parametrize(
    "line",
    ["{+2 good} [lid]", "{good} lid", "lid####[([0], [9], 'POS')]", "lid####[(", "lid####", "a####[1]"],
)
def test_a_bad_line_is_named(tmp_path, line):
    path = tmp_path / "labels.txt"
    path.write_text(f"{{+ Fine}}.\n{line}\n", encoding="utf-8")
    with pytest.raises(ChaintreeError, match=r"labels\.txt, line 2"):
        read_labelled_lines(path)


def test_the_shipped_sentences_parse():
    examples = read_labelled_lines(MODELS / "opinions-sentences.txt")
    assert len(examples) > 800
    assert not any(set(example.text) & set("[]{}") for example in examples)
