"""The features stage."""

from pathlib import Path

from pipeline.threads.features.computing import compute_features
from pipeline.threads.settings import FeatureSettings
from pipeline.threads.to_xml import read_xml


def extract_features(xml_dir: Path, destination: Path, settings: FeatureSettings) -> dict[str, int]:
    table = compute_features(list(read_xml(xml_dir)), settings)
    table.save(destination)
    threads = len(table.threads)
    return {"threads": threads, "comments": len(table) - threads, "features": len(table.features)}
