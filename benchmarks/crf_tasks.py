"""The data and feature dicts that both sides of the CRF benchmark are given."""

import gzip
from collections.abc import Iterator

from benchmarks.measuring import SHARED

Features = dict[str, str | float]
Sentence = list[list[str]]


def _sentences(name: str) -> Iterator[Sentence]:
    with gzip.open(SHARED / "data" / "pos" / name, "rt", encoding="utf-8") as lines:
        rows: Sentence = []
        for line in lines:
            if not line.strip():
                yield rows
                rows = []
            elif "conllu" not in name:
                rows.append(line.split())
            elif line.partition("\t")[0].isdigit():
                columns = line.split("\t")
                rows.append([columns[1], columns[4]])


def _shape(word: str) -> str:
    classes = ["X" if c.isupper() else "x" if c.islower() else "d" if c.isdigit() else c for c in word]
    return "".join(c for i, c in enumerate(classes) if i == 0 or c != classes[i - 1])


def tagging_features(sentence: Sentence) -> list[Features]:
    words = [row[0] for row in sentence]
    lower = ["<s>", "<s>", *(word.lower() for word in words), "</s>", "</s>"]
    shapes = ["<s>", *map(_shape, words), "</s>"]
    nodes = []
    for i, word in enumerate(words):
        far_left, left, here, right, far_right = lower[i : i + 5]
        node: Features = {"bias": 1.0, "word": word, "lower": here, "shape": shapes[i + 1]}
        node |= {"p1": here[:1], "p2": here[:2], "p3": here[:3]}
        node |= {"s1": here[-1:], "s2": here[-2:], "s3": here[-3:], "s4": here[-4:]}
        node |= {"-2": far_left, "-1": left, "+1": right, "+2": far_right}
        node |= {"-1s3": left[-3:], "+1s3": right[-3:], "-1shape": shapes[i], "+1shape": shapes[i + 2]}
        node |= {"-1,0": f"{left} {here}", "0,+1": f"{here} {right}"}
        nodes.append(node)
    return nodes


def chunking_features(sentence: Sentence) -> list[Features]:
    """Words, tags and their runs in a window of five: the usual template for this corpus."""
    words = ["<s>", "<s>", *(row[0] for row in sentence), "</s>", "</s>"]
    tags = ["<s>", "<s>", *(row[1] for row in sentence), "</s>", "</s>"]
    runs = [(f"w{start}+1", words, start, 1) for start in range(5)]
    runs += [(f"w{start}+2", words, start, 2) for start in (1, 2)]
    runs += [(f"t{start}+{size}", tags, start, size) for size in (1, 2, 3) for start in range(6 - size)]
    return [
        {name: "|".join(column[i + start : i + start + size]) for name, column, start, size in runs}
        for i in range(len(sentence))
    ]


def stream(corpus: str, part: str, tokens: int | None = None) -> Iterator[tuple[list[Features], list[str]]]:
    """Feature dicts and labels of "ewt" or "conll", a sentence at a time, up to a number of tokens."""
    name = f"en_ewt-ud-{part}.conllu.gz" if corpus == "ewt" else f"conll2000-{part}.txt.gz"
    describe = tagging_features if corpus == "ewt" else chunking_features
    seen = 0
    for sentence in _sentences(name):
        if tokens is not None and seen >= tokens:
            return
        seen += len(sentence)
        yield describe(sentence), [row[-1] for row in sentence]


def load(corpus: str, part: str, tokens: int | None = None) -> tuple[list[list[Features]], list[list[str]]]:
    pairs = list(stream(corpus, part, tokens))
    return [nodes for nodes, _ in pairs], [labels for _, labels in pairs]
