"""The rival of `chaintree opinions FILE --format jsonl`: VADER on each sentence of a CSV file's reviews."""

import csv
import json
import re
import sys

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


def score_sentences(vader: SentimentIntensityAnalyzer, text: str) -> list[float]:
    return [vader.polarity_scores(sentence)["compound"] for sentence in _SENTENCE_END.split(text)]


def main(path: str) -> None:
    vader = SentimentIntensityAnalyzer()
    with open(path, encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            print(json.dumps({"text": row["text"], "scores": score_sentences(vader, row["text"])}))


if __name__ == "__main__":
    main(sys.argv[1])
