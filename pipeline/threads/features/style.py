"""Features of how a comment is written, and of what it adds to its thread."""

import numpy as np

from pipeline.threads.arrays import sum_rows
from pipeline.threads.features.groups import Columns, feature_group
from pipeline.threads.features.posts import Posts


def _characters(posts: Posts) -> np.ndarray:
    return np.array(list(map(len, posts.texts)), np.float64)


@feature_group("style", "length")
def size(posts: Posts) -> Columns:
    logged = np.log1p(posts.n_words)
    return {
        "characters": _characters(posts),
        "paragraphs": np.array([text.count("\n") for text in posts.texts]),
        "words_against_thread": logged - posts.mean_thread(logged),
        "words_against_siblings": logged - posts.of_parent(posts.mean_replies(logged)),
        "words_against_neighbours": posts.against_neighbours(posts.n_words),
        "words_against_parent": logged - posts.of_parent(logged),
        "deleted": posts.column("deleted"),
    }


@feature_group("style", "its style")
def style(posts: Posts) -> Columns:
    words = np.maximum(posts.n_words, 1)
    return {
        "questions": posts.count_words("?", "??", "???", "?!"),
        "exclamations": posts.count_words("!", "!!", "!!!", "!!!!"),
        "full_stops": posts.count_words(".") / words,
        "quotation_marks": posts.count_words('"'),
        "capitalised": posts.count_tokens(str.istitle) / words,
        "starts_lower": np.array([text[:1].islower() for text in posts.texts]),
        "word_size": _characters(posts) / words,
        "first_person": posts.count_words("i", "me", "my", "myself", "im") / words,
        "second_person": posts.count_words("you", "your", "yourself", "u", "ur") / words,
        "third_person": posts.count_words("they", "them", "their", "he", "she", "her", "his", "him") / words,
    }


@feature_group("style", "enclosures")
def enclosures(posts: Posts) -> Columns:
    return {name: posts.column(name) for name in ("links", "images", "code", "quoted")}


@feature_group("style", "what the replies say")
def reception(posts: Posts) -> Columns:
    thanks = posts.count_words("thanks", "thank", "thx", "awesome", "great", "nice", "cool", "works") > 0
    return {
        "thanks": thanks,
        "thanking_replies": posts.sum_replies(thanks),
        "next_thanks": posts.of_next(thanks),
        "asking_replies": posts.sum_replies(posts.count_words("?") > 0),
    }


@feature_group("novelty", "its fit with the comments around it")
def novelty(posts: Posts) -> Columns:
    terms = posts.terms
    distinct = np.maximum(np.diff(terms.bounds), 1)
    rarity = np.log((1 + posts.sizes[posts.thread[terms.first_post]]) / terms.frequency)
    weights = np.sqrt(terms.counts) * rarity[terms.ids]
    previous = posts.cosine_to(np.where(posts.is_comment, posts.index - 1, -1), weights)
    return {
        "like_opening": posts.cosine_to(posts.opening, weights),
        "like_previous": previous,
        "like_next": posts.of_next(previous),
        "rarity": sum_rows(rarity[terms.ids], terms.bounds) / distinct,
        "new_words": np.bincount(terms.first_post, minlength=len(posts)) / distinct,
        "echoed_words": np.bincount(terms.first_post, np.log(terms.frequency), len(posts)) / distinct,
    }
