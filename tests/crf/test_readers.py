import contextlib
import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crf import ChainCRF, InputError, readers
from crf.readers import read_conll, read_crfsuite

COLUMNS = "-DOCSTART- -X- O\n\n# # O\nCafé NN B-X\n\n\nruns VBZ O\n"
ROWS = [[["#", "#", "O"], ["Café", "NN", "B-X"]], [["runs", "VBZ", "O"]]]


@pytest.mark.parametrize(
    "data",
    [
        COLUMNS.encode(),
        COLUMNS.encode("cp1252"),
        COLUMNS.rstrip().encode("utf-8-sig"),
        COLUMNS.replace("\n", " \r\n").encode("utf-16"),
        COLUMNS.replace("\n", "\r").replace(" ", "  ").encode(),
        gzip.compress(COLUMNS.replace(" ", "\t").encode()),
    ],
)
def test_conll_columns_however_they_are_saved(data, tmp_path):
    (tmp_path / "file").write_bytes(data)
    assert [sentence.rows for sentence in read_conll(tmp_path / "file")] == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("sample", range(40, 48))
def test_a_file_longer_than_the_sample_keeps_its_accents(encoding, sample, tmp_path, monkeypatch):
    monkeypatch.setattr(readers, "_SAMPLE", sample)
    (tmp_path / "file").write_text("été X\n" * 20, encoding)
    assert [sentence.column(0) for sentence in read_conll(tmp_path / "file")] == [["été"] * 20]


def test_conllu_keeps_comments_and_passes_over_ranges_and_empty_nodes():
    tokens = [("1-2", "can't"), ("1", "ca"), ("2", "n't"), ("2.1", "go"), ("3", "New York")]
    lines = ["# newdoc", "# sent_id = a-1", *("\t".join([*token, *"_" * 8]) for token in tokens)]
    [sentence] = read_conll(lines)
    assert sentence.column(1) == ["ca", "n't", "New York"]
    assert sentence.comments == {"newdoc": "", "sent_id": "a-1"}
    with pytest.raises(InputError, match="no column 10"):
        sentence.column(10)


def test_crfsuite_text_goes_straight_into_fit():
    lines = ["A\tw=a\tsize:2.5\tw=\\:\tback\\\\:3\tw=a\n", "B\n", "\n", "B\tw=b\n"]
    items = list(read_crfsuite(lines))
    assert items == [
        ([{"w=a": 2, "size": 2.5, "w=:": 1, "back\\": 3}, {}], ["A", "B"]),
        ([{"w=b": 1}], ["B"]),
    ]
    assert ChainCRF().fit(read_crfsuite(lines)).predict([[["w=a"]], [["w=b"]]]) == [["A"], ["B"]]


@pytest.mark.parametrize(
    ("read", "data", "message"),
    [
        (read_conll, b"a X\nb\n", "line 2 has 1 columns where others have 2"),
        (read_conll, b"\x81\xe9 X", "not utf_8 text"),
        (read_conll, gzip.compress(b"a X\n" * 100)[:-9], "damaged gzip"),
        (read_conll, gzip.compress(b"a" * 2000), "line 1: a line may have 1000"),
        (read_crfsuite, b"A\tx\nA\tx:nan", "line 2: 'x:nan' has no finite number"),
        (read_crfsuite, b"A x y", "parted by tabs"),
    ],
)
def test_a_bad_file_is_explained(read, data, message, tmp_path, monkeypatch):
    monkeypatch.setattr(readers, "MAX_LINE", 1000)
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(InputError, match=message):
        list(read(tmp_path / "file"))


pieces = [
    b"a",
    b"1",
    b"-",
    b".",
    b"#",
    b" ",
    b"\t",
    b"\n",
    b"\r",
    b":",
    b"\\",
    b"=",
    b"\xff\xfe",
    b"\x1f\x8b",
    b"\0",
]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(pieces), max_size=30).map(b"".join) | st.binary(max_size=30))
def test_any_bytes_give_well_formed_items_or_an_input_error(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "fuzzed"
    path.write_bytes(data)
    with contextlib.suppress(InputError):
        assert len({len(row) for sentence in read_conll(path) for row in sentence.rows}) <= 1
    with contextlib.suppress(InputError):
        assert all(len(nodes) == len(labels) > 0 for nodes, labels in read_crfsuite(path))


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_ten_columns_are_not_always_conllu(separator):
    words = ["won", "1-0", "at", "3.5", "#"]
    (sentence,) = read_conll([separator.join([word, *"abcdefghO"]) for word in words])
    assert sentence.column(0) == words


@pytest.mark.parametrize(
    "heading", ["# id 52 domain=en", "# id 52\tdomain=en", "#\tsource\t[2009]", "# newdoc a b"]
)
def test_a_heading_is_no_token(heading):
    assert [sentence.column(0) for sentence in read_conll([heading, "his _ _ O", "# _ _ O"])] == [
        ["his", "#"]
    ]
