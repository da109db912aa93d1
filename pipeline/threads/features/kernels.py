"""The loops behind the features. Posts are numbered across threads, each after its parent."""

import numpy as np

from crf.compiling import kernel


@kernel
def gather_upward(parents: np.ndarray, values: np.ndarray, largest: bool) -> None:
    """In place, each post's value becomes the sum (or the largest) over it and all posts below it."""
    for post in range(len(parents) - 1, 0, -1):
        parent = parents[post]
        if parent >= 0:
            values[parent] = max(values[parent], values[post]) if largest else values[parent] + values[post]


@kernel
def sum_downward(parents: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each post, the sum of whole numbers over it and all posts above it."""
    totals = np.zeros(len(parents), np.int64)
    for post in range(len(parents)):
        totals[post] = values[post] + (0 if parents[post] < 0 else totals[parents[post]])
    return totals


@kernel
def count_terms(
    words: np.ndarray,
    word_bounds: np.ndarray,
    thread_bounds: np.ndarray,
    is_word: np.ndarray,
    bounds: np.ndarray,
    terms: np.ndarray,
    counts: np.ndarray,
    first_posts: np.ndarray,
    last_posts: np.ndarray,
) -> int:
    """Fills in the post-by-term counts as CSR, and returns the number of terms.

    A term is a word within one thread. Terms are numbered as they appear, so a thread's sums run in the
    same order whatever threads stand beside it.
    """
    term_of = np.full(len(is_word), -1, np.int32)
    cell_of = np.full(len(is_word), -1, np.int64)
    n_terms = n_cells = 0
    for thread in range(len(thread_bounds) - 1):
        first_term = n_terms
        for post in range(thread_bounds[thread], thread_bounds[thread + 1]):
            first_cell = n_cells
            for position in range(word_bounds[post], word_bounds[post + 1]):
                word = words[position]
                if not is_word[word]:
                    continue
                if cell_of[word] >= first_cell:
                    counts[cell_of[word]] += 1
                    continue
                if term_of[word] < first_term:
                    term_of[word] = n_terms
                    first_posts[n_terms] = post
                    n_terms += 1
                last_posts[term_of[word]] = post
                cell_of[word] = n_cells
                terms[n_cells] = term_of[word]
                counts[n_cells] = 1
                n_cells += 1
            bounds[post + 1] = n_cells
    return n_terms


@kernel
def cosines(
    bounds: np.ndarray,
    terms: np.ndarray,
    values: np.ndarray,
    others: np.ndarray,
    order: np.ndarray,
    n_terms: int,
) -> np.ndarray:
    """The cosine of each row with the row `others` names. `order` keeps rows with the same other together."""
    result = np.zeros(len(others))
    spread = np.zeros(n_terms)
    current, other_square = -1, 0.0
    for row in order:
        if others[row] < 0:
            continue
        if others[row] != current:
            if current >= 0:
                for cell in range(bounds[current], bounds[current + 1]):
                    spread[terms[cell]] = 0.0
            current, other_square = others[row], 0.0
            for cell in range(bounds[current], bounds[current + 1]):
                spread[terms[cell]] = values[cell]
                other_square += values[cell] ** 2
        product = square = 0.0
        for cell in range(bounds[row], bounds[row + 1]):
            product += values[cell] * spread[terms[cell]]
            square += values[cell] ** 2
        if product > 0:
            result[row] = product / np.sqrt(square * other_square)
    return result


@kernel(reorder=True)
def lanczos(bounds: np.ndarray, terms: np.ndarray, counts: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Fills `basis` (steps x posts) with an orthonormal Q, and returns the tridiagonal Q X X' Q'.

    X is one thread's post-by-term counts, with terms from 0. The work is linear in its size. With as many
    steps as posts the eigenvalues are exact; with fewer, the largest converge first.
    """
    steps, size = basis.shape
    reduced = np.zeros((steps, steps))
    n_terms = 0
    for term in terms:
        n_terms = max(n_terms, int(term) + 1)
    by_term = np.zeros(n_terms)
    vector = np.zeros(size)
    state = 1
    for step in range(steps):
        for attempt in range(2):
            # The second attempt starts afresh: the basis so far spans an invariant subspace.
            if attempt:
                for post in range(size):
                    state = state * 48271 % 2147483647
                    vector[post] = state / 2147483647 + 0.1
            for _ in range(1 + attempt):
                for earlier in range(step - 1, -1, -1):
                    overlap = 0.0
                    for post in range(size):
                        overlap += vector[post] * basis[earlier, post]
                    for post in range(size):
                        vector[post] -= overlap * basis[earlier, post]
            square = 0.0
            for post in range(size):
                square += vector[post] ** 2
            norm = np.sqrt(square)
            if step and not attempt and norm > 1e-6 * (1 + reduced[0, 0]):
                reduced[step, step - 1] = reduced[step - 1, step] = norm
                break
        for term in range(n_terms):
            by_term[term] = 0.0
        for post in range(size):
            weight = basis[step, post] = vector[post] / norm
            for cell in range(bounds[post], bounds[post + 1]):
                by_term[terms[cell]] += counts[cell] * weight
        diagonal = 0.0
        for post in range(size):
            total = 0.0
            for cell in range(bounds[post], bounds[post + 1]):
                total += counts[cell] * by_term[terms[cell]]
            vector[post] = total
            diagonal += total * basis[step, post]
        reduced[step, step] = diagonal
        for post in range(size):
            vector[post] -= diagonal * basis[step, post]
            if step:
                vector[post] -= reduced[step, step - 1] * basis[step - 1, post]
    return reduced
