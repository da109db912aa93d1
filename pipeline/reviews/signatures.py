"""MinHash signatures: two texts agree in about the share of places that they share runs of three words."""

from collections.abc import Sequence

import numpy as np

from crf.compiling import kernel
from pipeline.text import hashing
from pipeline.text.tokens import bounds_of

SIGNATURE_SIZE = 128
# Odd multipliers, each of which orders the hashes of the runs in its own way.
_ORDERS = np.random.RandomState(0).randint(0, 2**31, SIGNATURE_SIZE, np.uint32) * np.uint32(2) + np.uint32(1)


def sign(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """A signature and a count of words for each text. Case, spacing and punctuation do not matter."""
    encoded = [text.lower().encode("utf-8", "replace") for text in texts]
    data = np.frombuffer(b"".join(encoded), np.uint8)
    return _sign(data, bounds_of([len(text) for text in encoded]), _ORDERS)


@kernel(includes=(hashing,))
def _sign(data: np.ndarray, bounds: np.ndarray, orders: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    signatures = np.empty((len(bounds) - 1, len(orders)), np.uint16)
    words = np.zeros(len(bounds) - 1, np.int64)
    least = np.empty(len(orders), np.uint32)
    for text in range(len(words)):
        least[:] = 0xFFFFFFFF
        word = last = last_but_one = hashing.START
        for place in range(bounds[text], bounds[text + 1] + 1):
            byte = data[place] if place < bounds[text + 1] else 0
            if 97 <= byte <= 122 or 48 <= byte <= 57 or byte >= 128:
                word = hashing.mix(word, byte)
            elif word != hashing.START and byte != 39:  # an apostrophe does not end a word
                hashed = np.uint32(hashing.mix(hashing.mix(hashing.mix(word, 0), last), last_but_one))
                for order in range(len(orders)):
                    least[order] = min(least[order], np.uint32(hashed * orders[order]))
                word, last, last_but_one = hashing.START, word, last
                words[text] += 1
        for order in range(len(orders)):
            signatures[text, order] = least[order] & 0xFFFF
    return signatures, words
