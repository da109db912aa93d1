"""The Luigi tasks: `luigi --module pipeline.tasks Report`."""

from pipeline.tasks.crawling import Crawl
from pipeline.tasks.defaults import apply_defaults
from pipeline.tasks.messages import hide_tracebacks
from pipeline.tasks.stages import Clean, Evaluate, Features, Predict, Report, Train, TrainTagger, Xml

__all__ = ["Clean", "Crawl", "Evaluate", "Features", "Predict", "Report", "Train", "TrainTagger", "Xml"]

apply_defaults()
hide_tracebacks()
