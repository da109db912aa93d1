"""The part-of-speech tagger: training it, running it and studying it."""
