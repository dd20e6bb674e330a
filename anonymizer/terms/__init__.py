"""The words and phrases of a corpus, with counts, under differential privacy for each person."""
