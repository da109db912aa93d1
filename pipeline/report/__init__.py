"""The HTML report: a ready-made part for each shard, and the pages that join the parts."""
