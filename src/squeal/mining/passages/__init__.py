"""Passage retrieval: an inverted index in segments, the words of a question, and the ranking."""
