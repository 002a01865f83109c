"""Sentence embeddings: finding the model, running it, and keeping its vectors. The extra `embeddings` is needed."""
