"""What should exist: the steps that lead from the stored rows to the report, and their fingerprints."""
