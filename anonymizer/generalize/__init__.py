"""Makes what is left after replacement less telling: columns of a table, rare words, and words of gender."""
