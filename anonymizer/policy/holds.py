"""What a column can hold, besides identifiers of one label. Schemas, the policy and the summary share these words."""

CODES = "codes"  # And units. The model reads a cell only if it seems to name somebody.
TERMS = "terms"  # The names of a catalogue's entries, which the model never reads.
CONSTANTS = "constants"  # Public facts. Even dates stay, since a shifted one would show the shift.
AMOUNTS = "amounts"
CATEGORIES = "categories"  # The model reads a cell that holds a proper name, a long number or a sentence.
ANSWERS = "answers"  # Amounts or categories, unless the row's question says otherwise.
KEYS = "keys"
TEXT = "text"
HOLDS = (CODES, TERMS, CONSTANTS, AMOUNTS, CATEGORIES, ANSWERS, KEYS, TEXT)
