"""The ranker: node scores, the CRFs over them, and how both are fitted and stored."""
