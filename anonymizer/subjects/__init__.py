"""Whose each record is: the ids that name a person, and what follows from knowing them."""
