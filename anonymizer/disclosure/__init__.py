"""Finds the sentences that disclose something about a person, though they name nobody."""
