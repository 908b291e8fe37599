"""Learning: arithmetic on counts, with no SQL."""
