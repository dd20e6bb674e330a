"""What is known of each language: word lists, cues, months and filters."""
