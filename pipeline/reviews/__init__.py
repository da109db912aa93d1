"""The stages that take reviews from stored text to tags."""
