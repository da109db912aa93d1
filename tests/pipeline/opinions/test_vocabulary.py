import pytest

from pipeline.opinions.phrases import singular
from pipeline.opinions.vocabulary import Vocabulary
from pipeline.text.tokens import tokenise
from schemas.errors import ChaintreeError


def load(tmp_path, content):
    path = tmp_path / "terms.csv"
    path.write_text(content, encoding="utf-8")
    return Vocabulary.load(path)


def test_the_shipped_vocabulary_has_the_nine_topics():
    vocabulary = Vocabulary.load()
    assert (
        " ".join(vocabulary.topics)
        == "value space comfort interior exterior performance safety economy reliability"
    )
    assert [vocabulary.term_of(words) for words in ("Tranny", "gas-mileage", "Transmissions", "banana")] == [
        "transmission",
        "fuel economy",
        "transmission",
        None,
    ]


def test_the_longest_phrase_wins_within_a_sentence():
    vocabulary, tokens = (
        Vocabulary.load(),
        tokenise(["The Steering-Wheel and wheels. I like the steering", "wheel"]),
    )
    matches = vocabulary.names.find(tokens, list(map(singular, tokens.types)))
    assert [vocabulary.terms[term].name for term in matches.terms] == [
        "controls",
        "wheels",
        "steering",
        "wheels",
    ]


def test_a_term_and_a_topic_are_enough(tmp_path):
    vocabulary = load(tmp_path, "Term;Topic\nGrinder;Coffee\n\nsteam wand;Milk\n")
    assert vocabulary.topics == ["coffee", "milk"]
    assert vocabulary.term_of("steam wands") == "steam wand"


def test_accents_match_however_they_are_stored(tmp_path):
    assert load(tmp_path, "term,topic\ncre\u0300me,milk\n").term_of("cr\u00e8me") == "cr\u00e8me"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("term,names\nlid,top\n", "no column `topic`"),
        ("term,topic\n", "no terms"),
        ("term,topic,names\nlid,build,top\ntop,looks,\n", "line 3: 'top' is already listed under 'lid'"),
        ("term,topic\nlid,build\nlid,looks\n", "line 3: 'lid' is already listed under 'lid'"),
        ("term,topic\n,build\n", "line 2: the column `term` is empty"),
        ("term,topic,kind\nlid,build,thing\n", "line 2: the kind 'thing'"),
        (
            "term,topic,names\nlid,build,top\nroof,build,tops\n",
            "line 3: 'tops' is already listed under 'lid'",
        ),
    ],
)
def test_a_faulty_file_gets_a_message(tmp_path, content, message):
    with pytest.raises(ChaintreeError, match=message):
        load(tmp_path, content)
