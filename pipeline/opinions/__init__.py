"""What a review says about each part of a product: spans, pairs, polarity, topics and a level."""
