"""Runs the whole study, and writes its page."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.studies import plots
from pipeline.studies.page import StudyPage
from pipeline.terminal import progress, say
from pipeline.threads.counts import f1_by_thread, summarise
from pipeline.threads.features.table import FeatureTable
from pipeline.threads.labels import Labels
from pipeline.threads.model.fitting import TooFewLabelsError
from pipeline.threads.settings import RankerSettings
from pipeline.threads.study import comparing, findings
from pipeline.threads.study.comparing import CHAIN, TREE, WITHOUT, Counts
from pipeline.threads.study.transfer import Corpora, transfer_rows
from schemas.errors import ChaintreeError

Row = dict[str, Any]
_TESTED = ((TREE, CHAIN), (TREE, "CRF with no edges"), (comparing.DEFAULT, "Boosted, with no edges"))


def run_study(
    table: FeatureTable, labels: Labels, settings: RankerSettings, n_folds: int, by: str, folder: Path
) -> tuple[Path, dict[str, list[Row]]]:
    """Each value of `by` (site or section) is a corpus. Returns the page, and the main tables by title."""
    corpora = _divide(table, labels, by)
    results: dict[str, Counts] = {}
    boosted: dict[str, Counts] = {}
    with progress("Cross-validating", len(corpora) * (n_folds + 1)) as advance:
        for name, corpus in corpora.items():
            if len(corpus[0].threads) < n_folds:
                say(f"{name} is left out: it has fewer rated threads than the {n_folds} folds (--folds).")
                continue
            try:
                results[name] = comparing.cross_validate(*corpus, settings, n_folds, advance)
                if settings.node_scores == "boosted":
                    boosted[name] = comparing.ablate_boosted(*corpus, settings, n_folds)
            except TooFewLabelsError as error:
                say(f"{name} is left out. {error}")
            advance()
    if not results:
        raise ChaintreeError(
            "No corpus has enough rated threads for the study. Give threads that have scores."
        )

    introduction = f"{n_folds}-fold cross-validation by thread. AUC is the mean within threads."
    page = StudyPage(folder, "Finding good comments: chain against tree", introduction)
    shown: dict[str, list[Row]] = {}

    def add(name: str, title: str, rows: list[Row], note: str) -> None:
        if rows:
            page.table(name, title, rows, note, shown=len(rows))
            shown[title] = rows

    note = "The CRFs use the published features and Viterbi, except the boosted ones, which are the default."
    add("models", "Models", list(_model_rows(results)), note)
    note = "One-tailed, on the F1 of each thread that has a GOOD comment."
    add("t-tests", "Paired t-tests", list(_test_rows(results)), note)
    note = "The tree CRF with each group of features left out."
    add("ablation", "Ablation of the published features", list(_ablation_rows(results, TREE)), note)
    note += " One split of the threads."
    add(
        "ablation-boosted",
        "Ablation of the boosted model",
        list(_ablation_rows(boosted, comparing.DEFAULT)),
        note,
    )
    by_corpus = [_complexity_row(name, corpora[name][0], counts) for name, counts in results.items()]
    note = "Complexity is height times the mean replies of the posts that have any. Gain is tree over chain."
    add("complexity", "Complexity against gain", by_corpus, note)
    _plot_complexity(page, by_corpus, corpora, results)
    if len(corpora) > 1:
        note = "Fitted on one corpus's training threads, without author history; scored on test threads."
        add("transfer", "From one corpus to another", list(transfer_rows(corpora, settings)), note)
    return page.write(), shown


def _divide(table: FeatureTable, labels: Labels, by: str) -> Corpora:
    names = np.array([getattr(thread, by) or thread.site for thread in table.threads], object)
    is_rated = np.bincount(table.thread, labels.good >= 0, len(names)) > 0
    wanted = {name: is_rated & (names == name) for name in dict.fromkeys(names[is_rated])}
    return {name: (table.take(marks), labels.rows(marks[table.thread])) for name, marks in wanted.items()}


def _model_rows(results: dict[str, Counts]) -> Iterator[Row]:
    for corpus, counts in results.items():
        for model, rows in counts.items():
            if not model.startswith(WITHOUT):
                scores = {measure: value for measure, value in summarise(rows).items() if measure != "pairs"}
                yield {"corpus": corpus, "model": model, **scores}


def _test_rows(results: dict[str, Counts]) -> Iterator[Row]:
    for corpus, counts in results.items():
        for first, second in _TESTED:
            if first in counts:
                test = findings.paired_test(counts[first], counts[second])
                yield {"corpus": corpus, "model": first, "against": second, **test}


def _ablation_rows(results: dict[str, Counts], whole: str) -> Iterator[Row]:
    for corpus, counts in results.items():
        full = summarise(counts[whole])
        for model in (whole, *(name for name in counts if name.startswith(WITHOUT))):
            row: Row = {"corpus": corpus, "features": "all" if model == whole else model}
            for measure in ("f1", "auc"):
                value, reference = summarise(counts[model])[measure], full[measure]
                change = None if model == whole or value is None or reference is None else value - reference
                row |= {measure: value, f"{measure}_change": change}
            yield row


def _gains(counts: Counts) -> np.ndarray:
    return f1_by_thread(counts[TREE]) - f1_by_thread(counts[CHAIN])


def _complexity_row(name: str, table: FeatureTable, counts: Counts) -> Row:
    tree, chain = (summarise(counts[model])["f1"] for model in (TREE, CHAIN))
    complexities = findings.complexities(table)
    return {
        "corpus": name,
        "threads": len(table.threads),
        "comments": len(table) - len(table.threads),
        "complexity": float(complexities.mean()),
        "relative_gain": (tree or 0) / chain - 1 if chain else None,
        **findings.correlation(complexities, _gains(counts)),
    }


def _plot_complexity(
    page: StudyPage, by_corpus: list[Row], corpora: Corpora, results: dict[str, Counts]
) -> None:
    if points := [row for row in by_corpus if row["relative_gain"] is not None]:
        x, y, names = ([row[key] for row in points] for key in ("complexity", "relative_gain", "corpus"))
        figure = plots.scatter(
            x, [100 * gain for gain in y], names, "Mean complexity", "Tree's gain in F1 (%)"
        )
        figure.axes[0].axhline(0, color="grey", linewidth=0.8)
        page.figure("complexity-by-corpus", "By corpus", figure)

    figure, axes = plots.new_plot("Complexity of the thread", "Tree's F1 less the chain's")
    rows: list[Row] = []
    marks = []
    for name, counts in results.items():
        table = corpora[name][0]
        complexities, gains = findings.complexities(table), _gains(counts)
        marks.append(axes.scatter(complexities, gains, s=10, alpha=0.45, linewidths=0))
        rows += [
            {"corpus": name, "thread_id": thread.id, "complexity": complexity, "gain": gain}
            for thread, complexity, gain in zip(
                table.threads, complexities.tolist(), gains.tolist(), strict=True
            )
            if not np.isnan(gain)
        ]
    axes.set_xscale("log")
    axes.axhline(0, color="grey", linewidth=0.8)
    for text in figure.legend(
        marks, list(results), loc="outside upper center", ncols=3, frameon=False, markerscale=2
    ).get_texts():
        text.set_parse_math(False)
    page.figure("complexity-by-thread", "By thread", figure, rows=rows)
