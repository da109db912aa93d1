"""Each kind of step: its stage, its function, and the settings and shipped models that it reads."""

from typing import NamedTuple

from pipeline.answers.settings import DigestSettings
from pipeline.opinions.settings import OpinionSettings
from pipeline.report.settings import ReportSettings
from pipeline.reviews.settings import DuplicateSettings
from pipeline.tagging.settings import TaggerSettings
from pipeline.text.settings import CleanSettings
from pipeline.threads.settings import FeatureSettings, LabelSettings, RankerSettings


class Kind(NamedTuple):
    stage: str
    function: str  # by name, so that planning imports none of the heavy libraries
    settings: tuple[type, ...] = ()
    models: tuple[str, ...] = ()  # patterns of files in pipeline/models
    product: str = ""  # the one file that later steps are given, in place of the folder


KINDS = {
    "review-clean": Kind("clean", "pipeline.reviews.clean:clean_reviews", (CleanSettings,)),
    "review-duplicates": Kind("clean", "pipeline.reviews.duplicates:find_duplicates", (DuplicateSettings,)),
    "review-xml": Kind("xml", "pipeline.reviews.to_xml:write_xml"),
    "review-features": Kind("features", "pipeline.reviews.features:extract_features"),
    "trained-tagger": Kind(
        "train", "pipeline.tagging.training:train_tagger", (TaggerSettings,), product="tagger.crf"
    ),
    "adopted-tagger": Kind("train", "pipeline.plan.adopting:adopt_tagger", product="tagger.crf"),
    "review-tags": Kind("predict", "pipeline.reviews.tags:tag_reviews"),
    "review-opinions": Kind(
        "predict", "pipeline.opinions.stage:find_opinions", (OpinionSettings,), ("opinions*",)
    ),
    "review-scores": Kind("evaluate", "pipeline.opinions.scoring:evaluate_reviews"),
    "review-report": Kind("report", "pipeline.report.review_part:write_part"),
    "thread-clean": Kind("clean", "pipeline.threads.clean:clean_threads", (CleanSettings,)),
    "thread-xml": Kind("xml", "pipeline.threads.to_xml:write_xml"),
    "thread-features": Kind(
        "features", "pipeline.threads.features.stage:extract_features", (FeatureSettings,)
    ),
    "thread-train": Kind(
        "train", "pipeline.threads.training:train_models", (LabelSettings, RankerSettings), ("ranker*",)
    ),
    "thread-predict": Kind("predict", "pipeline.threads.prediction:predict_threads", (LabelSettings,)),
    "thread-scores": Kind("evaluate", "pipeline.threads.evaluation:evaluate_threads"),
    "thread-report": Kind("report", "pipeline.report.thread_part:write_part", (DigestSettings,)),
    "report": Kind("report", "pipeline.report.site:write_report", (ReportSettings,)),
}
