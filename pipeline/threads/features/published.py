"""The thesis's features. A document is a post, and the collection is its thread."""

import numpy as np
from threadpoolctl import threadpool_limits

from pipeline.threads.features import kernels
from pipeline.threads.features.groups import Columns, feature_group
from pipeline.threads.features.posts import Posts


@feature_group("similarity", "its fit with the comments around it", published=True)
def similarity(posts: Posts) -> Columns:
    """Preceding is the parent, and following is the mean over the direct replies."""
    with threadpool_limits(1, "blas"):  # on matrices this small, threads only wait for each other
        vectors = lsa_vectors(posts)
    to_parent = {
        "TFIDF": posts.cosine_to(posts.parent, tfidf_weights(posts)),
        "LSA": (vectors * vectors[posts.parent]).sum(axis=1) * posts.is_comment,
        "LCSeg": posts.cosine_to(posts.parent, chain_weights(posts)),
    }
    return {f"{name}Preceding": cosine for name, cosine in to_parent.items()} | {
        f"{name}Following": posts.mean_replies(cosine) for name, cosine in to_parent.items()
    }


def tfidf_weights(posts: Posts) -> np.ndarray:
    """count / words * N / df, without the two factors that a cosine cancels."""
    return posts.terms.counts / posts.terms.frequency[posts.terms.ids]


def chain_weights(posts: Posts) -> np.ndarray:
    """A word's repeats in the thread are one chain, of weight repeats * log(N / posts that it spans)."""
    terms = posts.terms
    repeats = np.bincount(terms.ids, terms.counts, len(terms.frequency))
    spans = terms.last_post - terms.first_post + 1
    weights = repeats * np.log(posts.sizes[posts.thread[terms.first_post]] / spans) * (repeats > 1)
    return weights[terms.ids]


def lsa_vectors(posts: Posts) -> np.ndarray:
    """Each post's row of U S from a truncated SVD of its thread's counts, scaled to length 1 (or 0)."""
    terms, dimensions = posts.terms, posts.settings.lsa_dimensions
    vectors = np.zeros((len(posts), dimensions))
    for start, end in zip(posts.bounds[:-1].tolist(), posts.bounds[1:].tolist(), strict=True):
        first, last = terms.bounds[start], terms.bounds[end]
        if first == last:
            continue
        basis = np.empty((min(end - start, 2 * dimensions + 12), end - start))
        bounds = (terms.bounds[start : end + 1] - first).astype(np.uint32)
        reduced = kernels.lanczos(
            bounds, terms.ids[first:last] - terms.ids[first], terms.counts[first:last], basis
        )
        squares, directions = np.linalg.eigh(reduced)
        kept = directions[:, -dimensions:] * np.sqrt(np.maximum(squares[-dimensions:], 0))
        vectors[start:end, : kept.shape[1]] = basis.T @ kept
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 1e-3, lengths, np.inf)  # what is shorter is rounding error


def _sentences(posts: Posts) -> np.ndarray:
    return np.diff(posts.tokens.text_bounds)


@feature_group("conversational", "length", published=True)
def length(posts: Posts) -> Columns:
    return {"WordLength": posts.n_words, "SentenceLength": _sentences(posts)}


@feature_group("conversational", "replies", published=True)
def replies(posts: Posts) -> Columns:
    return {
        "NumReplies": posts.n_replies,
        "AvgReplyWordLength": posts.mean_replies(posts.n_words),
        "AvgReplySentLength": posts.mean_replies(_sentences(posts)),
        "TotalReplyWordLength": posts.sum_replies(posts.n_words),
        "TotalReplySentLength": posts.sum_replies(_sentences(posts)),
    }


@feature_group("time and speaker", "timing", published=True)
def time(posts: Posts) -> Columns:
    return {
        "TPOS1": posts.age,
        "TPOS2": np.fmax.reduceat(posts.age, posts.bounds[:-1])[posts.thread] - posts.age,
        "PPAU": posts.age - posts.of_parent(posts.age),
        "BEGAUTH": posts.rank == 1,
    }


@feature_group("time and speaker", "author", published=True)
def speaker(posts: Posts) -> Columns:
    spoken = np.bincount(posts.author, posts.n_words)[posts.author]
    return {"DOM": spoken / np.maximum(posts.sum_thread(posts.n_words), 1)}
