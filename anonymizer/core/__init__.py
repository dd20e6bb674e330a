"""The types, keys, errors and decoding that every other package builds on."""
