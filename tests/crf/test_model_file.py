import contextlib
import hashlib
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import orjson
import pytest

from crf import ChainCRF, Constraints, InputError, ModelFileError, Tree, TreeCRF, load
from tests.crf.samples import chains, trees

X, y = chains(30)


@pytest.fixture(scope="module")
def saved():
    model = TreeCRF(constraints=Constraints(not_last=[])).fit(*trees(5))
    model.arrays = {"table": np.arange(3)}
    return model._to_bytes(half=False)


def load_bytes(data, folder):
    (folder / "model.crf").write_bytes(data)
    return load(folder / "model.crf")


def contents(data):
    raw, header_size = zlib.decompress(data[60:]), struct.unpack_from("<Q", data, 44)[0]
    return raw[:header_size], raw[header_size:]


def sealed(data, header, arrays):
    body = struct.pack("<QQ", len(header), len(arrays)) + zlib.compress(header + arrays)
    return data[:12] + hashlib.sha256(body).digest() + body


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (ChainCRF(order=2, start_stop=True, constraints="BIO", c1=0.1), (X, y)),
        (
            TreeCRF(
                class_weight={"for": 2},
                labels=["for", "against", "x"],
                constraints=Constraints([("x", "for")], ["x"], []),
            ),
            trees(10),
        ),
        (ChainCRF(labels=[7, 3], class_weight={3: 2.0}), ([np.eye(2)], [[3, 7]])),
    ],
)
def test_a_loaded_model_is_the_saved_one(model, data, tmp_path):
    model.fit(*data).metadata = {"note": ["é", 1]}
    model.arrays["table"] = np.arange(6, dtype=np.int16).reshape(2, 3)
    model.save(tmp_path / "model.crf")
    loaded = load(tmp_path / "model.crf")
    assert type(loaded) is type(model)
    assert loaded.predict_marginals(data[0]) == model.predict_marginals(data[0])
    assert (loaded.get_params(), loaded.loss_history_) == (model.get_params(), model.loss_history_)
    assert (loaded.metadata, loaded.arrays["table"].tolist()) == ({"note": ["é", 1]}, [[0, 1, 2], [3, 4, 5]])
    assert [path.name for path in tmp_path.iterdir()] == ["model.crf"]


def test_a_file_of_format_1_still_loads():
    model = load(Path(__file__).with_name("format1.crf"))
    tree = Tree([{"side": "1"}, {}, {}], [-1, 0, 0], [[], ["agrees"], ["differs"]])
    assert model.predict([tree]) == [["against", "against", "for"]]


def test_pruning_and_half_precision_shrink_the_file_and_keep_the_rest(tmp_path):
    model = ChainCRF().fit(X, y)
    size, strong = (
        model.size_,
        {key: weight for key, weight in model.state_features_.items() if abs(weight) > 0.3},
    )
    model.prune(0.3).save(tmp_path / "model.crf", half=True)
    loaded = load(tmp_path / "model.crf")
    assert loaded.state_features_ == pytest.approx(strong, rel=1e-3)
    assert set(loaded.attributes_) == {name for name, _ in strong}
    assert (tmp_path / "model.crf").stat().st_size < size * 0.7


def test_objects_are_not_saved(tmp_path):
    model = ChainCRF().fit(X, y)
    model.arrays["objects"] = np.array([print])
    with pytest.raises(InputError, match="only numbers"):
        model.save(tmp_path / "model.crf")


def test_every_cut_and_every_changed_byte_is_refused(saved, tmp_path):
    for at in range(len(saved)):
        for data in (saved[:at], saved[:at] + bytes([saved[at] ^ 1]) + saved[at + 1 :]):
            with pytest.raises(ModelFileError, match=r"model\.crf"):
                load_bytes(data, tmp_path)


def test_a_later_format_and_a_crfsuite_file_are_told_apart(saved, tmp_path):
    with pytest.raises(ModelFileError, match=r"format 2.*upgrade"):
        load_bytes(saved[:8] + b"\2" + saved[9:], tmp_path)
    with pytest.raises(ModelFileError, match="CRFsuite"):
        load_bytes(b"lCRF" + bytes(100), tmp_path)


def test_nonsense_under_a_right_checksum_is_refused_or_gives_probabilities(saved, tmp_path):
    random, (header, arrays), loaded = np.random.default_rng(0), contents(saved), 0
    nonsense = [None, -1, 0, 2, 2**40, 1.5, True, "", "<f8", "|u1", "|O", [], [0], [2**40], [[]], {}]
    for trial in range(1200):
        fields, changed = orjson.loads(header), bytearray(arrays)
        if trial % 2:
            changed[random.integers(len(changed))] = random.choice([0, 1, 2, 127, 255])
        else:
            holder, key = {"root": fields}, "root"
            while (
                isinstance(holder[key], dict | list)
                and holder[key]
                and (key == "root" or random.random() < 0.8)
            ):
                holder = holder[key]
                key = (list(holder) if isinstance(holder, dict) else range(len(holder)))[
                    random.integers(len(holder))
                ]
            holder[key] = nonsense[random.integers(len(nonsense))]
        with contextlib.suppress(ModelFileError, InputError):
            model = load_bytes(sealed(saved, orjson.dumps(fields), bytes(changed)), tmp_path)
            loaded += 1
            for node in model.predict_marginals(trees(1)[0])[0]:
                assert sum(node.values()) == pytest.approx(1, abs=1e-4)
    assert 100 < loaded < 1100


def test_loading_and_predicting_leave_the_heavy_imports_out():
    path = Path(__file__).with_name("format1.crf")
    code = "import crf, sys; crf.load(sys.argv[1]).predict([[{}]]); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code, path], capture_output=True, check=True
    ).stdout.split()
    assert not {b"sklearn", b"scipy.optimize", b"scipy.sparse", b"crf.training"} & set(modules)
