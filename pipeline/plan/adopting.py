"""The train stage of reviews when the tagger is already trained."""

import shutil
from pathlib import Path

from pipeline.tagging.tagger import Tagger


def adopt_tagger(model: Path, destination: Path) -> dict[str, int]:
    tags = len(Tagger.load(model).labels)
    shutil.copyfile(model, destination / "tagger.crf")
    return {"tags": tags}
