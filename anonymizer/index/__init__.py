"""The searchable encrypted index of a release, which `run --index` writes and `find` reads."""
