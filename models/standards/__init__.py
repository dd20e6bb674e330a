"""Derives the tables of data types from the health standards."""
