"""Vectors of de-identified records, and the erasure of an attribute from them."""
