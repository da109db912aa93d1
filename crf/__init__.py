"""Conditional random fields on chains and trees."""
