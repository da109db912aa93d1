"""The stages, in the order they run."""

STAGES = ("clean", "xml", "features", "train", "predict", "evaluate", "report")
