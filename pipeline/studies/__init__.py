"""Folds, intervals, tables and plots that the experiments share."""
